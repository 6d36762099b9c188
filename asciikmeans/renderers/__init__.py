"""The renderers, which draw a figure as terminal cells or with matplotlib."""
