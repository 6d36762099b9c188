"""The checker loads a student's k-means code, validates its results and explains its faults."""
