"""Gaussian mixture models, fitted by expectation-maximization (EM)."""
