"""Tests of editable copies, zip files and included scenes."""

import gzip
import tomllib
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from asciikmeans import limits
from asciikmeans.lessons.outline import read_outline
from tests.support.drivers import get_cli_output, run_cli

POINTS = "x,y\n1,1\n1,2\n2,1\n8,8\n8,9\n9,8\n"
LESSON = """# A private comment
version = 3

[[scene]]
title = "Table"
part = "One"
data = "data/points.csv"
k = 2
captions.last = "The SSE is **{sse}**."
notes.last = "A private note"

[[scene]]
include = "parts/old.toml"
scenes = ["Old"]

[[scene]]
title = "Saved"
data = "run.json"
stops = [1]
versus = { data = "data/points.csv", k = 2 }

[[scene]]
title = "Picture"
image = "figure.png"
"""
OLD_LESSON = """version = 1
[[scene]]
title = "Old"
data = "points.csv"
k = 2
notes = "A private note"
[scene.captions]
0 = "Line\\nbreak **literal** with {points} points"
[[scene]]
title = "Unselected"
data = "missing.csv"
"""


def write_file(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def write_zip(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("week.zip", "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def format_scene(**fields):
    return "[[scene]]\n" + "".join(f"{name} = {value!r}\n" for name, value in fields.items())


def get_error(command_line):
    result = run_cli(command_line)
    assert result.exit_code
    assert len(result.stderr.splitlines()) <= 2
    return result.stderr


@pytest.fixture
def expected_output():
    """Write the lesson `source/week.toml` with all of its files, and return its printed stops."""
    write_file("source/week.toml", LESSON)
    write_file("source/data/points.csv", POINTS)
    write_file("source/parts/old.toml", OLD_LESSON)
    write_file("source/parts/points.csv", POINTS + "5,5\n")
    Image.new("RGB", (8, 8), "red").save("source/figure.png")
    get_cli_output("export classic -o source/run.json")
    return get_cli_output("lesson source/week.toml")


def test_included_scene_keeps_version_and_directory(expected_output):
    assert "Line break **literal** with 7 points" in expected_output


@pytest.mark.parametrize("name", ["copy.toml", "copy.zip"])
def test_copy_is_self_contained(expected_output, name):
    get_cli_output(f"lesson source/week.toml -o {name}")
    Path("source").rename("moved")
    assert get_cli_output(f"lesson {name}") == expected_output
    assert [scene.section for scene in read_outline(name).scenes] == ["One"] * 4
    assert read_outline(name).title == "week"
    get_cli_output(f"lesson {name} -o handout.html --style ascii")


@pytest.mark.parametrize("with_notes", [False, True])
def test_zip_has_notes_and_comments_only_on_request(expected_output, with_notes):
    result = run_cli("lesson source/week.toml -o week.zip" + " --notes" * with_notes)
    assert ("omitted" in result.stderr) != with_notes
    with zipfile.ZipFile("week.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert content.count(b"A private") == 3 * with_notes


def test_zip_converts_to_editable_copy(expected_output):
    get_cli_output("lesson source/week.toml --notes -o week.zip")
    get_cli_output("lesson week.zip -o copy.toml")
    assert get_cli_output("lesson copy.toml") == expected_output
    assert Path("copy.toml").read_text().count("A private") == 2


@pytest.mark.parametrize("name", ["intro", "course"])
@pytest.mark.parametrize("output", ["copy.toml", "copy.zip"])
def test_builtin_copy_has_same_scenes(name, output):
    get_cli_output(f"lesson {name} --notes -o {output}")
    original, copy = read_outline(name), read_outline(output)
    assert copy.title == original.title
    for copied, expected in zip(copy.scenes, original.scenes, strict=True):
        assert copied.fields | {"part": ""} == expected.fields | {"part": ""}
        assert (copied.section, copied.version) == (expected.section, expected.version)


def test_copy_needs_force_to_overwrite(expected_output):
    write_file("points.csv", "mine")
    assert "points.csv exists" in get_error("lesson source/week.toml -o copy.toml")
    assert sorted(path.name for path in Path().glob("*.*")) == ["points.csv"]
    get_cli_output("lesson source/week.toml -o copy.toml --force")
    get_cli_output("lesson source/week.toml -o second.toml")  # Identical files are reused.
    assert "copy.toml exists" in get_error("lesson source/week.toml -o copy.toml")
    assert "input file" in get_error("lesson copy.toml -o copy.toml --force")
    get_cli_output("lesson copy.toml -o week.zip")
    assert "input file" in get_error("lesson week.zip -o week.zip --force")


def test_copy_keeps_gzip_and_inline_scene_tables():
    Path("points.csv.gz").write_bytes(gzip.compress(POINTS.encode()))
    write_file("a.toml", 'scene = [{title = "A", data = "points.csv.gz", k = 2, stops = [0]}]')
    Path("out").mkdir()
    get_cli_output("lesson a.toml -o out/b.toml")
    assert Path("out/points.csv.gz").read_bytes() == Path("points.csv.gz").read_bytes()
    assert "version" not in tomllib.loads(Path("out/b.toml").read_text())
    assert get_cli_output("lesson out/b.toml") == get_cli_output("lesson a.toml")


def test_zip_from_file_manager_is_read_without_extraction():
    write_zip(
        {
            "Week 7/": "",
            "Week 7/talk.toml": format_scene(include="part.toml"),
            "Week 7/part.toml": format_scene(title="Part", data="caf\u00e9.csv", k=2),
            "Week 7/cafe\u0301.csv": POINTS,
            "__MACOSX/Week 7/._talk.toml": "\0",
        }
    )
    assert "6 points" in get_cli_output("lesson week.zip")
    assert [path.name for path in Path().iterdir()] == ["week.zip"]


def test_zip_with_several_lessons_needs_member_name():
    write_zip({name: format_scene(title="T", text=name) for name in ("a.toml", "b.toml")})
    assert "a.toml and b.toml" in get_error("lesson week.zip")
    assert "b.toml" in get_cli_output("lesson week.zip/b.toml")


@pytest.mark.parametrize("field", ["data", "image", "include"])
@pytest.mark.parametrize("name", ["../p.csv", "a/../../p.csv", "~/p.csv", "C:/p.csv", "{}/p.csv"])
def test_zipped_lesson_cannot_read_outside_archive(field, name):
    write_file("p.csv", POINTS)
    title = {} if field == "include" else {"title": "T"}
    write_zip({"a.toml": format_scene(**title, **{field: name.format(Path.cwd().as_posix())})})
    assert "is outside week.zip" in get_error("lesson week.zip")


@pytest.mark.parametrize("name", ["p.csv", "2024,grades.csv"])
def test_zipped_lesson_ignores_working_directory(name):
    write_file(name, POINTS)
    write_zip({"a.toml": format_scene(title="T", data=name, k=2)})
    assert f"There is no file {name} in week.zip" in get_error("lesson week.zip")


def test_invalid_archives_are_rejected(monkeypatch):
    members = {"a.toml": format_scene(title="T", data="p.csv"), "p.csv": POINTS * 1000}
    write_zip(members, zipfile.ZIP_BZIP2)
    assert "compression method" in get_error("lesson week.zip")
    write_zip(members)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    assert "exceeds the limit" in get_error("lesson week.zip")
    write_zip({"p.csv": POINTS})
    assert "no lesson" in get_error("lesson week.zip")
    write_file("week.zip", "text")
    assert "not a valid zip file" in get_error("lesson week.zip")


def test_builtin_scenes_are_included_in_listed_order():
    titles = [scene.title for scene in read_outline("intro").scenes][1::-1]
    write_file("a.toml", format_scene(include="intro", scenes=titles, part="Review"))
    scenes = read_outline("a.toml").scenes
    assert [(scene.title, scene.section) for scene in scenes] == [(t, "Review") for t in titles]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"include": "b.toml"}, "cycle (a.toml -> b.toml -> a.toml)"),
        ({"include": "intor"}, "intro"),
        ({"include": "intro", "scenes": ["Missing"]}, "no scene 'Missing'"),
        ({"include": "intro", "k": 3}, "only scenes and part"),
        ({"include": 3}, "include: Expected"),
    ],
)
def test_invalid_include_is_reported(fields, message):
    write_file("a.toml", format_scene(**fields))
    write_file("b.toml", format_scene(include="a.toml"))
    assert message in get_error("lesson a.toml")


@pytest.mark.parametrize(("depth", "copies", "message"), [(15, 9, "limit"), (30, 1, "nested")])
def test_runaway_includes_are_rejected(depth, copies, message):
    for level in range(depth):
        write_file(f"{level}.toml", format_scene(include=f"{level + 1}.toml") * copies)
    write_file(f"{depth}.toml", format_scene(title="T", text="Text"))
    assert message in get_error("lesson 0.toml")
