"""Tests for `asciikmeans.runs`."""
