"""Tests that a new algorithm, metric, center, view or format needs only a registry entry."""

import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

from asciikmeans.engine import registry as algorithm_registry
from asciikmeans.engine.centers import CENTERS, Center
from asciikmeans.engine.metrics.base import NormMetric
from asciikmeans.engine.metrics.builtin import METRICS
from asciikmeans.exporters.formats import EXPORT_FORMATS, ExportFormat
from asciikmeans.figures.panel import Placeholder
from asciikmeans.tui.actions.view_actions import toggle_view
from asciikmeans.views.step_views import StepsView
from asciikmeans.views.view_registry import VIEWS
from tests.support.drivers import PlayerDriver, get_cli_output, run_cli


def run_end_to_end(**options):
    """Print, save, replay and play a run with `options`, and return its JSON summary."""
    arguments = "classic " + " ".join(f"--{name} {value}" for name, value in options.items())
    get_cli_output(f"export {arguments} -o run.json")
    assert run_cli("print run.json --table") == run_cli(f"print {arguments} --table")
    assert get_cli_output("print run.json") == get_cli_output(f"print {arguments}")
    assert (
        "step 0"
        in PlayerDriver(**options).press_keys("end i tab escape R escape k escape S r").screen_text
    )
    return json.loads(get_cli_output(f"print {arguments} --json"))


def test_registered_metric_works_end_to_end(monkeypatch):
    class Chebyshev(NormMetric):
        name = "chebyshev"

        def compute_norms(self, differences):
            return np.abs(differences).max(axis=0)

    monkeypatch.setitem(METRICS, "chebyshev", Chebyshev())
    summary = run_end_to_end(metric="chebyshev")
    residuals = PlayerDriver().player.run.points - np.array(summary["centroids"])[summary["labels"]]
    assert np.isclose(summary["objective"], np.abs(residuals).max(axis=1).sum())


def test_registered_center_works_end_to_end(monkeypatch):
    class Midrange(Center):
        name, definition = "midrange", "halfway between the ends of each column"

        def compute_center(self, members, metric):
            return (members.min(axis=1) + members.max(axis=1)) / 2

    monkeypatch.setitem(CENTERS, "midrange", Midrange())
    assert not (np.array(run_end_to_end(center="midrange")["centroids"]) % 0.5).any()


def test_algorithm_needs_only_one_module_and_registry_entry(tmp_path):
    """Add the example to a copy of the package, and run its scenarios against that copy."""
    tests, copy = Path(__file__).parent, tmp_path / "copy"
    ignore = shutil.ignore_patterns("__pycache__")
    copy_tree = partial(shutil.copytree, copy_function=shutil.copyfile)  # Wine lacks CopyFile2
    copy_tree(tests.parent / "asciikmeans", copy / "asciikmeans", ignore=ignore)
    copy_tree(tests / "support", copy / "tests" / "support", ignore=ignore)
    for name in ("__init__.py", "conftest.py"):
        shutil.copy(tests / name, copy / "tests")
    shutil.copy(tests / "support" / "example_algorithm.py", copy / "asciikmeans/engine/sampled.py")
    registry = copy / Path(algorithm_registry.__file__).relative_to(tests.parent)
    with registry.open("a", encoding="utf-8") as file:
        file.write("from asciikmeans.engine.sampled import SampledMeans\n")
        file.write("ALGORITHMS[SampledMeans.name] = SampledMeans()\n")
    arguments = [sys.executable, "-m", "pytest", "-q", "tests/support/example_scenarios.py"]
    result = subprocess.run(arguments, cwd=copy, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_registered_view_works_in_lessons_player_and_exports(monkeypatch):
    class Sizes(StepsView):
        name = "sizes"

        def build_panels(self, position, display):
            return (Placeholder(self.get_caption_variables(position)["sizes"]),)

    monkeypatch.setitem(VIEWS, "sizes", Sizes)
    Path("l.toml").write_text("[[scene]]\ntitle='t'\ndata='rectangle'\nview='sizes'\nstops=[2]")
    assert " 2 and 2\n" in get_cli_output("lesson l.toml")
    driver = PlayerDriver("rectangle").press_keys("end")
    toggle_view(driver.player, Sizes)
    driver.press_keys("w").submit_text("sizes.svg")
    assert " 2 and 2\n" in driver.screen_text
    assert ">2 and 2<" in Path("sizes.svg").read_text()


def test_registered_export_format_is_written(monkeypatch):
    def write(run, request, file):
        yield from run.compute_steps()
        file.write(b"%g" % run[-1].sse)

    monkeypatch.setitem(EXPORT_FORMATS, ".sse", ExportFormat(lambda: write))
    get_cli_output("export rectangle -o run.sse")
    assert Path("run.sse").read_text() == "9"
