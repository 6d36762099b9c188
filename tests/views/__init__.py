"""Tests for the figures that views build."""
