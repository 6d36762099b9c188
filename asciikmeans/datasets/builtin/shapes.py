"""This module generates seeded 2D datasets that each illustrate a property of k-means."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.dataset import ClassLabels, Dataset
from asciikmeans.engine.rng import Rng
from asciikmeans.limits import check_table_size

PointSampler = Callable[[int, Rng], Floats]


class ShapeComponent(NamedTuple):
    """A component is one true class, with a relative weight and a point sampler."""

    weight: float
    sample_points: PointSampler


class ShapeDefinition(NamedTuple):
    """A shape has a description, a default k and point count, and a component factory."""

    description: str
    k: int
    point_count: int
    build_components: Callable[[Rng], Sequence[ShapeComponent]]
    columns: tuple[str, str] = ("x", "y")


def make_blob(
    x: float, y: float, standard_deviation: float | tuple[float, float], weight: float = 1
) -> ShapeComponent:
    return ShapeComponent(
        weight, lambda count, rng: rng.draw_normal(count, 2) * standard_deviation + (x, y)
    )


def make_rectangle(width: float, height: float) -> ShapeComponent:
    return ShapeComponent(1, lambda count, rng: rng.draw_uniform(count, 2) * (width, height))


def make_arc(
    x: float, y: float, radius: float, angle_range_degrees: tuple[int, int], weight: float = 1
) -> ShapeComponent:
    def sample_points(count: int, rng: Rng) -> Floats:
        angles = np.radians(
            angle_range_degrees[0]
            + (angle_range_degrees[1] - angle_range_degrees[0]) * rng.draw_uniform(count)
        )
        on_circle = np.column_stack([np.cos(angles), np.sin(angles)]) * radius
        return np.asarray(on_circle + rng.draw_normal(count, 2) * 0.25 + (x, y))

    return ShapeComponent(weight, sample_points)


def make_ray(angle_degrees: float) -> ShapeComponent:
    """Return points in one direction from the origin. Their lengths vary tenfold."""

    def sample_points(count: int, rng: Rng) -> Floats:
        angles = np.radians(angle_degrees + 3.5 * rng.draw_normal(count))
        lengths = 0.25 * 10 ** rng.draw_uniform(count, 1)
        return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) * lengths)

    return ShapeComponent(1, sample_points)


def make_line_segment(x: float, y: float) -> ShapeComponent:
    def sample_points(count: int, rng: Rng) -> Floats:
        offsets = (rng.draw_uniform(count, 1) - 0.5) * (16, 5)
        return offsets + rng.draw_normal(count, 2) * 0.25 + (x, y)

    return ShapeComponent(1, sample_points)


def make_ellipse(x: float, y: float, rotation_degrees: float) -> ShapeComponent:
    def sample_points(count: int, rng: Rng) -> Floats:
        cos, sin = np.cos(np.radians(rotation_degrees)), np.sin(np.radians(rotation_degrees))
        return np.asarray(rng.draw_normal(count, 2) * (3, 0.4) @ [[cos, sin], [-sin, cos]] + (x, y))

    return ShapeComponent(1, sample_points)


def with_outliers(component: ShapeComponent, outliers: ShapeComponent) -> ShapeComponent:
    """Return `component` with one point in 16 sampled from `outliers` instead."""

    def sample_points(count: int, rng: Rng) -> Floats:
        outlier_count = -(-count // 16)
        return np.vstack(
            [
                component.sample_points(count - outlier_count, rng),
                outliers.sample_points(outlier_count, rng),
            ]
        )

    return ShapeComponent(component.weight, sample_points)


def make_separated_blobs(rng: Rng) -> list[ShapeComponent]:
    while True:
        centers = rng.draw_uniform(4, 2) * (20, 10)
        distances = np.linalg.norm(centers[:, None] - centers, axis=2)[np.triu_indices(4, 1)]
        if distances.min() > 6:
            return [make_blob(x, y, 0.9) for x, y in centers.tolist()]


SHAPES = {
    "blobs": ShapeDefinition(
        "Round, equal and apart: what k-means is made for.", 4, 200, make_separated_blobs
    ),
    "uniform": ShapeDefinition(
        "No groups at all, and k-means reports k of them anyway.",
        4,
        300,
        lambda _: [make_rectangle(16, 10)],
    ),
    "moons": ShapeDefinition(
        "Two curved groups: a straight boundary cannot separate them.",
        2,
        200,
        lambda _: [make_arc(5, 3, 5, (0, 180)), make_arc(10, 5, 5, (180, 360))],
    ),
    "rings": ShapeDefinition(
        "One ring inside another: both have the same mean.",
        2,
        300,
        lambda _: [make_arc(0, 0, 2, (0, 360)), make_arc(0, 0, 6, (0, 360), 2)],
    ),
    "stretched": ShapeDefinition(
        "Long thin groups: cutting across them gives the lower SSE.",
        3,
        240,
        lambda _: [make_line_segment(8, y) for y in (3, 6, 9)],
    ),
    "unequal-spread": ShapeDefinition(
        "Tight groups take the edges of a wide one: borders lie halfway.",
        3,
        240,
        lambda _: [make_blob(1.5, 5, 0.4), make_blob(8, 5, (2.6, 2)), make_blob(14.5, 5, 0.4)],
    ),
    "tilted": ShapeDefinition(
        "Tilted ellipses, which k-means cuts across. Try --algorithm gmm.",
        3,
        300,
        lambda _: [make_ellipse(4, 7, 35), make_ellipse(8.5, 5, 30), make_ellipse(15, 5, 55)],
    ),
    "unequal-size": ShapeDefinition(
        "Splitting a large group lowers the SSE more than finding a small one.",
        3,
        320,
        lambda _: [make_blob(5, 5, 1.7, 30), make_blob(13, 7, 0.4), make_blob(13, 3, 0.4)],
    ),
    "outliers": ShapeDefinition(
        "A few far points drag a mean. Try --center median, or medoid.",
        2,
        100,
        lambda _: [make_blob(3, 5, 0.8), with_outliers(make_blob(9, 5, 0.8), make_blob(27, 13, 1))],
    ),
    "mixed-scale": ShapeDefinition(
        "The column with large numbers decides alone. Try --standardize.",
        2,
        200,
        lambda _: [make_blob(50_000, 28, (12_000, 3)), make_blob(50_000, 58, (12_000, 3))],
        ("income", "age"),
    ),
    "rays": ShapeDefinition(
        "Groups that differ in direction, not in length. Try --metric cosine.",
        3,
        180,
        lambda _: [make_ray(angle) for angle in (5, 32, 60)],
    ),
    "smiley": ShapeDefinition(
        "Anyone sees four parts; k-means sees only nearness to a center.",
        4,
        360,
        lambda _: [
            make_arc(0, 0, 8, (0, 360), 6),
            make_blob(-3, 2.5, 0.5),
            make_blob(3, 2.5, 0.5),
            make_arc(0, 0, 4.5, (210, 330), 2),
        ],
    ),
    "lattice": ShapeDefinition(
        "25 blobs, where one start nearly always fails. Try --rescue.",
        25,
        750,
        lambda _: [make_blob(7 * x, 5 * y, 0.75) for y in range(5) for x in range(5)],
    ),
}


def generate_shape_dataset(name: str, point_count: int | None, seed: int) -> Dataset:
    shape, rng = SHAPES[name], Rng(seed, "shape")
    point_count = point_count or shape.point_count
    check_table_size(point_count, 2)
    components = shape.build_components(rng)
    cumulative_weights = np.cumsum([0, *(component.weight for component in components)])
    sizes = (
        np.diff(np.round(cumulative_weights / cumulative_weights[-1] * point_count))
        .astype(int)
        .tolist()
    )
    samples = [
        component.sample_points(size, rng).T
        for component, size in zip(components, sizes, strict=True)
    ]
    # Rounding keeps saved runs small and removes last-digit differences between CPUs.
    points = np.concatenate(samples, axis=1, out=np.empty((2, point_count)))
    points.round(4, out=points)
    names = tuple(f"group {number}" for number in range(len(components)))
    classes = ClassLabels(np.repeat(np.arange(len(components)), sizes), names)
    return Dataset(name, points.T, shape.columns, classes=classes, seed=seed, k=shape.k)
