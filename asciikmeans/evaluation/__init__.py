"""Scores, baselines and summaries for evaluating a clustering and choosing k."""
