"""This package defines the lesson format and contains the built-in course."""
