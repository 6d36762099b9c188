"""A step-by-step k-means visualizer. docs/python.md describes the public API."""

# The imports are lazy, so that each command loads only what it needs.
lazy import asciikmeans.textbook as textbook
lazy from asciikmeans.api.data import load_data
lazy from asciikmeans.api.elbow_curve import elbow
lazy from asciikmeans.api.recording import best, load, record, restarts
lazy from asciikmeans.api.run import Run
lazy from asciikmeans.checker.grading import check
lazy from asciikmeans.engine.kmeans.generator import kmeans
lazy from asciikmeans.engine.state import State
lazy from asciikmeans.errors import InputError
lazy from asciikmeans.estimator import KMeans
lazy from asciikmeans.exporters.formats import save
lazy from asciikmeans.exporters.transcript import render
lazy from asciikmeans.tui.launcher import play

__all__ = [
    "InputError",
    "KMeans",
    "Run",
    "State",
    "best",
    "check",
    "elbow",
    "kmeans",
    "load",
    "load_data",
    "play",
    "record",
    "render",
    "restarts",
    "save",
    "textbook",
]
