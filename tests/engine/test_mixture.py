"""Tests for Gaussian mixture EM against scikit-learn and on degenerate data."""

import json
import re
import runpy
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from asciikmeans import load, record, save
from asciikmeans.renderers.terminal.canvas import styles
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output, run_cli

SKLEARN_COVARIANCE_TYPES = {"full": "full", "diagonal": "diag", "spherical": "spherical"}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def record_mixture(points, k, **options):
    """Record an EM run with `k` components. The seed defaults to 1."""
    return record(points, k, algorithm="gmm", **{"seed": 1} | options)


def make_blobs(dimensions, point_count=150):
    """Return points from three Gaussian blobs, with shape (point_count, dimensions)."""
    rng = np.random.default_rng(dimensions)
    return rng.normal(size=(point_count, dimensions)) + 3 * rng.integers(3, size=(point_count, 1))


@pytest.mark.parametrize("kind", SKLEARN_COVARIANCE_TYPES)
@pytest.mark.parametrize("dimensions", [1, 2, 7])
def test_every_iteration_matches_sklearn(kind, dimensions):
    points = make_blobs(dimensions)
    run = record_mixture(points, 3, init=points[:3], covariance=kind, variance=2, max_iter=12)
    unit_precisions = {
        "full": np.eye(dimensions),
        "diagonal": np.ones(dimensions),
        "spherical": 1.0,
    }
    init_options = {
        "weights_init": [1 / 3] * 3,
        "means_init": points[:3],
        "precisions_init": np.array([unit_precisions[kind]] * 3) / 2,
    }
    for state in (each for each in run if each.is_update):
        reference = GaussianMixture(
            3,
            covariance_type=SKLEARN_COVARIANCE_TYPES[kind],
            reg_covar=0,
            tol=0,
            max_iter=state.iteration,
            **init_options,
        ).fit(points)
        expected_covariances = (
            reference.covariances_
            if kind == "full"
            else np.eye(dimensions) * reference.covariances_.reshape(3, -1, 1)
        )
        assert np.allclose(state.centroids, reference.means_, rtol=1e-9)
        assert np.allclose(state.mixture.weights, reference.weights_, rtol=1e-9)
        assert np.allclose(state.mixture.covariances, expected_covariances, rtol=1e-9)
        assert -state.objective == pytest.approx(reference.score(points) * len(points), rel=1e-11)
    assert run.config.algorithm.compute_bic(state, len(points)) == pytest.approx(
        reference.bic(points)
    )
    assert np.array_equal(run.predict(points + 1), reference.predict(points + 1))


@pytest.mark.parametrize("kind", [*SKLEARN_COVARIANCE_TYPES, "fixed"])
@pytest.mark.parametrize(("factor", "shift"), [(1e-120, 0), (1e120, 0), (1, 1e9)])
def test_labels_are_scale_and_translation_invariant(kind, factor, shift):
    points = make_blobs(3)
    unscaled, scaled = (
        record_mixture(data, 3, covariance=kind) for data in (points, points * factor + shift)
    )
    assert np.array_equal(unscaled.labels, scaled.labels)


@given(
    st.lists(st.tuples(*[st.integers(-2, 2)] * 2), min_size=3, max_size=12, unique=True),
    st.sampled_from([*SKLEARN_COVARIANCE_TYPES, "fixed"]),
    st.sampled_from([None, 1e-200, 1e200]),
    st.sampled_from(["kmeans++", "partition", "unit"]),
)
def test_likelihood_is_non_decreasing_and_parameters_are_finite(rows, kind, variance, init):
    run = record_mixture(
        np.array(rows * 2) * (1, 1000),
        3,
        covariance=kind,
        variance=variance,
        init=init,
        max_iter=40,
    )
    states = [each for each in run if each.objective is not None]
    assert all(
        np.isfinite([s.objective, *s.centroids.flat, *s.mixture.covariance_values.flat]).all()
        for s in states
    )
    after_first_fit = [
        each.objective for each in states if each.iteration > 1
    ]  # Initial variances may be below the floor.
    assert all(b <= a + 1e-4 + 1e-9 * abs(a) for a, b in pairwise(after_first_fit))


def test_singular_covariance_is_floored_and_reported():
    driver = PlayerDriver(
        "0,0;1,2;2,1;3,4;1,3;40,40", start=((1, 1), (40, 40)), algorithm="gmm"
    ).press_keys("end")
    assert driver.state.mixture.floored_components == (1,)
    assert "*1 has collapsed" in driver.explanation_text


def test_constant_column_is_not_reported_as_collapse():
    points = np.column_stack([make_blobs(2), np.full(150, 7.1)])
    run = record_mixture(points, 3)
    assert run[-1].mixture.floored_components == ()
    assert adjusted_rand_score(run.labels, record_mixture(points[:, :2], 3).labels) == 1


def test_soft_kmeans_approaches_kmeans_as_variance_decreases():
    driver = PlayerDriver("classic", algorithm="gmm", covariance="fixed").press_keys("end")
    kmeans_centroids = compute_run("classic")[-1].centroids
    assert not np.allclose(driver.state.centroids, kmeans_centroids, atol=0.05)
    assert np.allclose(driver.press_keys("{ " * 10).state.centroids, kmeans_centroids)
    assert driver.state.mixture.weights.tolist() == [0.25] * 4


