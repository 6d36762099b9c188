"""This package loads the bundled datasets and generates the synthetic ones."""
