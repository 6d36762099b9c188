"""Tests for Lloyd's algorithm against known answers, a reference loop and scikit-learn."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from asciikmeans import kmeans
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.engine.metrics import builtin
from asciikmeans.engine.nearest import find_nearest_centroids
from asciikmeans.engine.rng import Rng
from tests.support.oracle import KNOWN_ANSWERS, iter_reference_steps

METRICS = ["euclidean", "manhattan"]
seeds = st.integers(0, 10_000)
initializers = st.sampled_from(list(INITIALIZERS))


def make_grid_points(seed, point_count=40):
    """Return `point_count` random integer points on a 20 x 10 grid."""
    return np.random.default_rng(seed).integers(0, (20, 10), (point_count, 2))


def compute_states(*args, **options):
    """Return the states of a `kmeans` run, excluding initialization."""
    return [state for state in kmeans(*args, **options) if state.phase != "start"]


def assert_matches_reference(points, initial_centroids, metric, exact=False):
    """Assert that every step from `initial_centroids` matches the reference implementation."""
    states = compute_states(points, len(initial_centroids), init=initial_centroids, metric=metric)
    expected = iter_reference_steps(points, initial_centroids, metric, exact)
    for state, (labels, centroids, sse) in zip(states, expected, strict=True):
        assert (state.labels == labels).all()
        np.testing.assert_allclose(state.centroids, centroids, rtol=1e-9, atol=1e-12)
        assert state.sse == pytest.approx(sse, rel=1e-9)


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_known_runs_match_at_every_step(name):
    known_run = KNOWN_ANSWERS[name]
    init_options = (
        {"init": known_run["start"]}
        if "start" in known_run
        else {"start_labels": known_run["start_labels"]}
    )
    k = len(known_run["steps"][0]["centroids"])
    states = compute_states(
        known_run["points"], k, empty=known_run.get("empty", "relocate"), **init_options
    )
    for state, expected in zip(states, known_run["steps"], strict=True):
        assert state.phase == expected["phase"]
        assert "".join(map(str, state.labels)) == expected["labels"]
        np.testing.assert_allclose(state.centroids, expected["centroids"], atol=1e-6)
        assert state.sse == pytest.approx(expected["sse"], abs=1e-6)
    assert [state.converged for state in states] == [False] * (len(states) - 1) + [True]


@pytest.mark.parametrize("dimensions", range(1, 21))
def test_final_labels_match_sklearn(dimensions):
    points = np.random.default_rng(dimensions).normal(size=(400, dimensions))
    states = compute_states(points, 5, init=points[:5])
    assert not any(len(state.tied) or state.empty for state in states)
    reference = KMeans(5, init=points[:5], n_init=1, tol=0, max_iter=1000).fit(points)
    assert (states[-1].labels == reference.labels_).all()
    assert states[-1].sse == pytest.approx(reference.inertia_)


@pytest.mark.parametrize("metric", METRICS)
@given(seeds, st.integers(1, 9))
def test_integer_grids_match_exact_reference(metric, seed, k):
    assert_matches_reference(
        make_grid_points(seed, 25), make_grid_points(seed + 1, k), metric, exact=True
    )


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("offset", [50, 200, -2000, (50, 2000)])
@given(seeds, st.integers(2, 5), st.integers(1, 2), st.booleans())
def test_short_decimals_match_exact_fractions(metric, offset, seed, k, dimensions, has_outlier):
    rng = np.random.default_rng(seed)
    cents = rng.permutation(12 * 12)[: 12 + k, None] // [12, 1] % 12 + np.multiply(offset, 100)
    points, initial_centroids = np.split(cents[:, :dimensions] / 100, [12])
    if has_outlier:  # The outlier prevents the engine from shifting the points to the origin.
        points[0] = 0.37
    assume(len(np.unique(points, axis=0)) >= k)
    states = compute_states(points, k, init=initial_centroids, metric=metric)
    expected = iter_reference_steps(points, initial_centroids, metric, exact=True)
    assert [s.labels.tolist() for s in states] == [labels.tolist() for labels, _, _ in expected]


def test_decimal_ties_are_detected_and_large_integers_have_no_false_ties():
    first = compute_states([199.92, 199.93, 199.94], 2, init=[199.92, 199.94])[0]
    assert (first.labels.tolist(), first.tied.tolist()) == ([0, 0, 1], [1])
    microseconds = 1_700_000_000_000_000 + np.array([0, 2, 3])
    first = compute_states(microseconds, 2, init=microseconds[[0, 2]])[0]
    assert (first.labels.tolist(), first.tied.tolist()) == ([0, 1, 1], [])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    ("point_count", "dimensions", "k"), [(40_000, 2, 5), (3000, 9, 7), (900, 3, 256)]
)
def test_large_dataset_matches_reference(metric, point_count, dimensions, k):
    points = np.random.default_rng(k).normal(size=(point_count, dimensions))
    assert_matches_reference(points, points[:k], metric)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("outlier", [1e6, -1e9, 1e11])
def test_outlier_does_not_reduce_precision(metric, outlier):
    points = np.random.default_rng(0).random((300, 2))
    points[-1, 0] = outlier
    assert_matches_reference(points, points[:4], metric)


@pytest.mark.parametrize("metric", METRICS)
@given(seeds, initializers)
def test_labels_and_sse_are_accurate_at_mixed_scales(metric, seed, init):
    rng = np.random.default_rng(seed)
    points = rng.random((200, 2)) * 10.0 ** rng.integers(-6, 2, (200 if seed % 2 else 1, 1))
    points += rng.integers(0, 3, (200, 1)) * 10.0 ** rng.integers(0, 6)
    for state in compute_states(points, 6, init=init, seed=seed, metric=metric):
        expected = np.square(points - state.centroids[state.labels]).sum()
        assert state.sse == pytest.approx(expected, rel=1e-8, abs=0)
        if state.phase == "assign":
            assert (
                state.labels
                == find_nearest_centroids(points, state.centroids, builtin.METRICS[metric])[0]
            ).all()


@pytest.mark.parametrize("scale", [2.0**-400, 2.0**400])
def test_labels_are_scale_invariant(scale):
    points = make_grid_points(1)
    unscaled, scaled = (compute_states(data, 4, seed=1) for data in (points, points * scale))
    assert [s.labels.tolist() for s in unscaled] == [s.labels.tolist() for s in scaled]


@given(seeds, initializers, st.sampled_from(METRICS), st.sampled_from(["relocate", "keep"]))
def test_objective_is_non_increasing(seed, init, metric, empty):
    states = compute_states(
        make_grid_points(seed), 5, init=init, seed=seed, metric=metric, empty=empty
    )
    assert states[-1].converged
    assert all(b.objective <= a.objective * (1 + 1e-12) for a, b in pairwise(states))


@given(seeds, initializers)
def test_states_are_immutable_and_seeded_runs_are_reproducible(seed, init):
    def take_snapshot(state):
        return [
            None if value is None else np.array(value).tolist() for value in vars(state).values()
        ]

    streamed_snapshots = [
        take_snapshot(state) for state in kmeans(make_grid_points(seed), 4, init=init, seed=seed)
    ]
    retained_states = list(kmeans(make_grid_points(seed), 4, init=init, seed=seed))
    assert [take_snapshot(state) for state in retained_states] == streamed_snapshots
    assert not retained_states[-1].labels.flags.writeable
    assert not retained_states[-1].centroids.flags.writeable


@given(seeds, st.sampled_from(METRICS), st.sampled_from([1e9, -1e9]))
def test_integer_point_labels_are_translation_invariant(seed, metric, shift):
    points, initial_centroids = make_grid_points(seed), make_grid_points(seed + 1, 5)
    unshifted = compute_states(points, 5, init=initial_centroids, metric=metric)
    shifted = compute_states(points + shift, 5, init=initial_centroids + shift, metric=metric)
    assert [s.labels.tolist() for s in unshifted] == [s.labels.tolist() for s in shifted]


def test_mutating_input_does_not_affect_run():
    points = np.asfortranarray(make_grid_points(3), float)
    expected = compute_states(points, 3, seed=1)[-1].sse
    run = kmeans(points, 3, seed=1)
    assert (points == make_grid_points(3)).all()
    points[:] = 0
    assert list(run)[-1].sse == expected


def test_states_record_ties_reassignments_and_empty_clusters():
    first, _, second, *_ = compute_states([2, 3, 4, 10, 11, 12, 20, 25, 30], 2, init=[2, 4])
    assert first.tied.tolist() == [1]
    assert first.moved == 9
    assert (second.movers.tolist(), second.moved_from.tolist()) == ([2], [1])
    emptied, relocated, *_, last = compute_states([0, 1, 5, 6], 3, start_labels=[0, 1, 1, 2])
    assert emptied.empty == (1,)
    assert relocated.relocated == ((1, 0),)
    assert last.sse == 0.5


def test_kmeans_plus_plus_draws_in_proportion_to_squared_distance():
    second_picks = []
    for seed in range(1500):
        first, second, *_ = kmeans([0, 1, 3], 2, seed=seed)
        if first.picked == 0:
            assert first.chances == pytest.approx([0, 0.1, 0.9])
            assert second.picked_chance == first.chances[second.picked]
            second_picks.append(second.picked)
    assert np.mean(np.array(second_picks) == 2) == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("init", INITIALIZERS)
def test_every_initializer_handles_duplicate_points(init):
    last = compute_states([5] * 500 + [6, 7], 3, init=init, seed=0)[-1]
    assert last.converged
    assert last.sse == 0


def test_custom_metric_matches_equivalent_named_metric():
    options = {"seed": 2, "center": "median"}
    custom = compute_states(
        make_grid_points(2), 4, metric=lambda a, b: np.abs(a - b).sum(), **options
    )
    named = compute_states(make_grid_points(2), 4, metric="manhattan", **options)
    assert [s.objective for s in custom] == [s.objective for s in named]


def test_cycle_stops_run_and_is_reported():
    def measure_inverted_distance(a, b):
        return 100 - abs(a[0] - b[0])

    last = compute_states([0, 1, 10, 11], 2, init=[0, 11], metric=measure_inverted_distance)[-1]
    assert (last.stopped, last.converged) == ("cycle", False)
    assert last.iteration < 5


def test_max_iter_stops_run_and_is_reported():
    last = compute_states(
        KNOWN_ANSWERS["classic"]["points"], 4, init=KNOWN_ANSWERS["classic"]["start"], max_iter=2
    )[-1]
    assert (last.iteration, last.stopped, last.converged) == (2, "max_iter", False)


def test_seeded_rng_matches_recorded_values():
    assert Rng(7, "start").draw_integers(1000, 4).tolist() == [934, 599, 664, 849]


@pytest.mark.parametrize(
    ("points", "k", "options", "expected_message"),
    [
        ([], 1, {}, "no points"),
        ([[1, 2], [3, np.nan]], 1, {}, "Row 2 .* NaN"),
        ([1, -np.inf], 1, {}, "infinity"),
        ([1, None], 1, {}, "NaN"),
        ([[1, 2], [3]], 1, {}, "ragged"),
        (["a", "b"], 1, {}, "real numbers"),
        ([1j, 2], 1, {}, "real numbers"),
        (np.ma.array([1, 2], mask=[0, 1]), 1, {}, "masked"),
        (5, 1, {}, "list of rows"),
        ([1e200, 0], 1, {}, "overflow"),
        ([1e-200, 0], 1, {}, "underflow"),
        (np.broadcast_to(0.0, (5_000_001, 1)), 1, {}, "limit of 5,000,000"),
        (np.broadcast_to(0.0, (1_000_000, 51)), 1, {}, "limit of 50,000,000"),
        ([1, 2], 0, {}, "at least 1"),
        ([1, 2], 1.5, {}, "integer"),
        ([1, 1, 2], 3, {}, "2 distinct points"),
        (range(300), 257, {}, "limit of 256"),
        ([[1, 2], [3, 4]], 2, {"init": [[1, 2]]}, "Wrong initialization shape"),
        ([1, 2], 2, {"start_labels": [0]}, "Wrong initialization shape"),
        ([1, 2], 2, {"start_labels": [0, 2]}, "from 0 to 1"),
        ([1, 2], 2, {"init": "kmeans+"}, "Did you mean"),
        ([1, 2], 2, {"metric": "hamming"}, "euclidean, manhattan"),
        ([1, 2], 2, {"seed": -1}, "seed"),
    ],
)
def test_invalid_arguments_raise_before_iteration(points, k, options, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        kmeans(points, k, **options)
