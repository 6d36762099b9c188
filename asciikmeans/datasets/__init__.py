"""This package defines `Dataset`, the file readers and the built-in datasets."""
