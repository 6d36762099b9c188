"""Exercises to solve by hand, and their answer keys, in Markdown and PDF."""
