"""Tests of loading, scaling, scoring and plotting from Python."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import scale

import asciikmeans
from asciikmeans import best, elbow, load, load_data, record, render, restarts, save
from asciikmeans.errors import InputError
from asciikmeans.runs.settings import OPTIONS
from tests.support.drivers import compute_run, get_cli_output

NOTEBOOK_PATH = Path(__file__).parents[2] / "docs" / "homework.ipynb"


def create_axes():
    return Figure().subplots()


def test_example_notebook_runs_and_is_stored_without_outputs():
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    notebook = nbformat.read(NOTEBOOK_PATH, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    nbclient.NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 4
    assert sum("text/html" in output.get("data", ()) for output in outputs) == 3
    assert "inertia 379.4" in "".join(output.get("text", "") for output in outputs)
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_standardized_run_has_scores_and_original_units():
    data = load_data("penguins")
    run = best(data, 3, standardize=True, seed=1)
    assert run.sse == pytest.approx(379.3925, abs=1e-3)
    assert run.silhouette == pytest.approx(silhouette_score(scale(data.points), run.labels))
    np.testing.assert_allclose(run.centroids[0], data.points[run.labels == 0].mean(axis=0))
    np.testing.assert_array_equal(run.predict(data), run.labels)


def test_labels_are_signed():
    run = record([1, 2, 9], 2, seed=1)
    assert (run.labels - 1).min() == (run.predict([1, 9]) - 1).min() == -1


def test_elbow_matches_command_line():
    expected = json.loads(
        get_cli_output("elbow iris --standardize --max-k 4 --seed 2 --gap --json")
    )
    result = elbow(load_data("iris"), max_k=4, standardize=True, seed=2, gap=True)
    assert (result.curve, result.gap_k) == (expected["curve"], expected["gap_k"])
    assert result.suggested_k == expected["suggested_k"]
    assert result.curve[2].sse == expected["curve"][2]["sse"]
    assert "silhouette" in repr(result)
    assert result._repr_html_().startswith("<img")


@pytest.mark.parametrize("name", ["classic", "digits", "sentences", "blobs"])
def test_builtin_data_keeps_its_defaults(name):
    expected = compute_run(name, seed=3, best=False)
    np.testing.assert_array_equal(record(load_data(name, seed=3), seed=3).labels, expected.labels)


def test_reader_takes_python_values_and_exports_stay_private():
    Path("t.csv").write_text("who;a;b;c\nAnn;1,5;2;7\nBob;3,5;-9;8\nCat;5,5;6;9\nDan;7;1;1\n")
    data = load_data(Path("t.csv"), columns=["a", 3], missing=-9)
    assert (data.columns, data.names) == (("a", "b"), ["Ann", "Cat", "Dan"])
    assert data["b"].tolist() == [2, 6, 1]
    assert np.asarray(data).shape == data.shape == (3, 2)
    save(record(data, 2, columns=["b"]), "run.json")
    assert "Ann" not in Path("run.json").read_text()
    assert load_data("run.json").columns == load("run.json").dataset.columns == ("b",)
    with pytest.raises(InputError, match="size=5 is not valid"):
        load_data("grid", size=5)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames_keep_and_select_column_names(library):
    frame = pytest.importorskip(library).DataFrame(
        {"age": [1, 2, 9], "pay": [3, 4, 1], "town": list("abc")}
    )
    run = best(frame, 2, columns=["age", "pay"])
    assert run.plot(ax=create_axes()).get_xlabel() == "age"
    np.testing.assert_array_equal(run.predict(frame), run.labels)
    with pytest.raises(InputError, match="Column 'town' is not numeric"):
        elbow(frame)


@pytest.mark.parametrize("function", [record, best, restarts, elbow, load_data])
def test_unknown_argument_names_the_function(function):
    with pytest.raises(TypeError, match=rf"^{function.__name__}\(\) got .* 'sead'.* 'seed'"):
        function([1, 2], sead=1)
    kinds = {parameter.kind for parameter in inspect.signature(function).parameters.values()}
    assert inspect.Parameter.VAR_KEYWORD not in kinds


def test_every_command_line_option_has_its_name_in_python():
    names = {*inspect.signature(record).parameters, *inspect.signature(load_data).parameters}
    assert set(OPTIONS) - names == {"data_seed"}


def test_plot_is_in_data_units_and_can_be_styled():
    frame = pd.DataFrame({"$a^": [10, 12, 50, 52], "b$": [100, 300, 700, 900]})
    run, ax = record(frame, 2, standardize=True, seed=1), create_axes()
    assert run.plot(ax=ax) is ax
    drawn = sorted(
        point
        for line in ax.lines
        if "cluster" in line.get_label()
        for point in line.get_xydata().tolist()
    )
    np.testing.assert_allclose(drawn, frame)
    ax.set(xlim=(0, 60), title="Mine")
    ax.figure.savefig("plot.png")
    (label,) = (text for text in ax.texts if text.get_text() == "*0")
    position = ax.transData.inverted().transform(
        label.get_transform().transform(label.get_position())
    )
    np.testing.assert_allclose(position, run.centroids[0], rtol=0.25)
    assert len(ax.legend().texts) == 2
    assert len(ax.figure.axes) == 1


@pytest.mark.parametrize(
    ("data", "view"),
    [("iris", name) for name in ("silhouette", "profile", "table", "truth", "objective", "bowl")]
    + [("classic", "restarts"), ("classic", "elbow"), ("photo", "run"), ("digits", "run")],
)
def test_other_views_draw_on_the_axes(data, view):
    ax = record(load_data(data), seed=1).plot(view=view, ax=create_axes())
    ax.figure.savefig("plot.png")
    assert ax.texts or ax.child_axes or ax.artists


def test_plot_validates_step_and_view():
    run = record([1, 2, 9], 1, algorithm="agglomerative")
    assert run.plot(view="dendrogram", ax=create_axes()).get_ylabel() == "height"
    assert run.plot(-2, ax=create_axes()).get_title().startswith("step 2")
    for arguments, message in ({"step": 4}, "limit of 3"), ({"view": "tree"}, "no view 'tree'"):
        with pytest.raises(InputError, match=message):
            run.plot(**arguments, ax=create_axes())


def test_elbow_plot_holds_the_curve():
    result = elbow(load_data("blobs", seed=1), max_k=5, seed=1)
    ax = result.plot(ax=create_axes())
    assert ax.lines[0].get_ydata().tolist() == [entry.sse for entry in result.curve]
    assert result.plot("davies_bouldin", ax=create_axes()).get_ylabel() == "Davies-Bouldin"


def test_rendered_plot_displays_as_lines():
    text = render([[0, 0], [2, 1]])
    assert isinstance(text, str)
    assert repr(text) == text


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_scikit_learn_is_imported_only_for_the_estimator():
    code = "import sys; from asciikmeans import best; best([1, 2, 3], 2).sse; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "matplotlib"} & set(modules)
    assert "KMeans" in asciikmeans.__all__
