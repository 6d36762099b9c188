"""Tests for `asciikmeans.datasets`."""
