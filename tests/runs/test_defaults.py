"""Tests that default options reach the lowest SSE and warn about dominant columns."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from asciikmeans import InputError, kmeans, record, restarts
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.evaluation import scores
from asciikmeans.lessons.loader import open_lesson
from asciikmeans.work import run_to_completion
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output, run_cli


def write_csv(points, header=None):
    """Write `points`, of shape (n, d), to d.csv."""
    names = header or ",".join(f"c{n}" for n in range(points.shape[1]))
    np.savetxt("d.csv", points, "%.4f", ",", header=names, comments="")


def get_json_output(line):
    """Run the command `line` with `--json` and return the parsed output."""
    return json.loads(get_cli_output(f"{line} --json"))


@pytest.fixture
def lattice_sse():
    """Write 25 blobs to d.csv and return the SSE reached from their true labels.

    Ten restarts do not reach that SSE.
    """
    dataset = compute_run("lattice", seed=1).dataset
    write_csv(dataset.points)
    return list(kmeans(dataset.points, 25, start_labels=dataset.classes.indices))[-1].sse


def test_file_input_reaches_lowest_sse_unless_search_options_are_given(lattice_sse):
    line = "print d.csv -k 25 --seed 2"
    assert get_json_output(line)["sse"] <= lattice_sse * 1.001
    for option in ("--no-rescue", "--restarts 10", "--init kmeans++"):
        assert get_json_output(f"{line} {option}")["sse"] > lattice_sse * 1.05


def test_swap_steps_are_omitted_when_sse_does_not_improve():
    write_csv(compute_run("blobs").points)
    assert "edit" not in get_cli_output("print d.csv --seed 1")
    assert get_json_output("print d.csv --seed 1")["sse"] == pytest.approx(
        get_json_output("print d.csv --seed 1 --no-rescue")["sse"]
    )


@pytest.mark.parametrize(
    ("version_line", "rescued"), [("", 0), ("version = 1", 0), ("version = 2", 1)]
)
def test_lesson_version_determines_default_search(lattice_sse, version_line, rescued):
    scene = '[[scene]]\ntitle = "t"\ndata = "d.csv"\nk = 25\nseed = 2\nstops = [0]'
    Path("l.toml").write_text(f"{version_line}\n{scene}")
    (scene,) = run_to_completion(open_lesson("l.toml")).scenes
    assert (scene.run[-1].sse <= lattice_sse * 1.001) == rescued


def test_worksheet_starts_from_swap_result():
    get_cli_output("export nine-points --rescue -o sheet.md")
    assert "SSE = **1726/3" in Path("sheet.md").read_text()


def test_elbow_extends_k_range_while_sse_falls_steeply():
    rng = np.random.default_rng(1)
    centers = np.array([(x, y) for x in range(4) for y in range(4)][:15]) * 10
    write_csv(np.repeat(centers, 20, axis=0) + rng.normal(size=(300, 2)))
    result = get_json_output("elbow d.csv --seed 1")
    assert result["suggested_k"] == 15
    assert len(result["curve"]) < 22
    assert len(get_json_output("elbow d.csv --seed 1 --max-k 10")["curve"]) == 10
    assert len(get_json_output("elbow blobs --seed 1")["curve"]) < 16


def test_elbow_applies_or_rejects_each_option():
    def get_last_sse(options):
        return get_json_output(f"elbow lattice --seed 1 --max-k 20 {options}")["curve"][-1]["sse"]

    single_run_sse = get_json_output("print lattice --seed 1 -k 20")["sse"]
    assert get_last_sse("--restarts 1 --no-rescue") == single_run_sse > get_last_sse("--restarts 1")
    for option in ("--overlays all", "--axes 1,2", "--theme light", "--present", "--data-seed 2"):
        assert run_cli(f"elbow classic {option}").exit_code == 2


@pytest.mark.parametrize(("data", "options"), [("exercise", {}), ("grid", {"density": 0.0})])
def test_enter_in_elbow_view_preserves_points(data, options):
    for seed in range(1, 6):
        driver = PlayerDriver(data, seed=seed, **options)
        points = driver.player.run.points
        driver.press_keys("k left enter")
        assert np.array_equal(driver.player.run.points, points)


def test_batched_silhouettes_match_unbatched(monkeypatch):
    rng = np.random.default_rng(0)
    points, labellings = rng.random((50, 2)), [rng.integers(k, size=50) for k in range(2, 9)]
    expected = run_to_completion(scores.compute_silhouettes(points, labellings, EUCLIDEAN))
    monkeypatch.setattr(scores, "_CLUSTERS_PER_BATCH", 7)
    assert np.allclose(
        run_to_completion(scores.compute_silhouettes(points, labellings, EUCLIDEAN)), expected
    )


def test_restart_outcomes_match_their_runs_with_rescue():
    result = restarts(compute_run("uniform").points, 9, 8, seed=1, rescue=True)
    assert [run[-1].sse for _, run in result] == [outcome.sse for outcome, _ in result]
    assert sum(outcome.starts for outcome, _ in result) == 8
    with pytest.raises(InputError, match="random initialization"):
        restarts([1, 2, 3], 2, 1, init=[1, 2])


@pytest.mark.parametrize(
    ("deviations", "warning"),
    [
        (
            [90, 100, *[1] * 7],
            "With over 99% of the variance, c1 and c0 dominate the distances; 7 ",
        ),
        (
            [94**0.5, 3**0.5, 3**0.5],
            "With 94% of the variance, c0 dominates the distances; 2 other",
        ),
        ([4, 1], "With 94% of the variance, c0 dominates the distances; the other column has"),
        ([2, 1, 1, 0, 0, 0], None),
        ([1, 1, 1, 0.01], None),
    ],
)
def test_dominant_columns_warning_reports_variance_fraction(deviations, warning):
    noise = np.random.default_rng(0).normal(size=(200, len(deviations)))
    write_csv(noise / noise.std(axis=0) * deviations)
    stderr = run_cli("print d.csv -k 1 --json").stderr
    assert warning in stderr if warning else "--standardize" not in stderr


def test_sparse_matrices_and_integer_column_names_are_accepted():
    points = np.array([[0, 1], [0, 2], [9, 0]])
    run = record(sparse.csr_matrix(points), 2, seed=1, columns=np.arange(2))
    assert (run[-1].sse, run.dataset.columns) == (0.5, ("0", "1"))
    with pytest.raises(InputError, match="values exceed the limit"):
        kmeans(sparse.csr_array((10**6, 10**6)), 2)


def test_restart_count_over_limit_is_rejected():
    assert "limit of 100,000" in run_cli("print --restarts 1000000000000").stderr
    with pytest.raises(InputError, match="limit of 100,000"):
        record([1, 2], 1, restarts=10**12)


def test_rescue_with_cosine_metric_raises_no_warning():
    def measure_cosine(a, b):
        return 1 - a @ b / (np.linalg.norm(a) * np.linalg.norm(b))

    for seed in range(8):
        points = np.random.default_rng(seed).normal(size=(9, 3))
        assert record(points, 5, metric=measure_cosine, rescue=True, seed=seed)[-1].converged
