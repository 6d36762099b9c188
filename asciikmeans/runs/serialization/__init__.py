"""This package reads and writes saved runs as JSON."""
