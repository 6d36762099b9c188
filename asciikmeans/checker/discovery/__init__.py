"""This package parses a submission and finds the functions to check."""
