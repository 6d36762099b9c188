"""Tests that multi-start search reaches the lowest SSE and records an exact run on all points."""

import json
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.mixture import GaussianMixture

from asciikmeans import best, kmeans, load, record, save, textbook
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.search.weighted_sample import WeightedSample
from asciikmeans.explanations.run_description import describe_run
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output, run_cli


def make_blobs(sizes, dimensions=2, std=1.0, seed=0, spacing=12):
    """Return Gaussian blobs on a grid and the SSE reached from their true labels."""
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    side = int(np.ceil(len(sizes) ** 0.5))
    centers = np.zeros((len(sizes), dimensions))
    centers[:, :2] = spacing * np.transpose(np.divmod(np.arange(len(sizes)), side))
    points = centers[labels] + std * rng.normal(size=(len(labels), dimensions))
    return points, record(points, len(sizes), start_labels=labels)[-1].sse


def test_batched_lloyd_iteration_matches_textbook():
    points = np.random.default_rng(0).normal(size=(5000, 3))
    candidates = points[:60].reshape(10, 6, 3)
    sses, updated_centroids = WeightedSample.from_points(
        points, np.zeros(3), 1, np.float64
    ).run_lloyd_iteration(candidates)
    for start, sse, centroids in zip(candidates, sses, updated_centroids, strict=True):
        labels = textbook.assign(points, start)
        means = textbook.update(points, labels, start)
        assert np.allclose(centroids, means)
        assert sse == pytest.approx(np.square(points - means[labels]).sum())


def test_weighted_sample_approximates_sse_and_includes_outliers():
    points = np.vstack([np.random.default_rng(0).normal(size=(100_000, 2)), [[300, 300]]])
    full_sample = WeightedSample.from_points(points, np.zeros(2), 1, np.float32)
    sample = full_sample.draw_subsample(2000, full_sample.squared_norms, Rng(0, "test"))
    assert len(sample) < 2200
    assert sample.points[-1].tolist() == [300, 300]
    assert sample.total_sse == pytest.approx(full_sample.total_sse, rel=0.05)
    assert sample.weights.sum() == pytest.approx(len(points), rel=0.1)


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ([150] * 36, {}),
        ([20] * 9, {}),
        ([3000] * 3 + [40] * 6, {"spacing": 30}),
        ([2000] * 9, {"dimensions": 40}),
        ([5] * 256, {}),
        ([500] * 9, {"std": 1e-4}),  # Below float32 resolution.
        ([200] * 25, {"std": 1e-9}),  # Below float64 resolution.
    ],
)
def test_search_reaches_true_partition_sse(sizes, options):
    points, reference_sse = make_blobs(sizes, **options)
    for seed in range(3):
        assert best(points, len(sizes), seed=seed)[-1].sse <= reference_sse * 1.001


@pytest.mark.parametrize("outlier", [[1000, 1000], [200, -200], [1e9, 0]])
def test_five_outliers_among_200_000_points_form_cluster(outlier):
    points = np.vstack([make_blobs([50_000] * 4)[0], outlier + np.eye(5, 2)])
    for seed in range(3):
        assert sorted(best(points, 5, seed=seed)[-1].sizes)[0] == 5


def test_search_falls_back_to_swaps_at_extreme_separation():
    points, reference_sse = make_blobs([30] * 25)
    points = np.vstack([points, points + 1e12])
    assert best(points, 50, seed=1)[-1].sse <= 2 * reference_sse * 1.001


@pytest.mark.parametrize("change", [(1e140, 0), (1e-135, 0), (1, 1e12), ([1e6, 1e-6], 0)])
def test_search_is_robust_to_scale_and_shift(change):
    scale, shift = change
    points = make_blobs([300] * 4)[0] * scale + shift
    reference_sse = record(points, 4, restarts=20, rescue=True, seed=1)[-1].sse
    assert best(points, 4, seed=1)[-1].sse <= reference_sse * 1.001


