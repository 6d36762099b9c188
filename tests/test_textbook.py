"""Tests that the engine and `textbook.py` give the same results."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asciikmeans import kmeans, textbook
from tests.support.oracle import KNOWN_ANSWERS


@given(st.integers(0, 10_000), st.integers(1, 12), st.integers(1, 6), st.sampled_from([30, 2000]))
def test_engine_matches_textbook_at_every_step(seed, k, dimensions, point_count):
    rng = np.random.default_rng(seed)
    points, initial_centroids = (
        rng.normal(size=(point_count, dimensions)),
        2 * rng.normal(size=(k, dimensions)),
    )
    updates = [
        state
        for state in kmeans(points, k, init=initial_centroids, empty="keep")
        if state.is_update
    ]
    for state, (labels, centroids) in zip(
        updates, textbook.kmeans(points, initial_centroids), strict=True
    ):
        assert (state.labels == labels).all()
        np.testing.assert_allclose(state.centroids, centroids, atol=1e-9)


@pytest.mark.parametrize("name", ["classic", "eight-points", "number-line", "rectangle"])
def test_textbook_gives_known_answers_without_mutating_input(name):
    expected = KNOWN_ANSWERS[name]
    initial_centroids = np.array(expected["start"])
    *_, (labels, centroids) = textbook.kmeans(expected["points"], initial_centroids)
    assert "".join(map(str, labels)) == expected["steps"][-1]["labels"]
    np.testing.assert_allclose(centroids, expected["steps"][-1]["centroids"], atol=1e-6)
    assert initial_centroids.tolist() == expected["start"]
