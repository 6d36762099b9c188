"""Dataset kinds specify whether points are table rows, pixels or small images."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from asciikmeans.arrays import Integers, Mask
from asciikmeans.errors import InputError
from asciikmeans.text import format_count


class DatasetKind:
    """The base kind treats points as table rows. Subclasses override what differs."""

    point_noun: ClassVar[str] = "point"
    is_pictorial: ClassVar[bool] = False  # drawn as images instead of a scatter plot
    has_readable_coordinates: ClassVar[bool] = True  # whether explanations quote coordinates

    is_text: ClassVar[bool] = False  # columns are terms, and a vector is shown as its top terms
    default_metric: ClassVar[str] = "euclidean"

    def get_row_label(self, row: int) -> str | None:
        """Return a label for the point at index `row`, if there is a better one than its number."""
        return None

    def get_subset_kind(self) -> DatasetKind:
        """Return the kind of a sample of the points, or of the points after an edit."""
        return self

    def check_cluster_count(self, name: str, distinct_count: int, k: int) -> None:
        """Raise a kind-specific error if `k` > `distinct_count`. The default does nothing."""


TABLE = DatasetKind()


@dataclass(frozen=True, eq=False)
class ImageKind(DatasetKind):
    """The points are one image's pixels, in row-major order. Sizes are (width, height)."""

    size: tuple[int, int]
    full_size: tuple[int, int]  # larger than `size`, if the points are a sample
    is_opaque: Mask | None = None  # per-pixel mask, or None if no pixel is excluded

    point_noun = "pixel"
    is_pictorial = True

    def get_row_indices(self) -> Integers:
        """Return each pixel's row among the points, or -1, with shape (height, width)."""
        width, height = self.size
        if self.is_opaque is None:
            return np.arange(width * height).reshape(height, width)
        return np.where(self.is_opaque, np.cumsum(self.is_opaque) - 1, -1).reshape(height, width)

    def get_row_label(self, row: int) -> str:
        ((y, x),) = np.argwhere(self.get_row_indices() == row).tolist()
        scale = self.full_size[0] / self.size[0]
        return f"pixel {int((x + 0.5) * scale)},{int((y + 0.5) * scale)}"

    def get_subset_kind(self) -> DatasetKind:
        return TABLE

    def check_cluster_count(self, name: str, distinct_count: int, k: int) -> None:
        check_color_count(name, distinct_count, k)


@dataclass(frozen=True)
class ImageRowsKind(DatasetKind):
    """Each row is a grayscale image of `size`, (width, height) in pixels."""

    size: tuple[int, int]

    point_noun = "image"
    is_pictorial = True
    has_readable_coordinates = False


class TextKind(DatasetKind):
    """Each row is the TF-IDF vector of a document."""

    point_noun = "document"
    is_text = True
    default_metric = "cosine"


TEXT_KIND = TextKind()


def check_color_count(name: str, color_count: int, k: int) -> None:
    """Raise `InputError` if `k` exceeds `color_count`, the number of distinct colors."""
    if color_count < k:
        raise InputError(
            f"{name} has only {format_count(color_count, 'colour')} to cluster, fewer than k={k}. "
            f"Set k to {color_count} or less."
        )
