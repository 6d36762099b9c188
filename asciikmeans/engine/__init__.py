"""Clustering algorithms that take arrays and yield immutable states.

`asciikmeans.textbook` is the minimal reference implementation.
"""
