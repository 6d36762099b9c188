"""Tests that exported files contain only clustered or explicitly selected columns."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from asciikmeans import load
from asciikmeans.exporters.formats import EXPORT_FORMATS, OUTPUT_OPTIONS
from asciikmeans.runs.settings import format_flag
from asciikmeans.tui.autosave import autosave_on_exit
from tests.support.drivers import PlayerDriver, get_cli_output, run_cli

TEXT_SUFFIXES = [".json", ".html", ".cast", ".svg", ".txt", ".md", ".py", ".pdf"]


@pytest.fixture(autouse=True)
def patients_csv():
    """Write patients.csv, whose email column contains the marker "secret"."""
    rows = (
        f"secret{n}@example.org,{20 + n * 7 % 50},{18.5 + n * n % 13},{n % 5 * 1.5},{77 + n % 2}"
        for n in range(12)
    )
    Path("patients.csv").write_text("\n".join(["email,age,bmi,dose,class", *rows]))


def read_text(path):
    """Return the text of the PDF or UTF-8 file at `path`."""
    if Path(path).suffix == ".pdf":
        return "".join(page.extract_text() for page in PdfReader(path).pages)
    return Path(path).read_text(encoding="utf-8")


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
def test_export_has_no_inferred_names(suffix):
    get_cli_output(f"export patients.csv --columns age,bmi -k 2 --seed 1 -o shared{suffix}")
    assert "secret" not in read_text(f"shared{suffix}")


@pytest.mark.parametrize("suffix", [".json", ".html", ".cast", ".md"])
def test_export_has_chosen_names(suffix):
    get_cli_output(
        f"export patients.csv --columns age,bmi -k 2 --seed 1 --names email -o shared{suffix}"
    )
    assert "secret" in read_text(f"shared{suffix}")


def test_saved_run_has_classes_only_if_chosen():
    get_cli_output("export patients.csv -o inferred.json")
    get_cli_output("export patients.csv --truth class -o chosen.json")
    assert load("inferred.json").dataset.classes is None
    assert load("chosen.json").dataset.classes.names == ("77", "78")


def test_terminal_shows_inferred_names_and_their_column():
    result = run_cli("print patients.csv --last")
    assert "secret" in result.stdout
    assert "Rows are named by email" in result.stderr
    assert "secret" not in get_cli_output("print patients.csv --last --names none")


def test_numeric_name_column_is_not_clustered():
    assert json.loads(get_cli_output("print patients.csv --names age --json"))["columns"] == [
        "bmi",
        "dose",
    ]


@pytest.mark.parametrize("keys", ["", "D", "B", "S", "N", "T", "T tab", "P z", "k", "R"])
def test_player_writes_no_inferred_names_from_any_view(keys):
    driver = (
        PlayerDriver("patients.csv", k=2)
        .press_keys("down A")
        .submit_text("90,30,2")
        .press_keys("u down e tab x")
    )
    driver.press_keys(f"escape end {keys} w").submit_text("shared.html")
    driver.press_keys("a").submit_text("A caption").press_keys("W").submit_text("talk")
    written = [path for path in Path().glob("*.*") if path.name != "patients.csv"]
    assert len(written) >= 3
    assert [path.name for path in written if "secret" in read_text(path)] == []
    assert "A caption" in get_cli_output("lesson talk.toml")


def test_swap_explanation_has_no_inferred_name():
    points = np.random.default_rng(0).random((60, 2))
    rows = (f"secret{n},{x},{y}" for n, (x, y) in enumerate(points))
    Path("d.csv").write_text("\n".join(["email,a,b", *rows]))
    get_cli_output("export d.csv -k 9 --restarts 1 --rescue --seed 1 -o run.json")
    assert "random swap, onto line" in read_text("run.json")


def test_csv_autosave_and_saved_run_keep_names():
    get_cli_output("export patients.csv -o clusters.csv")
    autosave_on_exit(PlayerDriver("patients.csv").press_keys("a").submit_text("note").player)
    (autosave,) = Path("share").rglob("*.json")
    get_cli_output(f"export {autosave.as_posix()} -o again.json")
    for path in ("clusters.csv", autosave, "again.json"):
        assert "secret3@example.org" in read_text(path)


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_handout_has_no_inferred_names_and_notes_only_on_request(suffix):
    scene = 'title = "t"\ndata = "patients.csv"\nview = "a-and-b"\nnotes = "Whisper this"'
    Path("l.toml").write_text(f'version = 2\n[[scene]]\n{scene}\ncaptions.last = "See {{point}}"')
    get_cli_output(f"lesson l.toml -o students{suffix}")
    get_cli_output(f"lesson l.toml --notes -o mine{suffix}")
    assert "See line 2" in read_text(f"students{suffix}")
    assert "secret" not in read_text(f"students{suffix}")
    assert "Whisper" not in read_text(f"students{suffix}")
    assert "Whisper this" in read_text(f"mine{suffix}")


OPTION_VALUES = {"frame": "90x30", "theme": "light", "overlays": "all", "axes": "2,1", "step": "1"}


@pytest.mark.parametrize("suffix", EXPORT_FORMATS)
def test_each_output_option_changes_file_or_is_rejected(suffix):
    line = "export eight-points --seed 1 --max-iter 9 --force -o"
    get_cli_output(f"{line} default{suffix}")
    is_plot = EXPORT_FORMATS[suffix].styles[:1] == ("plot",)
    values = {"style": "ascii" if is_plot else "plot", "theme": "dark" if is_plot else "light"}
    for name in set(OUTPUT_OPTIONS) - {"notes"}:
        value = (OPTION_VALUES | values).get(name, "")
        result = run_cli(f"{line} changed{suffix} {format_flag(name)} {value}")
        if result.exit_code:
            assert re.search(
                f"{format_flag(name)}( plot)? does not apply to {suffix}", result.stderr
            )
        else:
            assert Path(f"changed{suffix}").read_bytes() != Path(f"default{suffix}").read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "export eight-points --no-solution -o exam.pdf",
        "export exercise --copies 2 --theme light -o exam.pdf",
        "export exercise --copies 2 --bare -o exam.pdf",
        "lesson intro --notes -o exam.gif",
        "lesson intro --loop -o exam.pdf",
        "lesson intro --notes",
    ],
)
def test_inapplicable_option_is_rejected(line):
    assert run_cli(line).exit_code == 2
    assert not list(Path().glob("exam*"))
