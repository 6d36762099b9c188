"""Tests of the interactive player."""
