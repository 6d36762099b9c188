"""The matplotlib renderer, which draws a figure as vector graphics with real text."""
