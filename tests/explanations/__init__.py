"""Tests of the step explanations."""
