"""Lloyd's k-means algorithm and the data structures that accelerate it."""
