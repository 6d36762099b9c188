"""Runs: settings, configuration, lazily computed steps, edits, search and serialization."""
