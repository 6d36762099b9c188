"""Benchmarks against peer libraries. Run them with `python -m tests.benchmarks`."""
