"""Tests for `asciikmeans.evaluation`."""
