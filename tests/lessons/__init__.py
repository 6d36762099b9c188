"""Tests of lesson files and the built-in course."""
