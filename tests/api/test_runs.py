"""Tests of the Python API in scripts and notebooks."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from asciikmeans import InputError, best, kmeans, load, play, record
from tests.support.browser import expect, open_in_browser
from tests.support.drivers import PlayerDriver, get_cli_output
from tests.support.terminal import PseudoTerminal

POINTS = [[2, 10], [2, 5], [8, 4], [5, 8], [7, 5], [6, 4], [1, 2], [4, 9]]
TABLE = pd.DataFrame(POINTS, columns=["age", "pay"], index=list("ABCDEFGH"))


def test_state_formats_as_one_line():
    *_, final_state = kmeans(POINTS, 3, init=[[2, 10], [5, 8], [1, 2]])
    assert str(final_state) == "<State: iteration 4, assign, k=3, 0 moved, SSE 14.33, converged>"


def test_centroids_and_predict_use_original_units():
    get_cli_output("export penguins --standardize --seed 1 -o run.json")
    run = load("run.json")
    unscaled_points = run.dataset.points
    assert np.allclose(
        run.centroids, [unscaled_points[run.labels == c].mean(axis=0) for c in range(3)]
    )
    assert np.array_equal(run.predict(unscaled_points), run.labels)
    assert run.predict(run.centroids[2]).tolist() == [2]


def test_dataframe_keeps_column_and_row_names():
    run = record(TABLE, 3, seed=1)
    assert run.dataset.columns == ("age", "pay")
    assert run.dataset.get_row_name(2) == "C"
    assert np.array_equal(run.predict(TABLE[["pay", "age"]].assign(town="x")), run.labels)
    with pytest.raises(InputError, match="lack pay"):
        run.predict(TABLE.rename(columns={"pay": "wage"}))
    with pytest.raises(InputError, match="Column 'town' is not numeric"):
        kmeans(TABLE.assign(town="Ulm"), 2)


def test_best_matches_cli_default_for_data_files():
    points = np.random.default_rng(1).random((300, 3)).round(4)
    np.savetxt("d.csv", points, delimiter=",")
    assert (
        best(points, 9, seed=4).labels.tolist()
        == json.loads(get_cli_output("print d.csv -k 9 --seed 4 --json"))["labels"]
    )


def test_sums_of_squares_match_r():
    summary = json.loads(get_cli_output("print iris --restarts 10 --seed 1 --json"))
    assert sorted(summary["cluster_sse"]) == pytest.approx([15.151, 23.87947, 39.82097])
    assert summary["total_ss"] == pytest.approx(681.3706)
    get_cli_output("export iris --restarts 10 --seed 1 -o run.json")
    for data, options in (("iris", {"restarts": 10}), ("run.json", {})):
        screen = PlayerDriver(data, **options).press_keys("end #").screen_text
        assert all(text in screen for text in ("15.15", "39.82", "681.37", "88.4%"))


def test_play_returns_control_to_script():
    with pytest.raises(InputError, match="needs a terminal"):
        play(record(POINTS, 2))
    script = f"import asciikmeans as a, time; a.play(a.record({POINTS}, 2))"
    script += "; print('returned'); time.sleep(60)"
    with PseudoTerminal("-c", script, program=[sys.executable]) as terminal:
        terminal.wait_for_text("step 0").send_keys(" ").wait_for_text("step 1").send_keys(
            "q"
        ).wait_for_text("returned")
        terminal.send_keys("\x03").wait_for_text("KeyboardInterrupt")
    assert not list(Path().rglob("*.json"))


def test_notebook_displays_steppers_and_reports():
    cells = [
        f"from asciikmeans import check, record\nimport numpy as np\nrecord({POINTS}, 3, seed=1)",
        f"record({POINTS}, 2, seed=1)",
        "def gaps(X, C):\n    return X[:, None] - C + nothing",
        "def f(X, C):\n    return np.square(gaps(X, C)).sum(2).argmin(1)\ncheck(assign=f)",
    ]
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.NotebookClient(notebook, timeout=60).execute()
    first, second, report = (out["data"]["text/html"] for c in notebook.cells for out in c.outputs)
    assert "gaps, line 2: NameError" in report, report
    Path("page.html").write_text(f"<textarea></textarea>{first}{second}", encoding="utf-8")
    with open_in_browser("page.html") as page:
        first_figure, second_figure = (
            frame.locator("section:not([hidden]) h2") for frame in page.frames[1:]
        )
        page.locator("textarea").press_sequentially("p p")
        first_figure.click()
        page.keyboard.press("ArrowRight")
        expect(first_figure).to_contain_text("step 1")
        expect(second_figure).to_contain_text("step 0")
        expect(page.locator("textarea")).to_have_value("p p")
        expect(page.locator("img").first).to_be_hidden()


def test_untrusted_notebook_shows_image_and_result():
    run = record(POINTS, 3, seed=1)
    assert "converged" in repr(run)
    # The sanitizer removes these two elements, and keeps images with data URIs.
    sanitized = re.sub(r"<(style|iframe)\b.*?</\1>", "", run._repr_html_(), flags=re.DOTALL)
    Path("page.html").write_text(sanitized, encoding="utf-8")
    with open_in_browser("page.html") as page:
        expect(page.get_by_alt_text("The clusters have")).to_be_visible()
        assert page.evaluate("document.images[0].naturalWidth") >= 800
