"""Tests of the three outcomes, on code in many styles."""

import json
from pathlib import Path

import pytest

from tests.checker.right import NUMPY
from tests.checker.styles import FUNCTION, STYLES, add_mistake, check_code, wrap_loop
from tests.support.drivers import run_cli

STEPS = NUMPY[: NUMPY.index("def kmeans")]


@pytest.mark.parametrize("style", STYLES)
def test_style_passes_when_correct_and_not_when_wrong(style):
    name, code = STYLES[style]
    assert f"Passed: {name}" in check_code(code).format_verdict()
    assert not check_code(add_mistake(code)).passed


def test_script_that_never_stops_does_not_pass():
    code = STYLES["script"][1].replace("for _ in range(100)", "while True")
    report = check_code(code.replace("break", "pass"))
    assert report.status == "unchecked"
    assert "still running" in report.to_text()


def test_script_that_crashes_before_its_last_loop_does_not_pass():
    header = wrap_loop("def broken(data, k):\n    1 + None")
    script = wrap_loop("data = np.random.rand(50, 2)\nk = 3\nbroken(data, k)", "", 0)
    assert not check_code(header + script).passed


def test_iteration_limit_that_the_checker_entered_is_not_a_fault():
    assert check_code(FUNCTION.replace("range(100)", "range(int(input()))")).passed
    assert check_code(FUNCTION.replace("range(100)", "range(3)")).status == "fail"


def test_mean_of_empty_sequence_is_an_empty_cluster():
    code = """\
import math, random, statistics
def k_means(points):
    (a, b), (c, d) = random.choice(points), random.choice(points)
    for _ in range(50):
        near = [p for p in points if math.dist(p, (a, b)) <= math.dist(p, (c, d))]
        far = [p for p in points if p not in near]
        a, b, c, d = (statistics.mean(p[i] for p in g) for g in (near, far) for i in (0, 1))
    return [int(p in far) for p in points]
"""
    report = check_code(code)
    assert report.passed
    assert "no points has no mean" in report.to_text()


def test_division_by_zero_does_not_excuse_a_wrong_clustering():
    code = FUNCTION.replace("range(100)", "range(2)").replace(
        "    return", "    np.ones(1) / 0\n    return"
    )
    assert check_code(code).status == "fail"


def test_code_that_is_rarely_right_does_not_pass():
    footer = "return centers * (1 if data.shape == (30, 2) and 7 < data.max() < 9 else np.nan)"
    report = check_code(wrap_loop("def kmeans(data, k):", footer))
    assert report.status == "unchecked"
    assert "no points has no mean" in report.to_text()


def test_random_index_past_the_end_fails_even_if_it_is_rare():
    header = "import random\ndef kmeans(data, k):\n    range(999)[random.randint(0, 999)]"
    report = check_code(wrap_loop(header))
    assert report.status == "fail"
    assert "IndexError" in report.to_text()


def test_error_after_a_guessed_argument_is_not_a_failure():
    header = "def kmeans(title, data, k):\n    assert len(title) == 3"
    assert check_code(wrap_loop(header)).status != "fail"


def test_long_loop_passes_although_one_run_divides_by_zero():
    code = FUNCTION.replace(
        "for _ in range(100):", "count = 0\n    while (count := count + 1) < 900:"
    )
    code = code.replace("    centers = ", "    np.ones(1) / (len(data) - 16)\n    centers = ")
    assert check_code(code).passed


def test_loop_that_the_user_continues_is_not_a_failure():
    code = FUNCTION.replace(
        "    return", "        if input() != 'y':\n            break\n    return"
    )
    assert check_code(code).status == "unchecked"


def test_code_that_is_right_for_lists_only_is_not_a_failure():
    code = """\
import numpy as np
def k_means(data, k, centroids):
    while True:
        old = centroids[:]
        labels = [np.linalg.norm(np.subtract(centroids, p), axis=1).argmin() for p in data]
        for j in set(labels):
            centroids[j] = np.mean([p for p, i in zip(data, labels) if i == j], axis=0)
        if np.array_equal(old, centroids):
            return centroids
"""
    assert check_code(code).status != "fail"


def test_script_that_truncates_the_centroids_of_its_own_integers_does_not_pass():
    code = wrap_loop("data = np.random.randint(0, 50, (50, 2))\nk = 3", "", 0)
    assert check_code(code).passed
    assert not check_code(code.replace(".astype(float)", "")).passed


