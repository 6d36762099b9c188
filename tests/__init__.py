"""Tests and benchmarks for asciikmeans."""
