"""This module generates random and blank grid datasets."""

import numpy as np

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.rng import Rng
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_VALUES, check_table_size

DEFAULT_GRID_SIZE, DEFAULT_GRID_DENSITY = (20, 10), 0.2


def generate_random_grid(
    size: tuple[int, int], density: float, min_points: int, seed: int
) -> Dataset:
    """Fill each cell with probability `density`, then add points to reach `min_points`."""
    cell_count = validate_cell_count(size)
    check_table_size(round(cell_count * density), 2)
    draws = Rng(seed, "grid").draw_uniform(cell_count)
    cell_indices = np.flatnonzero(draws < density)
    if len(cell_indices) < min_points:
        # Take the lowest draws, so that a larger k keeps the points of a smaller one.
        last_rank = min(min_points, cell_count) - 1
        cell_indices = np.flatnonzero(draws <= np.partition(draws, last_rank)[last_rank])
    rows, columns = np.divmod(cell_indices, size[0])
    points = np.array([columns, size[1] - 1 - rows], np.float64).T
    return Dataset("grid", points, ("x", "y"), grid_size=size, seed=seed, k=4, init="points")


def create_blank_grid(size: tuple[int, int]) -> Dataset:
    validate_cell_count(size)
    return Dataset("blank", np.empty((0, 2)), ("x", "y"), grid_size=size, k=3, init="points")


def validate_cell_count(size: tuple[int, int]) -> int:
    width, height = size
    if width * height > MAX_VALUES:
        raise InputError(
            f"A {width}x{height} grid exceeds the limit of {MAX_VALUES:,} values, one per cell. "
            "Use a smaller --size."
        )
    return width * height
