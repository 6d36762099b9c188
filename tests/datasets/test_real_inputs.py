"""Tests for tables and images whose layout is ambiguous."""

import bz2
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from asciikmeans import InputError, limits
from asciikmeans.datasets.images import is_image
from asciikmeans.datasets.kinds import TABLE
from tests.datasets.readers.helpers import read_inline_table, read_test_dataset
from tests.support.drivers import INPUTS_DIRECTORY, compute_run, get_cli_output, run_cli


def get_json_summary(name, options=""):
    """Return the parsed output of `print --json` for the sample input `name`."""
    return json.loads(
        get_cli_output(f"print '{(INPUTS_DIRECTORY / name).as_posix()}' {options} --json")
    )


def test_data_row_named_total_is_kept():
    assert get_json_summary("total-plan.csv")["points"] == 5


@pytest.mark.parametrize(
    ("last_row", "row_count"),
    [
        ("Total,60,7000,3", 4),
        ("Total,60,300,4", 4),
        ("Total,60,900,4.83", 3),
        ("Total,60,900,", 3),
        ("Total,60,900,2.5", 3),
    ],
)
def test_totals_row_must_agree_in_nearly_all_columns(last_row, row_count):
    assert (
        len(read_inline_table(f"plan,a,b,c/p,10,100,2/q,20,500,9/r,30,300,3/{last_row}"))
        == row_count
    )


def test_totals_row_may_continue_row_counter():
    assert len(read_inline_table(",n,a,b/0,p,10,7/1,q,20,9/2,r,35,3/3,s,1,1/4,Total,66,20")) == 4


def test_unnamed_class_column_is_not_clustered():
    assert get_json_summary("label-embedding.csv", "-k 2")["sse"] == pytest.approx(0.1933, abs=1e-4)


@pytest.mark.parametrize(
    ("row", "column_count"),
    [
        ("{x},{y},{c}", 2),
        ("{c},{x},{y}", 2),
        ("{x},{c},{y}", 3),
        ("{c},{x}", 2),
        ("{i},{i},{c}", 3),
    ],
)
def test_unnamed_class_column_must_adjoin_fractional_features(row, column_count):
    rows = (row.format(x=n * 0.37, y=n * n % 7 + 0.5, c=n % 3, i=n * n) for n in range(12))
    assert len(read_test_dataset("\n".join(rows)).columns) == column_count


@pytest.mark.parametrize(("header", "first"), [("1", 1), ("1", 2), ("0", 1)])
def test_counter_column_with_numeric_header_is_excluded(header, first):
    rows = (f"{first + n},{n * 7 % 5 + 0.5},{n * n % 11},{n % 3 + 1}" for n in range(9))
    assert read_test_dataset("\n".join([f"{header},area,length,Varieties", *rows])).columns == (
        "area",
        "length",
    )


@pytest.mark.parametrize("has_header", [True, False])
def test_weekly_series_is_not_detected_as_image(has_header):
    lines = (INPUTS_DIRECTORY / "weekly-sales.csv").read_text().splitlines()
    Path("d.csv").write_text("\n".join([",".join(f"c{n}" for n in range(50)), *lines[1:]]))
    dataset = compute_run(
        str(INPUTS_DIRECTORY / "weekly-sales.csv") if has_header else "d.csv"
    ).dataset
    assert (len(dataset.columns), dataset.kind) == (50, TABLE)


def test_cp1252_symbols_before_separator_are_decoded():
    assert read_test_dataset("area m²,temp °C\n1,2\n3,4\n".encode("cp1252")).columns == (
        "area m²",
        "temp °C",
    )


def test_declared_no_data_is_not_clustered():
    result = get_json_summary("nodata-9999.tiff", "-k 2")
    assert (result["points"], sorted(red for red, *_ in result["centroids"])) == (12, [150, 220])


@pytest.mark.parametrize("missing", [np.nan, -np.inf, -9999, np.finfo(np.float32).min])
def test_undeclared_no_data_is_not_clustered(missing):
    Image.fromarray(np.float32([[missing, 150, 220]])).save("p.tif")
    assert compute_run("p.tif", k=1).points[:, 0].tolist() == [150, 220]


@pytest.mark.parametrize(
    "greys",
    [
        np.uint16([100, 101, 200, 4000]),
        np.uint16([30000, 30001, 30100, 30200]),
        np.float32([0.001, 0.0011, 0.002, 0.004]),
        np.float32([300, 300.1, 305, 310]),
        np.float32([-40, -39, 0, 25]),
    ],
)
def test_high_bit_depth_grayscale_stays_distinct_and_spans_range(greys):
    Image.fromarray(greys[None]).save("p.tif")
    intensities = compute_run("p.tif", k=1).points[:, 0]
    assert (np.diff(intensities) > 0).all()
    assert 0 <= intensities[0] < 10 < 240 < intensities[-1] <= 255


