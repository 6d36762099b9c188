"""Drivers, reference implementations and other shared test helpers."""
