"""Projection of the data onto the two axes of a plot."""

import re
from functools import lru_cache

import numpy as np

from asciikmeans.arrays import Floats, iter_row_blocks
from asciikmeans.datasets.dataset import Dataset

MAX_INTEGER_GRID_SPAN = (78, 40)  # integer data within this span is drawn as a grid
_LATITUDE_PATTERN = re.compile(r"latitud|breitengrad|(?<![a-z])lat(?![a-z])", re.IGNORECASE)
_LONGITUDE_PATTERN = re.compile(
    r"longitud|l\w+ngengrad|(?<![a-z])(long?|lng)(?![a-z])", re.IGNORECASE
)


class ProjectionPlane:
    """The plane of two columns or the first two principal components, with the data's bounds."""

    def __init__(self, dataset: Dataset, axes: tuple[int, int] | None) -> None:
        points = dataset.coordinates
        self._dataset, self.dimension_count = dataset, len(dataset.columns)
        self.is_one_dimensional, self.is_projection = (
            self.dimension_count == 1,
            self.dimension_count > 2,
        )
        if axes is not None and max(axes) >= self.dimension_count:
            axes = None
        self.columns = axes or _get_default_axes(dataset.columns)

        if self.columns is None:
            self._origin = points.mean(axis=0)
            self._basis = _compute_principal_components(points, self._origin)
        else:
            self._origin = np.zeros(self.dimension_count)
            self._basis = (np.arange(self.dimension_count)[:, None] == self.columns).astype(
                np.float64
            )
            self._basis[:, 1] *= not self.is_one_dimensional
        self.projected_points = self.project_points(points)

        if dataset.grid_size:
            self.lower_bounds, self.upper_bounds = (
                np.zeros(2),
                np.array(dataset.grid_size)[list(self.columns or ())] - 1.0,
            )
        else:
            self.lower_bounds = np.array([values.min() for values in self.projected_points])
            self.upper_bounds = np.array([values.max() for values in self.projected_points])
        self.is_grid = bool(dataset.grid_size) or self._is_small_integer_grid()
        if dataset.scaling:
            self.is_grid = False
            if dataset.grid_size and self.columns:
                corners = dataset.to_coordinates(np.array([(1, 1), dataset.grid_size]) - 1.0)
                self.lower_bounds, self.upper_bounds = corners[:, self.columns]

    def project_points(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the x and y coordinates, each of shape (n,), of `points`, shape (n, d)."""
        if self.is_one_dimensional:
            return points[:, 0], np.broadcast_to(0.0, len(points))
        if self.columns:
            return points[:, self.columns[0]], points[:, self.columns[1]]
        projected = np.empty((2, len(points)))
        for block in iter_row_blocks(*points.shape):
            projected[:, block] = ((points[block] - self._origin) @ self._basis).T
        return projected[0], projected[1]

    def project_covariances(self, covariance_values: Floats) -> Floats:
        """Project `covariance_values`, shape (k, d, d) or diagonal (k, d), to shape (k, 2, 2)."""
        if covariance_values.ndim == 2:
            return np.asarray(self._basis.T * covariance_values[:, None, :] @ self._basis)
        return np.asarray(self._basis.T @ covariance_values @ self._basis)

    def unproject_points(
        self, x: Floats, y: Floats, reference_point: Floats | None = None
    ) -> Floats:
        """Return the points, shape (n, d), that project to `x` and `y`.

        Components orthogonal to the plane come from `reference_point`, by default the mean.
        """
        if reference_point is None:
            reference_point = (
                self._dataset.coordinates.mean(axis=0) if self.is_projection else self._origin
            )
        orthogonal_part = (
            reference_point - ((reference_point - self._origin) @ self._basis) @ self._basis.T
        )
        points: Floats = orthogonal_part + np.column_stack([x, y]) @ self._basis.T
        return points

    def get_scale_and_offset(self, axis: int) -> tuple[float, float]:
        """Return the scale and offset that convert a coordinate on `axis` to original units."""
        is_stack_height = self.is_one_dimensional and axis == 1
        if self.columns is None or self._dataset.scaling is None or is_stack_height:
            return 1.0, 0.0
        mean, deviation = self._dataset.scaling
        return float(deviation[self.columns[axis]]), float(mean[self.columns[axis]])

    def format_caption(
        self, dataset: Dataset, available_width: int, is_stretched: bool = False
    ) -> str:
        """Describe the axes for `dataset`, which may be an edited copy of the plane's dataset."""
        kind = "Stretched projection" if is_stretched else "Projection"
        if self.columns is None:
            variance_label = f"{_compute_explained_variance_ratio(self, dataset):.0%} of variance"
            full_caption = f"{kind} (PC1, PC2): {variance_label}"
            return (
                full_caption if len(full_caption) < available_width else f"{kind}: {variance_label}"
            )
        x_name, y_name = (self._dataset.columns[column] for column in self.columns)
        if self.is_one_dimensional:
            return "" if x_name == "x" else x_name
        axes = f"{x_name} across, {y_name} up"
        if len(axes) >= available_width:
            return f"{y_name} vs {x_name}"
        if self.is_projection:
            return f"{kind}: {axes}"
        if (x_name, y_name) == ("x", "y"):
            return "Stretched to fit" if is_stretched else ""
        return f"Stretched: {axes}" if is_stretched else axes

    def format_axis_labels(self, dataset: Dataset) -> tuple[str, str]:
        """Return the names of the x and y axes. `dataset` is as in `format_caption`."""
        if self.columns is None:
            ratio = _compute_explained_variance_ratio(self, dataset)
            return f"PC1 (with PC2, {ratio:.0%} of the variance)", "PC2"
        x_name, y_name = (self._dataset.columns[column] for column in self.columns)
        return x_name, "" if self.is_one_dimensional else y_name

    def _is_small_integer_grid(self) -> bool:
        if (
            self.columns is None
            or (self.upper_bounds - self.lower_bounds > MAX_INTEGER_GRID_SPAN).any()
        ):
            return False
        return all(
            (values[:50] % 1 == 0).all() and (values == np.rint(values)).all()
            for values in self.projected_points
        )


def get_projection_plane(dataset: Dataset, axes: tuple[int, int] | None = None) -> ProjectionPlane:
    return _get_cached_plane(dataset.original, axes)


_get_cached_plane = lru_cache(maxsize=3)(ProjectionPlane)


@lru_cache(maxsize=3)
def _compute_explained_variance_ratio(plane: ProjectionPlane, dataset: Dataset) -> float:
    projected = (
        plane.projected_points
        if dataset.unedited is None
        else plane.project_points(dataset.coordinates)
    )
    total_variance = sum(column.var() for column in dataset.coordinates.T) if len(dataset) else 0
    return (
        float(sum(values.var() for values in projected) / total_variance) if total_variance else 1.0
    )


def _get_default_axes(columns: tuple[str, ...]) -> tuple[int, int] | None:
    """Return the default (x, y) column indices, or None for principal components."""
    if len(columns) > 2:
        return None
    is_map = (
        len(columns) == 2
        and _LATITUDE_PATTERN.search(columns[0])
        and _LONGITUDE_PATTERN.search(columns[1])
    )
    return (1, 0) if is_map else (0, len(columns) - 1)


def _compute_principal_components(points: Floats, mean: Floats) -> Floats:
    """Return the first two principal axes, shape (d, 2), subsampling large `points` evenly."""
    sample = points[:: max(1, min(points.size // 2_000_000, len(points) // 200))] - mean
    if len(sample) >= sample.shape[1]:
        basis = np.linalg.eigh(sample.T @ sample).eigenvectors[:, :-3:-1]
    else:  # if d > n, the smaller Gram matrix gives the same directions
        weights = np.linalg.eigh(sample @ sample.T).eigenvectors[:, ::-1][:, [0, 1 % len(sample)]]
        basis = np.linalg.qr(sample.T @ weights).Q
    # An eigenvector's sign is arbitrary. Normalize it so that plots match across platforms.
    return np.asarray(basis * np.sign(basis[np.abs(basis).argmax(axis=0), [0, 1]]))
