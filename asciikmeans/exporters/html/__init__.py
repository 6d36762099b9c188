"""Self-contained HTML, for a handout or a notebook."""
