"""Tests for `asciikmeans.engine`."""