@pytest.mark.parametrize("shape", ["unequal-spread", "tilted"])
def test_gmm_recovers_clusters_where_kmeans_fails(shape):
    def count_recoveries(**options):
        runs = (compute_run(shape, seed=seed, **options) for seed in range(100, 112))
        return sum(
            adjusted_rand_score(run.dataset.classes.indices, run.labels) > 0.9 for run in runs
        )

    assert count_recoveries(algorithm="gmm") >= 10
    assert count_recoveries(restarts=5) == 0


def test_em_key_continues_from_kmeans_and_command_line_reproduces_run():
    driver = PlayerDriver("unequal-spread", standardize=True).press_keys("end")
    centroids = driver.state.centroids
    assert np.allclose(driver.press_keys("E").state.centroids, centroids)
    run = driver.press_keys("end").player.run
    result = json.loads(
        get_cli_output(run.settings.to_command_line().replace("asciikmeans", "print") + " --json")
    )
    assert result["log_likelihood"] == -run[-1].objective
    members = run.dataset.points[run.labels == 1]
    assert np.allclose(result["covariances"][1], np.cov(members.T), rtol=0.2, atol=0.05)


def test_unsupported_options_are_hidden_and_rejected():
    help_text = " ".join(PlayerDriver(algorithm="gmm").press_keys("end ?").player.modes.top.items)
    assert not re.search("rescue|Manhattan|medians|distance table|ask the room", help_text)
    for option in ("--metric manhattan", "--center median", "--rescue", "--table"):
        assert run_cli(f"print classic --algorithm gmm {option}").exit_code == 2
    assert "is for --algorithm gmm" in run_cli("print classic --variance 2").stderr


def test_verdict_mentions_local_optima():
    assert (
        "EM has local optima too"
        in PlayerDriver("stretched", algorithm="gmm", seed=2).press_keys("end").explanation_text
    )


def test_bic_chooses_k():
    result = json.loads(get_cli_output("elbow tilted --algorithm gmm --seed 1 --max-k 5 --json"))
    assert result["suggested_k"] == 3 == 1 + np.argmin([entry["bic"] for entry in result["curve"]])


def test_low_confidence_points_are_dimmed_and_inspector_shows_responsibilities():
    driver = PlayerDriver(
        "0;1;2;5;8;9;10", start=((1,), (9,)), algorithm="gmm", variance=4
    ).press_keys("down")
    foregrounds = [
        driver.frame.foreground[
            y + driver.player.get_plot_region()[0].y, x + driver.player.get_plot_region()[0].x
        ]
        for x, y in map(driver.player.get_plot_region()[1].get_point_cell, (0, 3))
    ]
    assert foregrounds == [styles.DENSE, styles.LOW_CONFIDENCE]
    assert "*0: 0.5 x 0.027 / 0.027 = 50.0%" in driver.press_keys("i tab tab tab").screen_text


@pytest.mark.parametrize("kind", [*SKLEARN_COVARIANCE_TYPES, "fixed"])
def test_mixture_round_trips_as_parameters(kind):
    driver = PlayerDriver("tilted", algorithm="gmm", covariance=kind, max_iter=9).press_keys(
        "down down c tab x end"
    )
    run = driver.player.run
    save(run, "run.json")
    for original, loaded in zip(run, load("run.json"), strict=True):
        assert original.objective == loaded.objective
        assert np.array_equal(original.labels, loaded.labels)
        assert original.mixture is loaded.mixture is None or np.array_equal(
            original.mixture.covariance_values, loaded.mixture.covariance_values
        )
    assert Path("run.json").stat().st_size < 20_000


@pytest.mark.parametrize("kind", SKLEARN_COVARIANCE_TYPES)
def test_exported_script_reproduces_mixture(kind, capsys):
    line = f"tilted --algorithm gmm --covariance {kind} --standardize --seed 1"
    get_cli_output(f"export {line} -o run.py")
    runpy.run_path("run.py")
    *_, likelihood, _, sse = capsys.readouterr().out.split()
    expected = json.loads(get_cli_output(f"print {line} --json"))
    assert [float(likelihood), float(sse)] == pytest.approx(
        [expected["log_likelihood"], expected["sse"]]
    )


@pytest.mark.parametrize(
    ("covariance", "parameter_count"),
    [("full", 6 + 6 + 1 + 6), ("diagonal", 6 + 6 + 1), ("spherical", 6 + 2 + 1), ("fixed", 6)],
)
def test_bic_counts_free_parameters_of_two_components_in_3d(covariance, parameter_count):
    np.save("d.npy", np.random.default_rng(0).normal(size=(50, 3)))
    options = f"--algorithm gmm --covariance {covariance} --max-k 2 --restarts 1 --seed 1"
    result = json.loads(get_cli_output(f"elbow d.npy {options} --json"))["curve"][1]
    assert result["bic"] - 2 * result["objective"] == pytest.approx(parameter_count * np.log(50))
