"""Text that explains the steps, settings and results of a run, independent of layout."""
