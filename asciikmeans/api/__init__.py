"""The public Python functions and their results. docs/python.md describes them."""