def test_failure_shows_the_call_and_the_printed_output():
    code = add_mistake(FUNCTION).replace("    return", "    print('round', k)\n    return")
    text = check_code(code).to_text()
    assert "It ran kmeans(data=points, k=2)" in text
    assert "It printed:\n    round 2" in text


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        (".astype(float)", ".copy()", "integer"),
        ("    centers = ", "    assert data.shape[1] == 2\n    centers = ", "columns"),
        (", replace=False", "", "with replacement"),
    ],
)
def test_limitation_is_a_warning_unless_strict(old, new, expected_text):
    report = check_code(FUNCTION.replace(old, new))
    assert report.passed
    assert any(item.result == "warn" and expected_text in item.hint for item in report.checks)
    assert json.loads(run_cli("check mine.py --strict --json").stdout)["status"] == "fail"


@pytest.mark.parametrize(
    ("code", "expected_text"),
    [
        ("def assign(points, centroids):\n    print 'hello'\n", "Python 2"),
        (wrap_loop("def kmeans(data, k):\n    data = data.to_table()"), "--kmeans"),
        (wrap_loop("import absent\ndef kmeans(data, k):\n    data = absent.scale(data)"), "absent"),
        ("total = 1 + 1\n", "nothing to check"),
    ],
)
def test_code_that_cannot_be_called_is_unchecked(code, expected_text):
    report = check_code(code)
    assert (report.status, report.score) == ("unchecked", 0)
    assert expected_text in report.format_feedback()


def test_correct_steps_do_not_pass_with_a_wrong_loop():
    script = (
        "X = np.random.rand(60, 2)\ncenters = X[:3]\nlabels = assign(X, centers)\n"
        "for _ in range(50):\n    centers = update(X, labels, centers)\n"
    )
    assert not check_code(STEPS + script).passed
    assert check_code(f"{STEPS}{script}    labels = assign(X, centers)\n").passed


@pytest.mark.parametrize(
    ("result", "expected_status"),
    [
        ("labels", "pass"),
        ("labels, self.centers", "pass"),
        ("distances.argmax(axis=1)", "fail"),
        ("lables", "fail"),
        ("distances.argmin(axis=2)", "unchecked"),
        ("labels + np.zeros(self.point_count)", "unchecked"),
        ("labels if len(X) == self.point_count else labels[::-1]", "unchecked"),
    ],
)
def test_wrong_predict_does_not_pass(result, expected_status):
    footer = "self.centers, self.point_count = centers, len(data)"
    code = STYLES["k given twice"][1].replace("return centers, labels", footer)
    method = (
        "    def predict(self, X):\n"
        "        distances = ((X[:, None] - self.centers) ** 2).sum(axis=2)\n"
        "        labels = distances.argmin(axis=1)\n"
        f"        return {result}\n"
    )
    script = "KMeans(3).fit(np.random.rand(40, 2), 3)\n"
    report = check_code(code + method + script)
    assert report.status == expected_status
    assert report.passed or "predict" in report.format_feedback()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("k):", "k, stop_criterion=1e-9):\n    assert stop_criterion < 1"),
        ("k):", "k, max_tries=100):\n    assert max_tries > 20"),
        ("k):", "k):\n    np.math.sqrt(2)"),
        ("k):", "k, l2):\n    if l2:\n        data = data / np.abs(data).sum(axis=1)[:, None]"),
        ("k):", "k):\n    import pandas\n    pandas.DataFrame(data).drop([0], 1)"),
        ("k):", "k, output_file):\n    open(output_file, 'w').close()"),
        (
            "k):",
            "k, dm):\n    if dm == 6:\n        return\n    if dm == 7:\n        dm = 0\n"
            "    assert not dm",
        ),
        ("k):", "k):\n    import pandas\n    assert pandas.Series({'x': 7})[0] == 7"),
        ("k):", "k):\n    data = data.values"),
        ("return centers, labels", "return {'start': data[:k], 'end': centers}"),
        ("k):", "k):\n    data = (data - data.mean(axis=0)) / data.std(axis=0)"),
    ],
)
def test_harmless_variation_passes(old, new):
    code = FUNCTION.replace(old, new)
    if "std" in new:
        code = code.replace("centers, labels\n", "[data[labels == j] for j in range(k)]\n")
    assert check_code(code).format_verdict().startswith("Passed: kmeans")


def test_attribute_that_the_installed_library_lacks_is_not_a_failure():
    assert check_code(FUNCTION.replace("np.unique", "np.withdrawn")).status == "unchecked"


