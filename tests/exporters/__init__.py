"""Tests for `asciikmeans.exporters`."""
