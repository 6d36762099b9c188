"""Tests for `asciikmeans.checker`."""
