"""This package searches for better optima with restarts, multi-start search and swaps."""
