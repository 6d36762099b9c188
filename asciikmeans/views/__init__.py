"""The views, each of which describes a position of a run as a figure."""
