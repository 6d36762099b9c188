"""Distance metrics. `builtin.METRICS` lists those that can be selected by name."""
