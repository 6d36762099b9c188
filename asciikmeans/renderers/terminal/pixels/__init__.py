"""Rendering of image data: color-quantized photographs, and centroids drawn as images."""