@pytest.mark.parametrize("name", ["format-plain.pgm", "image-rgb.mat", "deep-12bit.tiff"])
def test_sample_file_opens_as_image(name):
    assert compute_run(str(INPUTS_DIRECTORY / name), k=2).dataset.kind.point_noun == "pixel"


@pytest.mark.parametrize("name", ["p.avif", "p.ppm", "p.npy"])
def test_other_formats_open_as_images(name):
    pixels = np.full((6, 8, 3), (200, 40, 90), np.uint8)
    np.save(name, pixels / 255) if name == "p.npy" else Image.fromarray(pixels).save(name)
    run = compute_run(name, k=1)
    assert run.dataset.kind.size == (8, 6)
    assert run.centroids[0] == pytest.approx([200, 40, 90], abs=3)


@pytest.mark.parametrize("text", ["P1 2 10\nP2 2 5\n", "P2\n3\n4\n5\n6\n", "P5 1 2\nP6 3 4 é\n"])
def test_table_resembling_netpbm_signature_is_not_detected_as_image(text):
    assert not is_image(text.encode())


def read_frames(path):
    """Return each frame of the image at `path` as nested lists of RGBA values."""
    with Image.open(path) as image:
        return [
            np.asarray(frame.convert("RGBA")).tolist() for frame in ImageSequence.Iterator(image)
        ]


@pytest.mark.parametrize(
    ("name", "k", "suffix"),
    [("alpha-shadow.png", 2, "png"), ("animated.gif", 4, "gif"), ("animated.gif", 4, "png")],
)
def test_quantize_keeps_alpha_and_frames(name, k, suffix):
    shutil.copy(INPUTS_DIRECTORY / name, name)
    assert "SSE 0;" in get_cli_output(f"quantize {name} -k {k} -o out.{suffix}")
    assert read_frames(f"out.{suffix}") == read_frames(name)


@pytest.mark.parametrize("suffix", ["gif", "png"])
def test_quantize_keeps_timing_and_moving_transparency(suffix):
    frames = np.zeros((3, 4, 4, 4), np.uint8)
    for index, frame in enumerate(frames):
        frame[index] = 250, 9, 100 * index, 255
    first, *others = map(Image.fromarray, frames)
    first.save("in.png", save_all=True, append_images=others, duration=[50, 200, 70], loop=2)
    get_cli_output(f"quantize in.png -k 3 -o out.{suffix}")
    assert (np.array(read_frames(f"out.{suffix}"))[..., 3] == frames[..., 3]).all()
    with Image.open(f"out.{suffix}") as image:
        assert image.info["loop"] == 2
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(image)] == [50, 200, 70]


def test_quantize_rejects_partial_alpha_in_gif():
    shutil.copy(INPUTS_DIRECTORY / "alpha-shadow.png", "p.png")
    assert "partly transparent" in run_cli("quantize p.png -k 2 -o out.gif").stderr
    assert not Path("out.gif").exists()


def test_parquet_is_read():
    result = get_json_summary("format-table.parquet", "-k 2")
    assert (result["columns"], result["sse"]) == (["x", "y"], 2)


def test_parquet_with_text_and_missing_values(monkeypatch):
    columns = {
        "who": Array(["a", "b", "c"], DataType.string()),
        "x": Array([1.5, None, 7.0], DataType.float64()),
        "y": Array([3, 4, 9], DataType.int64()),
    }
    write_parquet(Table.from_pydict(columns), "d.parquet")
    dataset = read_test_dataset(Path("d.parquet").read_bytes())
    assert (dataset.points.tolist(), list(dataset.row_names)) == ([[1.5, 3], [7, 9]], ["a", "c"])
    monkeypatch.setattr(limits, "MAX_POINTS", 2)
    with pytest.raises(InputError, match=r"exceeds? the limit"):
        read_test_dataset(Path("d.parquet").read_bytes())


@given(st.integers(4, 2100), st.binary(min_size=1, max_size=4))
def test_corrupted_parquet_is_parsed_or_raises_input_error(offset, damage):
    content = (INPUTS_DIRECTORY / "format-table.parquet").read_bytes()
    try:
        assert (
            len(read_test_dataset(content[:offset] + damage + content[offset + len(damage) :])) <= 4
        )
    except InputError as error:
        assert str(error).startswith("data ")


@pytest.mark.parametrize(
    ("name", "content"), [("d.bin", b"RDX3\nX\n\0\0\0\3"), ("d.RData", bz2.compress(b"RDX3\n"))]
)
def test_rdata_error_names_format(name, content):
    Path(name).write_bytes(content)
    assert "RData" in run_cli(f"print {name}").stderr


@pytest.mark.parametrize("digit", range(10))
def test_images_of_one_digit_are_recognized(digit):
    digits = compute_run("digits", max_iter=1).dataset
    np.save("d.npy", digits.points[digits.classes.indices == digit])
    assert compute_run("d.npy", k=1).dataset.kind.size == (8, 8)
