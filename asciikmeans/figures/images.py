"""Panels for image data: photographs, and grids of small grayscale images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asciikmeans.arrays import Floats, Integers, Labels, Mask
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.kinds import ImageKind, ImageRowsKind
from asciikmeans.figures.panel import Panel, Placeholder


def to_rgba(colors: Floats, is_opaque: Mask | bool = True) -> NDArray[np.uint8]:
    """Return RGB `colors`, shape (height, width, 3), as bytes with an alpha channel."""
    alpha = np.broadcast_to(np.multiply(is_opaque, 255), colors.shape[:2])
    return np.asarray(np.rint(np.dstack([colors, alpha]).clip(0, 255)), np.uint8)


@dataclass(frozen=True, eq=False)
class Photo(Panel):
    """A photograph. If it has `labels`, each pixel has its centroid's color from `palette`."""

    dataset: Dataset
    labels: Labels | None = None
    palette: Floats | None = None  # shape (k, 3)
    display_numbers: Integers | None = None  # the number to show for each cluster
    shows_digits: bool = False
    marked_row: int | None = None
    legend: Sequence[str] = ()  # the label of each color in `palette`
    detailed_pixels: NDArray[np.uint8] | None = None  # RGBA, for renderers finer than the dataset

    def compute_pixels(self) -> NDArray[np.uint8]:
        """Return the RGBA image, shape (height, width, 4)."""
        assert isinstance(self.dataset.kind, ImageKind)
        rows = self.dataset.kind.get_row_indices()
        if self.labels is None or self.palette is None:
            return to_rgba(self.dataset.points[rows], rows >= 0)
        return to_rgba(self.palette[self.labels[rows]], rows >= 0)

    @property
    def centroid_colors(self) -> Floats | None:
        return self.palette


@dataclass(frozen=True, eq=False)
class PhotoComparison(Panel):
    """A photograph beside its quantization to at most `k` colors."""

    ORIGINAL_TITLES: ClassVar = "original: 24 bits per pixel", "24 bits per pixel"
    NO_CLUSTERS_TEXT: ClassVar = "no clusters yet"

    quantized: Photo
    k: int
    quantized_titles: Sequence[str]  # alternatives, from longest to shortest
    sizes: Integers | None  # pixels per color

    def split_into_parts(self) -> tuple[Panel, ...]:
        photo = self.quantized
        original = Photo(photo.dataset, marked_row=photo.marked_row, title=self.ORIGINAL_TITLES[0])
        if photo.palette is None:
            return original, Placeholder(self.NO_CLUSTERS_TEXT)
        title = self.NO_CLUSTERS_TEXT if photo.labels is None else self.quantized_titles[1]
        return original, replace(photo, title=title)

    @property
    def centroid_colors(self) -> Floats | None:
        return self.quantized.palette


class Tile(NamedTuple):
    """An image's values in original units, and its labels from longest to shortest."""

    values: Floats
    label_variants: Sequence[str]
    cluster: int | None = None  # the cluster that a click opens


@dataclass(frozen=True, eq=False)
class TileGrid(Panel):
    """Labeled images in `slot_count` slots, so that none moves as more are added."""

    dataset: Dataset
    tiles: Sequence[Tile]
    slot_count: int

    @property
    def image_size(self) -> tuple[int, int]:
        assert isinstance(self.dataset.kind, ImageRowsKind)
        return self.dataset.kind.size

    def compute_gray_colors(self, tile: Tile) -> Floats:
        """Return `tile` as RGB colors, shape (height, width, 3), on the dataset's gray scale."""
        (width, height), (low, high) = self.image_size, _estimate_value_range(self.dataset)
        gray = (tile.values - low) / (high - low or 1) * 255
        return np.repeat(gray.reshape(height, width, 1), 3, axis=2)


@dataclass(frozen=True, eq=False)
class TileRows(Panel):
    """Rows of labeled images. Each row is truncated to the number of tiles that fit."""

    rows: Sequence[TileGrid]


@lru_cache(maxsize=2)
def _estimate_value_range(dataset: Dataset) -> tuple[float, float]:
    sample = dataset.original.points[:: len(dataset) // 2000 + 1]
    return float(sample.min()), float(sample.max())
