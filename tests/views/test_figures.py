"""Tests that compare the data in each view's figure with the run's own numbers."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from tests.support.drivers import build_figure, compute_run


def test_scatter_references_the_state_without_copying():
    run = compute_run("blobs")
    state, (scatter,) = run.get_state(4), build_figure(run, "run", 4).panels
    assert scatter.labels is state.labels
    assert scatter.centroids is state.centroids
    assert np.shares_memory(scatter.domain.project_dataset()[0], run.dataset.coordinates)
    moved_rows = np.flatnonzero(state.labels != run.get_state(2).labels)
    assert scatter.highlighted_rows.tolist() == moved_rows.tolist()


def test_objective_history_ends_at_the_current_step():
    run = compute_run("classic")
    chart = build_figure(run, "run", 5).objective.to_line_chart(60)
    assert chart.x_values == [2, 3, 4, 5]
    assert chart.y_values == [run.get_state(position).sse for position in chart.x_values]


@pytest.mark.parametrize(("data", "k"), [("classic", 4), ("uniform", 30), ("rectangle", 1)])
def test_voronoi_polygons_tile_the_plot_exactly(data, k):
    run = compute_run(data, k=k)
    corners = np.array([(-50, -40), (50, -40), (50, 60), (-50, 60)], float)
    polygons, area = build_figure(run).panels[0].regions.compute_polygons(corners), 0
    for cluster, vertices in enumerate(polygons):
        distances = cdist(vertices, run.centroids)
        assert distances[:, cluster] == pytest.approx(distances.min(axis=1))
        x, y = vertices.T
        area += (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    assert area == pytest.approx(100 * 100)


def test_ellipses_are_two_standard_deviations_from_each_mean():
    run = compute_run("tilted", algorithm="gmm", restarts=1)
    ellipses = build_figure(run).panels[0].compute_ellipses()
    assert len(ellipses) == run.config.k
    for ellipse in ellipses:
        precision = np.linalg.inv(run[-1].mixture.covariance_values[ellipse.cluster])
        outline = ellipse.compute_outline(np.linspace(0, 6, 20)).T
        distances = cdist(outline, run.centroids[[ellipse.cluster]], "mahalanobis", VI=precision)
        assert distances == pytest.approx(2)


def test_distance_table_has_every_distance_and_marks_the_nearest():
    run = compute_run("eight-points")
    rows, state = build_figure(run, "table", 4).panels[0].rows, run.get_state(4)
    values = [[float(cell.text) for cell in row[1:-1]] for row in rows]
    assert values == pytest.approx(cdist(run.points, state.centroids), abs=0.006)
    marks = [[cell.is_highlighted for cell in row[1:-1]] for row in rows]
    assert np.argwhere(marks)[:, 1].tolist() == state.labels.tolist()


def test_silhouette_bars_match_scikit_learn():
    run = compute_run("blobs")
    (chart,), expected = (
        build_figure(run, "silhouette").panels,
        silhouette_samples(run.points, run.labels),
    )
    assert chart.mean == pytest.approx(expected.mean())
    assert list(chart.values_by_cluster) == [0, 1, 2, 3]
    for cluster, values in chart.values_by_cluster.items():
        assert values == pytest.approx(sorted(expected[run.labels == cluster], reverse=True))


def test_point_links_have_its_silhouette():
    run = compute_run("eight-points")
    (scatter,) = build_figure(run, "a-and-b").panels
    assert scatter.note == f"silhouette {silhouette_samples(run.points, run.labels)[0]:.2f}"
    assert scatter.links[0].rows.tolist() == np.flatnonzero(run.labels == run.labels[0]).tolist()


def test_cost_curve_is_lowest_at_the_mean():
    run = compute_run("blobs")
    (curve,), members = build_figure(run, "bowl").panels, run.points[run.labels == 0]
    candidates = np.column_stack(
        [curve.x_values, np.full(len(curve.x_values), run.centroids[0, 1])]
    )
    assert curve.y_values == pytest.approx(cdist(candidates, members, "sqeuclidean").sum(axis=1))
    assert curve.centroid_x == pytest.approx(members[:, 0].mean())
    assert curve.centroid_y <= curve.y_values.min()


def test_elbow_chart_has_the_sse_of_its_thumbnail():
    figure = build_figure(compute_run("blobs"), "elbow", 3)
    (chart,), scatter = figure.panels, figure.companion
    distances = cdist(scatter.domain.dataset.points, scatter.centroids, "sqeuclidean")
    assert chart.x_values[chart.selected_index] == len(scatter.centroids) == 4
    assert chart.y_values[3] == pytest.approx(distances.min(axis=1).sum())
    assert chart.annotation == (3, "suggested")


def test_gallery_titles_have_the_sse_of_each_card():
    panels = build_figure(compute_run("blobs", init="points"), "restarts", 0).panels
    assert len(panels) > 1
    for panel in panels:
        distances = cdist(panel.domain.dataset.points, panel.centroids, "sqeuclidean")
        assert float(panel.title.split()[-1]) == pytest.approx(
            distances.min(axis=1).sum(), abs=0.01
        )


def test_comparisons_have_the_labels_of_both_sides():
    run, other_run = compute_run("moons"), compute_run("moons", k=3)
    left, right = build_figure(run, "truth").panels
    assert left.labels.tolist() == run.labels.tolist()
    assert right.labels.tolist() == run.dataset.classes.indices.tolist()
    left, right = build_figure(run, "side-by-side", 99, comparison_run=other_run).panels
    assert left.labels.tolist() == other_run.labels.tolist()
    assert right.centroids.tolist() == run.centroids.tolist()


def test_heat_map_has_the_means_in_original_units():
    run = compute_run("penguins", standardize=True)
    (heat_map,), points = build_figure(run, "profile").panels, run.dataset.points
    means = np.transpose([points[run.labels == cluster].mean(axis=0) for cluster in range(3)])
    assert [row[0].text for row in heat_map.rows] == list(run.dataset.columns)
    assert [[float(cell.text) for cell in row[1:]] for row in heat_map.rows] == pytest.approx(
        means, rel=0.005
    )
    shades = np.array([[cell.shade for cell in row[1:]] for row in heat_map.rows])
    assert (shades * (means - points.mean(axis=0)[:, None]) >= 0).all()
    assert np.abs(shades).max() >= 2


def test_tiles_are_the_centroids_and_their_nearest_members():
    run = compute_run("digits", restarts=1)
    tiles = build_figure(run).panels[0].tiles
    assert [tile.values.tolist() for tile in tiles] == run.centroids.tolist()
    members = run.points[run.labels == 0]
    order = cdist(members, run.centroids[:1])[:, 0].argsort()
    near_row, far_row = build_figure(run, "members").panels[0].rows
    assert near_row.tiles[1].values.tolist() == members[order[0]].tolist()
    assert far_row.tiles[0].values.tolist() == members[order[-1]].tolist()


def test_photo_and_its_color_space_use_the_centroid_colors():
    run = compute_run("photo", restarts=1, max_iter=2)
    figure = build_figure(run)
    pixels = figure.panels[0].quantized.compute_pixels()[..., :3].reshape(-1, 3)
    assert (pixels == np.rint(run.centroids[run.labels])).all()
    assert figure.companion.palette.tolist() == run.centroids.tolist()