def test_parameter_that_is_named_for_other_data_is_not_a_failure():
    code = """\
import numpy as np
def re_cluster(clusters, data):
    centers = [np.mean(cluster, axis=0) for cluster in clusters]
    return [np.argmin([np.sum((point - center) ** 2) for center in centers]) for point in data]
"""
    assert check_code(code).status == "unchecked"


def test_wrong_result_with_a_guessed_number_is_not_a_failure():
    code = FUNCTION.replace("k):", "k, p):").replace("** 2", ".__abs__() ** min(p, 1)")
    assert check_code(code).status == "unchecked"


def test_update_may_return_the_old_centroids_first():
    code = """\
import numpy as np
def update_centroids(data, labels, centroids):
    return centroids, [data[labels == j].mean(axis=0) for j in range(len(centroids))]
"""
    assert check_code(code).passed


def test_truncation_is_found_on_a_large_scale():
    header = "data = np.random.randint(0, 100_000, (60, 1))\nk = 3"
    report = check_code(wrap_loop(header, "", 0).replace(".astype(float)", ""))
    assert report.status == "fail"
    assert "truncated" in report.format_feedback()


@pytest.mark.parametrize(
    ("body", "library"),
    [
        ("from sklearn.cluster import KMeans\n    return KMeans(k).fit(points).labels_", "sklearn"),
        (
            "from asciikmeans import textbook\n"
            "    return list(textbook.kmeans(points, points[:k]))[-1]",
            "asciikmeans",
        ),
    ],
)
def test_delegated_work_fails(body, library):
    report = check_code(f"def kmeans(points, k):\n    {body}\n")
    assert report.status == "fail"
    assert f"hands the clustering to {library}" in report.format_feedback()


def test_misspelling_gets_no_unrelated_hint():
    report = check_code(FUNCTION.replace("np.unique", "np.uniqe"))
    assert report.status == "fail"
    assert report.format_feedback().endswith("for j in np.uniqe(labels):")


def test_grade_does_not_depend_on_speed():
    slow = FUNCTION.replace("    return", "    sum(range(1_500_000))\n    return")
    assert check_code(slow).checks == check_code(FUNCTION).checks


def test_method_can_be_named():
    Path("mine.py").write_text(STYLES["another language"][1])
    assert run_cli("check mine.py --kmeans Agrupador.entrenar").exit_code == 0


def test_notebook_cells_may_have_ipython_syntax():
    cells = ["files = !ls\nlen?", "%%bash\necho (", "    " + "x = 1", FUNCTION]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    assert check_code(json.dumps(notebook), "a.ipynb").passed


def test_imports_from_a_renamed_package_are_found():
    Path("upload").mkdir()
    Path("upload/steps.py").write_text(FUNCTION.replace("kmeans", "solve"))
    code = "from homework.steps import solve\ndef kmeans(data, k):\n    return solve(data, k)\n"
    assert check_code(code, "upload/main.py").passed


def test_submission_does_not_see_the_environment(monkeypatch):
    monkeypatch.setenv("GRADER_TOKEN", "secret")
    guard = "import os\ndef kmeans(data, k):\n    assert 'GRADER_TOKEN' not in os.environ"
    assert check_code(wrap_loop(guard)).passed


def test_file_timeout_leaves_code_unchecked(monkeypatch):
    monkeypatch.setattr("asciikmeans.checker.grading.FILE_TIMEOUT_SECONDS", -1)
    report = check_code(FUNCTION)
    assert report.status == "unchecked"
    assert "too slow" in report.format_feedback()


def test_complete_algorithm_is_not_mistaken_for_a_step():
    code = wrap_loop("def solve(data, centers):").replace(
        "centers = data[np.random.choice(len(data), k, replace=False)].astype(float)", ""
    )
    assert {item.function for item in check_code(code).checks} == {"kmeans"}


def test_step_that_is_named_kmeans_does_not_fail():
    code = STEPS.replace("def assign", "def k_means")
    assert check_code(code[: code.index("def update")]).status != "fail"


def test_results_of_different_restarts_are_diagnosed():
    code = FUNCTION.replace("def kmeans", "def run_once") + (
        "def kmeans(data, k):\n    return run_once(data, k)[0], run_once(data, k)[1]\n"
    )
    report = check_code(code)
    assert report.status == "fail"
    assert "different runs" in report.format_feedback()


