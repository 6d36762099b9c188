"""Tests for reading image files and for the `quantize` command."""

import json
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.cluster import KMeans

from asciikmeans import InputError
from asciikmeans.datasets.builtin.catalog import PHOTO_FILE
from asciikmeans.datasets.images import MAX_SAMPLED_PIXELS, read_image
from tests.support.drivers import compute_run, create_symlink, get_cli_output, run_cli

PHOTO = Image.open(PHOTO_FILE).resize((48, 32))
GREY = np.asarray(PHOTO.convert("L"))


def load_pixels(path):
    """Return the (n, 3) RGB points that are clustered for the image at `path`."""
    return compute_run(path, k=1, restarts=1).points


def to_rgb_array(image):
    """Return the pixels of `image` as an (n, 3) float array."""
    return np.asarray(image.convert("RGB"), float).reshape(-1, 3)


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        *(("png", mode) for mode in ("RGB", "RGBA", "L", "LA", "P", "1")),
        *(("jpg", mode) for mode in ("RGB", "L", "CMYK")),
        *(("tif", mode) for mode in ("RGB", "CMYK")),
        ("gif", "P"),
        ("webp", "RGB"),
        ("bmp", "RGB"),
    ],
)
def test_each_format_and_mode_decodes_to_rgb(suffix, mode):
    PHOTO.convert(mode).save(
        f"p.{suffix}", quality=98, **({"subsampling": 0} if suffix == "jpg" else {"lossless": True})
    )
    assert np.abs(load_pixels(f"p.{suffix}") - to_rgb_array(PHOTO.convert(mode))).mean() < 2


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("p.png", GREY.astype(np.uint16) * 257),
        ("p.tif", GREY.astype(np.uint16) * 257),
        ("p.tif", GREY / np.float32(255)),
    ],
)
def test_high_bit_depth_grayscale_is_scaled_not_clipped(name, values):
    Image.fromarray(values).save(name)
    assert np.array_equal(load_pixels(name)[:, 1], GREY.ravel())


def test_exif_orientation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    PHOTO.save("p.png", exif=exif)
    assert np.array_equal(load_pixels("p.png"), to_rgb_array(PHOTO.rotate(-90, expand=True)))
    get_cli_output("quantize p.png -k 4 -o q.png")
    assert Image.open("q.png").size == (32, 48)
    assert 0x0112 not in Image.open("q.png").getexif()


def test_large_image_is_sampled_with_notice():
    PHOTO.resize((900, 600), Image.Resampling.NEAREST).save("p.png")
    result = run_cli("print p.png -k 2 --restarts 1 --json")
    assert 0.98 * MAX_SAMPLED_PIXELS < json.loads(result.stdout)["points"] <= MAX_SAMPLED_PIXELS
    assert "sample" in result.stderr
    assert set(map(tuple, load_pixels("p.png"))) <= set(map(tuple, to_rgb_array(PHOTO)))


@pytest.mark.parametrize("side", [10_001, 60_000])
@pytest.mark.parametrize("command", ["print p.png", "quantize p.png -o q.png"])
def test_image_over_100_megapixels_is_rejected_from_header(side, command):
    PHOTO.save("p.png")
    content = Path("p.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    Path("p.png").write_bytes(
        content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    )
    assert "100 megapixels" in run_cli(command).stderr


@pytest.mark.parametrize("command", ["print {} -k 5", "quantize {} -k 5 -o q.png"])
def test_invalid_image_reports_one_line_error(command):
    PHOTO.save("cut.jpg")
    Path("cut.jpg").write_bytes(Path("cut.jpg").read_bytes()[:900])
    PHOTO.quantize(3).save("few.png")
    Image.new("RGBA", (9, 9)).save("clear.png")
    for name, expected_message in (
        ("cut.jpg", "truncated"),
        ("few.png", "only 3 colours"),
        ("clear.png", "transparent"),
    ):
        result = run_cli(command.format(name))
        assert result.exit_code == 1
        assert expected_message in result.stderr
        assert result.stderr.count("\n") == 1