@pytest.mark.parametrize("duplicate_count", [1, 2, 7, 4000])
@pytest.mark.parametrize("k", [1, 2, 7])
def test_sse_is_zero_when_k_equals_distinct_point_count(duplicate_count, k):
    points = np.vstack([np.zeros((duplicate_count, 1)), np.arange(k)[:, None] ** 3])
    final_state = best(points, k, seed=1)[-1]
    assert final_state.converged
    assert final_state.sse == 0


@pytest.mark.parametrize("seed", range(12))
def test_search_is_exact_monotonic_and_matches_sklearn_sse(seed):
    rng = np.random.default_rng(seed)
    points, k = rng.random((rng.integers(20, 3000), rng.integers(1, 4))), int(rng.integers(2, 9))
    if seed % 2:  # Rounding produces ties and duplicate points.
        points = np.round(points * 12)
    run = best(points, k, seed=seed)
    assert run[-1].sse <= KMeans(k, n_init=10, random_state=seed).fit(points).inertia_ * 1.001
    states = list(run)
    lloyd_states = list(kmeans(points, k, init=states[0].centroids))
    assert [state.sse for state in states] == [state.sse for state in lloyd_states]
    assert states[-1].converged


def assert_is_one_monotonic_run(run):
    assert run[-1].converged
    assert not run.find_edit_positions()
    objectives = [state.objective for state in run if state.objective is not None]
    assert all(b <= a + 1e-9 * abs(a) for a, b in pairwise(objectives))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "manhattan"},
        {"center": "medoid"},
        {"center": "medoid", "metric": "manhattan"},
        {"algorithm": "gmm"},
        {"algorithm": "gmm", "covariance": "fixed"},
    ],
)
def test_default_search_shows_one_run_that_saves_and_loads(options):
    run = best(compute_run("uniform", seed=1).points, 12, seed=1, **options)
    assert_is_one_monotonic_run(run)
    save(run, "run.json")
    assert load("run.json").config.uses_multistart
    assert load("run.json")[-1].objective == pytest.approx(run[-1].objective)


def test_small_data_shows_iterations():
    points = compute_run("moons").points
    assert min(best(points, 5, seed=seed)[-1].iteration for seed in range(5)) >= 3


@pytest.mark.parametrize("seed", range(12))
def test_mixture_search_finds_best_iris_solution(seed):
    run = best(load_iris().data, 3, seed=seed, algorithm="gmm")
    assert -run[-1].objective == pytest.approx(-180.19, abs=0.01)


