"""A ranked set of the search's candidates."""

from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Mask
from asciikmeans.engine.kmeans_plus_plus import RealArray

SCORE_TOLERANCE = 2e-5  # scores within this relative difference count as one result


class CandidateSet(NamedTuple):
    """Candidates, shape (candidate_count, k, parameter_count), and their scores."""

    candidates: RealArray
    scores: Floats
    origins: RealArray  # each candidate before its first iteration

    @property
    def best_mask(self) -> Mask:
        """A mask of the candidates whose score equals the lowest, within tolerance."""
        min_score = self.scores.min()
        return np.asarray(self.scores <= min_score + SCORE_TOLERANCE * abs(min_score))

    def select_best(self, max_count: int, relative_tolerance: float = np.inf) -> CandidateSet:
        """Return up to `max_count` candidates with distinct scores, best first.

        Those whose score exceeds the lowest by more than `relative_tolerance` are dropped.
        """
        order = np.argsort(self.scores, kind="stable")
        excess = (self.scores[order] - self.scores[order[0]]) / (abs(self.scores[order[0]]) or 1)
        # Among equal results keep the lowest index, so that rounding does not affect the choice.
        is_distinct = excess[1:] - excess[:-1] > SCORE_TOLERANCE
        group_starts = np.flatnonzero(np.concatenate([[True], is_distinct]))
        selected = np.minimum.reduceat(order, group_starts)
        selected = selected[excess[group_starts] <= relative_tolerance][:max_count]
        return CandidateSet(*(array[selected] for array in self))

    def merge_with(self, other: CandidateSet) -> CandidateSet:
        return CandidateSet(*map(np.concatenate, zip(self, other, strict=True)))
