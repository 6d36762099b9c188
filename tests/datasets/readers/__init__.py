"""Tests for `asciikmeans.datasets.readers`."""