def test_wrong_result_after_equal_initial_centroids_is_a_warning():
    code = FUNCTION.replace(", replace=False", "").replace(
        "    for _ in",
        "    if len(np.unique(centers, axis=0)) < k:\n        return centers + 1\n    for _ in",
    )
    report = check_code(code)
    assert report.passed
    assert "with replacement" in report.format_feedback()


def test_truncation_of_shuffled_integers_is_a_warning():
    code = FUNCTION.replace(".astype(float)", ".copy()").replace(
        "    centers = ", "    np.random.shuffle(data)\n    centers = "
    )
    assert check_code(code).passed


def test_function_that_scores_given_labels_is_not_taken_for_the_algorithm():
    scorer = (
        "def measure(X, z):\n    total = 0\n    for j in np.unique(z):\n"
        "        total += ((X[z == j] - X[z == j].mean(axis=0)) ** 2).sum()\n    return total\n"
    )
    report = check_code(FUNCTION.replace("kmeans", "solve") + scorer)
    assert report.format_verdict().startswith("Passed: solve")


def test_guessed_centroids_that_are_ignored_are_not_a_failure():
    code = wrap_loop("def kmeans(data, k, gain):\n    if k > 0:\n        return gain")
    assert check_code(code).status == "unchecked"


def test_slow_code_with_only_for_loops_passes_on_the_cases_that_it_finishes():
    code = FUNCTION.replace(
        "    return", "    for _ in range(10**9 * (k == 5)):\n        pass\n    return"
    )
    assert check_code(code).passed
    assert not check_code(code.replace("for _ in range(10**9 * (k == 5))", "while k == 5")).passed
    endless = code.replace("range(10**9 * (k == 5))", "(itertools.count() if k == 5 else ())")
    assert not check_code(f"import itertools\n{endless}").passed


def test_stop_when_one_coordinate_is_unchanged_is_not_a_limitation():
    update = (
        "mean = data[labels == j].mean(axis=0)\n"
        "            centers[j] = mean if all(mean != centers[j]) else centers[j]"
    )
    code = FUNCTION.replace("centers[j] = data[labels == j].mean(axis=0)", update)
    assert check_code(code).status == "fail"


def test_stop_test_of_the_last_centroid_fails_after_a_farthest_first_start():
    code = FUNCTION.replace(
        "    for _ in range(100):\n",
        "    for j in range(1, k):\n"
        "        centers[j] = data[((data[:, None] - centers[:j]) ** 2).sum(2).min(1).argmax()]\n"
        "    for _ in range(100):\n        last = centers[-1].copy()\n",
    )
    assert check_code(code).passed
    stop_test = "        if (last == centers[-1]).all():\n            break\n    return"
    assert not check_code(code.replace("    return", stop_test)).passed


def test_default_metric_that_is_not_euclidean_is_replaced():
    code = FUNCTION.replace("(data, k):", "(data, k, op='manhattan'):").replace(
        "((data[:, None] - centers) ** 2)",
        "(abs(data[:, None] - centers) ** {'manhattan': 1, 'euclidean': 2}[op])",
    )
    assert check_code(code).passed


def test_lookup_of_an_empty_cluster_is_a_warning():
    update = "means = [data[labels == j].mean(axis=0) for j in np.unique(labels)]\n        "
    code = FUNCTION.replace("for j in np.unique(labels):", f"{update}for j in range(k):")
    code = code.replace(
        "= data[labels == j].mean(axis=0)",
        "= 0  # so that no table has the centroids\n            centers[j] = means[j]",
    )
    code = code.replace(", replace=False", "")
    assert check_code(code).passed


def test_attribute_with_another_table_is_not_a_failure():
    code = wrap_loop(
        "class KMeans:\n    def fit(self, data, k):\n        assert data.shape[1] == 2",
        "self.history = [[step, 7.5 / (step + 1)] for step in range(k)]",
        2,
    )
    assert check_code(code).status != "fail"


def test_wrong_method_that_returns_its_instance_fails():
    header = "class KMeans:\n    def fit(self, data, k):"
    code = wrap_loop(header, "self.centers = centers + 3\nreturn self", 2)
    assert check_code(code).status == "fail"


def test_waiting_for_the_clock_is_not_an_infinite_loop():
    wait = "    until = time.monotonic() + 0.5\n    while time.monotonic() < until:\n        pass\n"
    code = FUNCTION.replace("    centers = ", f"{wait}    centers = ")
    assert check_code(f"import time\n{code}").passed


def test_library_name_with_transposed_letters_fails():
    assert check_code(FUNCTION.replace("np.unique", "np.linalg.nrom")).status == "fail"
