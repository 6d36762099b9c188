"""Scatter plots of points and centroids."""
