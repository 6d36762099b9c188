"""This module lists the built-in datasets and loads the bundled ones by name."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from asciikmeans.datasets.builtin.shapes import SHAPES
from asciikmeans.datasets.dataset import ClassLabels, Dataset, generate_column_names
from asciikmeans.datasets.kinds import ImageRowsKind
lazy from asciikmeans.datasets.images import read_image
lazy from asciikmeans.datasets.readers.dispatch import read_dataset
lazy from asciikmeans.datasets.readers.table import ReadOptions

_DATA_DIRECTORY = Path(__file__).parent / "files"

PHOTO_FILE = _DATA_DIRECTORY / "photo.png"
MEASURED_DATASETS = {
    "iris": "150 flowers, 4 measurements: two of the three species touch (Fisher).",
    "penguins": "342 penguins, where grams dominate millimetres (Gorman, Palmer LTER).",
}


def get_dataset_descriptions() -> dict[str, str]:
    """Return a one-line description of each built-in dataset, keyed by name."""
    return {
        "grid": "A new random grid each time (--size, --density).",
        **{name: fields["about"] for name, fields in load_example_definitions().items()},
        **{name: shape.description for name, shape in SHAPES.items()},
        **MEASURED_DATASETS,
        **{name: description for name, (description, _) in MEDIA_DATASETS.items()},
        "exercise": "A fresh problem to work by hand for each --seed.",
        "blank": "An empty canvas: draw your own points.",
    }


@cache
def load_example_definitions() -> dict[str, Any]:
    return tomllib.loads((_DATA_DIRECTORY / "examples.toml").read_text(encoding="utf-8"))


def load_example(name: str) -> Dataset:
    fields = load_example_definitions()[name]
    points = np.array(fields["points"], float)
    initial_centroids, initial_labels = fields.get("start"), fields.get("start_labels")
    return Dataset(
        name,
        points,
        generate_column_names(points.shape[1]),
        row_names=generate_point_names(len(points)),
        grid_size=(fields["grid"][0], fields["grid"][1]) if "grid" in fields else None,
        k=len(initial_centroids) if initial_centroids else max(initial_labels) + 1,
        initial_centroids=np.array(initial_centroids, float) if initial_centroids else None,
        initial_labels=tuple(initial_labels) if initial_labels else None,
        empty_cluster_policy=fields.get("empty", "relocate"),
    )


def generate_point_names(point_count: int) -> list[str] | None:
    """Return the names A, B, C and so on, or None if `point_count` exceeds 26."""
    return list(ascii_uppercase[:point_count]) if point_count <= len(ascii_uppercase) else None


def load_measured_dataset(
    name: str, columns: tuple[str, ...] | None, truth_column: str | None, name_column: str | None
) -> Dataset:

    options = ReadOptions(
        columns=columns, truth=truth_column or "species", names=name_column, encoding="ascii"
    )
    return replace(read_dataset((_DATA_DIRECTORY / f"{name}.csv").read_bytes(), name, options), k=3)


def _load_photo() -> Dataset:

    return replace(read_image(PHOTO_FILE.read_bytes(), "photo"), k=6, notes=())


def _load_digits() -> Dataset:
    table = np.loadtxt(_DATA_DIRECTORY / "digits.csv.gz", delimiter=",")
    columns = tuple(f"pixel {x},{y}" for y in range(8) for x in range(8))
    classes = ClassLabels(table[:, -1].astype(np.intp), tuple("0123456789"))
    return Dataset(
        "digits",
        table[:, :-1],
        columns,
        classes=classes,
        kind=ImageRowsKind((8, 8)),
        k=10,
        init="points",
    )


def _load_sentences() -> Dataset:
    options = ReadOptions(text="sentence", truth="topic", encoding="ascii")
    content = (_DATA_DIRECTORY / "sentences.csv").read_bytes()
    # On sparse vectors, a single initialization nearly always stops at a poor local optimum.
    return replace(
        read_dataset(content, "sentences", options), k=4, notes=(), defaults_to_best=True
    )


MEDIA_DATASETS = {
    "sentences": (
        "48 sentences on four topics (model-written and model-labelled).",
        _load_sentences,
    ),
    "photo": ("A photograph's pixels, clustered by colour (NASA).", _load_photo),
    "digits": (
        "1,797 handwritten digits: each centroid is an image (Alpaydin, Kaynak).",
        _load_digits,
    ),
}