def test_csv_starting_with_bm_is_not_detected_as_bitmap():
    Path("d.csv").write_text("BMI,age\n21.5,30\n25.1,41\n")
    assert load_pixels("d.csv").shape == (2, 2)


@pytest.mark.parametrize("command", ["quantize p.png -k 2 -o", "export p.png -o"])
def test_input_file_is_never_overwritten(command):
    PHOTO.save("p.png")
    create_symlink("link.png", "p.png")
    before = Path("p.png").read_bytes()
    assert all(
        run_cli(f"{command} {name} --force").exit_code == 1 for name in ("p.png", "link.png")
    )
    assert Path("p.png").read_bytes() == before


@pytest.mark.parametrize("k", [2, 16])
def test_quantize_matches_sklearn_sse_and_reports_actual_sse(k):
    image = Image.open(PHOTO_FILE).resize((400, 400))
    image.save("p.png")
    report, result = get_cli_output(f"quantize p.png -k {k} --seed 1 -o q.png"), Image.open("q.png")
    sse = np.square(to_rgb_array(result) - to_rgb_array(image)).sum()
    assert result.mode == "P"
    assert result.size == image.size
    assert len(result.getcolors()) == k
    assert f"SSE {sse:.0f};" in report
    assert re.findall(r"([\d,]+) bytes", report) == [
        f"{Path(n).stat().st_size:,}" for n in ("p.png", "q.png")
    ]
    assert sse < 1.01 * KMeans(k, n_init=3, random_state=0).fit(to_rgb_array(image)).inertia_
    assert sse < np.square(to_rgb_array(image.quantize(k)) - to_rgb_array(image)).sum()


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_transparent_pixels_are_preserved_and_not_clustered(suffix):
    values = np.zeros((20, 30, 4), np.uint8)
    values[:, :10], values[:, 10:20], values[:, 20:] = (
        (9, 99, 9, 255),
        (200, 0, 0, 255),
        (255, 255, 255, 0),
    )
    Image.fromarray(values).save("p.png")
    assert "SSE 0;" in get_cli_output(f"quantize p.png -k 2 -o q.{suffix}")
    result = np.asarray(Image.open(f"q.{suffix}").convert("RGBA"))
    assert np.array_equal(result[:, :20], values[:, :20])
    assert not result[:, 20:, 3].any()


def test_quantize_preserves_rare_colors():
    values = np.zeros((700, 700, 3), np.uint8)
    values[0, :3] = (255, 0, 0), (0, 255, 0), (0, 0, 255)
    Image.fromarray(values).save("p.png")
    assert "SSE 0;" in get_cli_output("quantize p.png -k 4 --seed 1 -o q.png")


@given(
    st.sampled_from(["PNG", "JPEG", "GIF", "BMP", "WEBP"]),
    st.integers(4, 400),
    st.binary(max_size=4),
)
def test_corrupted_image_is_parsed_or_raises_input_error(
    tmp_path_factory, image_format, offset, damage
):
    path = tmp_path_factory.getbasetemp() / "damaged"
    PHOTO.save(path, image_format)
    content = path.read_bytes()
    try:
        assert (
            read_image(
                content[:offset] + damage + content[offset + len(damage) :], "p"
            ).kind.point_noun
            == "pixel"
        )
    except InputError as error:
        assert str(error).startswith("p is ")


@pytest.mark.parametrize("style", ["plot", "ascii"])
def test_html_export_deduplicates_images(style):
    get_cli_output(f"export photo --seed 1 --max-iter 3 --style {style} -o page.html")
    images = re.findall(r"base64,([\w+/=]+)", Path("page.html").read_text())
    assert len(set(images)) == len(images) >= 6  # The original image and most labelled steps.
