"""Array type aliases and helpers shared by all packages."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Labels = NDArray[np.uint8]


def make_read_only[Array: NDArray[Any]](array: Array) -> Array:
    """Mark `array` read-only in place and return it, so that it can be shared without copying."""
    array.flags.writeable = False
    return array


def iter_row_blocks(
    row_count: int, row_width: int, values_per_block: int = 65_536, min_rows: int = 256
) -> Iterator[slice]:
    """Return slices that split `row_count` rows into blocks that fit in the CPU cache.

    A block holds about `values_per_block` values at `row_width` values per row, and spans at least
    `min_rows` rows.
    """
    block_size = max(values_per_block // row_width, min_rows)
    return (slice(start, start + block_size) for start in range(0, row_count, block_size))
