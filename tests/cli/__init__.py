"""Tests for `asciikmeans.cli`."""