@pytest.mark.parametrize("column_count", [1, 3, 40])
@pytest.mark.parametrize("covariance", ["full", "diagonal", "spherical"])
def test_mixture_search_matches_scikit_learn_at_any_offset_and_scale(covariance, column_count):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=4000)
    points = rng.normal(size=(4000, column_count)) * (1 + labels[:, None] / 2) + 6 * labels[:, None]
    peer = GaussianMixture(3, covariance_type=covariance.removesuffix("onal"), random_state=0)
    expected = peer.fit(points).score(points)
    for scale, offset in (1, 0), (1e-100, 0), (1e100, 0), (1, 1e9):
        run = best(points * scale + offset, 3, seed=1, algorithm="gmm", covariance=covariance)
        assert -run[-1].objective / 4000 + column_count * np.log(scale) >= expected - 0.002


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("options", [{"algorithm": "gmm"}, {"center": "medoid"}])
def test_searches_handle_duplicate_constant_and_collinear_data(options, seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(rng.integers(2, 6), size=(rng.integers(3, 60), 3)) * 10.0 ** rng.integers(
        -9, 9, 3
    )
    points[:, 2] = (7, points[:, 0] * 2, points[:, 2])[seed % 3]
    points[0] *= 10 ** (seed % 5 * 2)
    k = min(int(rng.integers(2, 7)), len(np.unique(points, axis=0)))
    final_state = best(points, k, seed=seed, **options)[-1]
    assert np.isfinite(final_state.objective)
    assert len(final_state.centroids) == k


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("point_count", [150, 900])
def test_no_swap_improves_the_medoids(point_count, metric):
    points = np.random.default_rng(3).lognormal(size=(point_count, 3))
    state = best(points, 5, seed=1, center="medoid", metric=metric)[-1]
    peer_metric = metric.replace("manhattan", "cityblock")
    distances, assigned = (
        cdist(points, points, peer_metric),
        cdist(state.centroids, points, peer_metric),
    )
    assert (assigned.min(axis=1) == 0).all()
    for cluster in range(5):
        others = np.delete(assigned, cluster, axis=0).min(axis=0)
        assert np.minimum(distances, others).sum(axis=1).min() >= state.objective * 0.999


def test_search_is_reproducible():
    points = compute_run("uniform", seed=1).points
    first, second = (best(points, 7, seed=5) for _ in range(2))
    assert first[0].centroids.tolist() == second[0].centroids.tolist()
    assert round(first[-1].sse, 2) == 1094.21


def test_best_flag_enables_and_disables_search():
    def get_sse(line):
        return json.loads(get_cli_output(f"print {line} -k 25 --seed 2 --json"))["sse"]

    np.savetxt("d.csv", compute_run("lattice", seed=2).points, delimiter=",")
    assert (
        get_sse("lattice --best")
        == get_sse("d.csv")
        < get_sse("d.csv --no-best")
        == get_sse("lattice")
    )
    for option in ("--restarts 3", "--init box", "--no-rescue"):
        assert f"--best or {option.split()[0]}." in run_cli(f"print blobs --best {option}").stderr


def test_saved_run_preserves_multistart_setting(tmp_path):
    points = make_blobs([30] * 4)[0]
    for run in (best(points, 4, seed=1), record(points, 4, seed=1, rescue=True)):
        save(run, tmp_path / "run.json", force=True)
        settings = json.loads((tmp_path / "run.json").read_text())["settings"]
        assert settings.get("best", False) == run.config.uses_multistart
        assert describe_run(load(tmp_path / "run.json"), 1) == describe_run(run, 1)


def test_restart_key_disables_multistart_and_elbow_restores_it():
    driver = PlayerDriver("blobs", seed=1, best=True).press_keys("space")
    assert "A search over many initializations chose them." in driver.explanation_text
    assert not driver.press_keys("r").player.run.config.uses_multistart
    assert "--best" in driver.press_keys("k enter").player.run.settings.to_command_line()


def test_player_announces_swap():
    driver = PlayerDriver("nine-points", rescue=True).press_keys("end")
    position = driver.player.run.find_edit_positions()[0]
    assert "comes next" not in driver.explanation_text
    driver.player.seek(position - 1)
    assert "Converged: no point moved. But a swap comes next." in driver.explanation_text


def test_player_explains_negligible_update():
    driver = PlayerDriver("blobs", points=20_000, best=True).press_keys("end left")
    assert "shifts are negligible" in driver.explanation_text


@pytest.mark.parametrize("seed", range(5))
def test_mixture_search_avoids_collapsing_onto_duplicates(seed):
    points = np.vstack([make_blobs([100] * 3)[0], np.repeat([[3.0, 3], [14, 2]], 4, axis=0)])
    assert best(points, 3, seed=seed, algorithm="gmm")[-1].degenerate_clusters == ()


@pytest.mark.parametrize("seed", range(5))
def test_mixture_search_prefers_a_collapsed_component_to_an_empty_one(seed):
    # Skewed columns, of which the last is constant in most rows, make every component collapse.
    points = np.random.default_rng(0).lognormal(0, 2, (150, 12))
    points[10:, -1] = 0
    assert best(points, 2, seed=seed, algorithm="gmm")[-1].sizes.min() > 0
