"""The panel for one step: a scatter plot, a quantized photograph or centroid tiles."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.kinds import ImageKind
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.initialization import compute_selection_probabilities
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.merge_tree import MergeTree
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.state import NO_ROWS, State
from asciikmeans.explanations.cluster_descriptions import format_compression_label_variants
from asciikmeans.figures.dendrogram import Dendrogram
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.hues import NO_CLUSTER
from asciikmeans.figures.panel import Panel
from asciikmeans.figures.plot_domain import PlotDomain
from asciikmeans.figures.regions import Regions
from asciikmeans.figures.scatter import Scatter
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.edits import with_centroid
from asciikmeans.runs.run import Step
from asciikmeans.text import format_centroid_label
from asciikmeans.views.plot_content import PlotContent, adapt_centroids_to_plot
lazy from asciikmeans.figures.images import Photo, PhotoComparison, Tile, TileGrid

_MAX_THUMBNAIL_POINTS = 4000
_DEFAULT_SAMPLE_TILE_COUNT = 10


def is_scatter_plot(dataset: Dataset, display: DisplayOptions) -> bool:
    return display.as_points or not dataset.kind.is_pictorial


def build_step_panel(content: PlotContent, display: DisplayOptions) -> Panel:
    """Return the panel that suits the dataset of `content`."""
    dataset = content.dataset
    if is_scatter_plot(dataset, display):
        return build_scatter(content, display)
    if isinstance(dataset.kind, ImageKind):
        return _build_photo(content, display)
    k = len(content.state.centroids) if content.state else dataset.k or _DEFAULT_SAMPLE_TILE_COUNT
    return _build_centroid_tiles(content, k, are_clickable=False)


def build_main_panel(content: PlotContent, k: int, display: DisplayOptions) -> Panel:
    """Return the panel of the main view, which leaves space for `k` centroids."""
    dataset, state = content.dataset, content.state
    if is_scatter_plot(dataset, display):
        return build_scatter(content, display)
    if not isinstance(dataset.kind, ImageKind):
        return _build_centroid_tiles(content, k, are_clickable=True)
    photo = _build_photo(content, display)
    if state is None:
        return PhotoComparison(photo, k, (), None)
    legend = [format_centroid_label(cluster) for cluster in range(len(state.centroids))]
    if state.sizes is not None:
        fractions = state.sizes / state.sizes.sum()
        legend = [f"{label} {value:.0%}" for label, value in zip(legend, fractions, strict=True)]
    titles = format_compression_label_variants(len(dataset), len(state.centroids))
    return PhotoComparison(replace(photo, legend=legend), k, titles, state.sizes)


def build_scatter(content: PlotContent, display: DisplayOptions) -> Scatter:
    """Return the scatter plot of `content`, with the overlays of `display` that apply to it."""
    dataset, state, overlays = content.dataset, content.state, display.overlays
    extent = display.required_extent
    if content.metric and content.metric.is_angular and len(dataset.columns) == 2:
        extent = (*extent, (0.0, 0.0))  # the regions are wedges from the origin
    domain = PlotDomain(dataset, display.axes, content.initial_centroids, extent)
    scatter = Scatter(domain=domain, marked_row=display.marked_row)
    if (groups := content.group_labels) is not None:
        return replace(scatter, labels=groups, display_numbers=np.arange(int(groups.max()) + 1))
    if state is None:
        return scatter
    centroids, history = state.centroids, content.centroid_history
    if display.dragged_centroid:
        centroids = with_centroid(centroids, *display.dragged_centroid)
    animated_centroids = centroids
    if display.animation_progress < 1 and history:
        animated_centroids = history[-1] + (centroids - history[-1]) * display.animation_progress
    highlighted_rows = content.differing_rows
    if highlighted_rows is None:
        shows_movers = "moved" in overlays and state.moved_from is not None and not state.mixture
        highlighted_rows = state.movers if shows_movers else NO_ROWS
    labels: Labels | Integers | None = state.labels
    if batch := labels is None and state.model and state.model.partial_assignment:
        labels, highlighted_rows = np.full(len(dataset), NO_CLUSTER), batch.rows
        labels[batch.rows] = batch.labels
    if not content.shows_centroids:
        numbers = content.get_display_numbers()
        return replace(
            scatter, labels=labels, display_numbers=numbers, highlighted_rows=highlighted_rows
        )
    is_color_space = isinstance(dataset.kind, ImageKind)
    shows_chances = "chances" in overlays and content.is_sampling_centroid and content.metric
    return replace(
        scatter,
        labels=labels,
        is_partial=bool(batch),
        display_numbers=content.get_display_numbers(),
        centroids=centroids,
        animated_centroids=animated_centroids,
        palette=dataset.to_original_units(centroids) if is_color_space else None,
        regions=_build_regions(content, centroids) if "regions" in overlays else None,
        covariances=state.mixture.covariance_values if state.mixture else None,
        fills_ellipses="regions" in overlays,
        trail=(*history, centroids) if "trails" in overlays and history else (),
        shows_assignment_lines="lines" in overlays and state.labels is not None,
        shows_digits=not is_color_space or "digits" in overlays,
        highlighted_rows=highlighted_rows,
        highlights_differences=content.differing_rows is not None,
        compute_responsibilities=(
            partial(_compute_responsibilities, content) if content.labeling_mixture else None
        ),
        compute_selection_weights=(
            partial(_compute_selection_weights, content) if shows_chances else None
        ),
    )


def build_dendrogram(step: Step) -> Dendrogram | None:
    """Return the tree of `step`, or None if its algorithm does not merge clusters."""
    state, dataset = step.state, step.dataset
    if not isinstance(tree := state.model, MergeTree):
        return None
    leaf_count = len(tree.parents)
    dendrogram = Dendrogram(
        tree.parents,
        [0.0, *tree.heights[::-1][: leaf_count - 1].tolist()],
        [f"{size:,}" for size in tree.leaf_sizes.tolist()],
        "size",
        len(state.centroids),
        state.converged,
    )
    if leaf_count < len(dataset):
        return dendrogram
    names = [dataset.get_row_name(row) if dataset.row_names else "" for row in tree.leaf_rows]
    return replace(dendrogram, leaf_labels=names, leaf_title="")


def build_thumbnail_content(dataset: Dataset, final_state: State, config: RunConfig) -> PlotContent:
    """Return `final_state` on an evenly spaced sample of `dataset`."""
    sample = _sample_thumbnail_points(dataset)
    content = PlotContent(
        sample,
        _assign_sample_labels(sample, final_state, config),
        config.parameters.metric if config.has_capability(Capability.REGIONS) else None,
        labeling_mixture=final_state.mixture,
    )
    return adapt_centroids_to_plot(content, config)


def build_thumbnail(content: PlotContent, display: DisplayOptions) -> Panel:
    """Return a small version of the panel for `content`, without axes or transient state."""
    # Without tints, regions are drawn as borders, which would clutter a small plot.
    overlays = display.overlays & {"regions", "digits"} if display.color_depth.has_tints else ()
    panel = build_step_panel(
        content,
        DisplayOptions(frozenset(overlays), axes=display.axes, as_points=display.as_points),
    )
    return replace(panel, is_thumbnail=True) if isinstance(panel, Scatter) else panel


def _build_regions(content: PlotContent, centroids: Floats) -> Regions | None:
    """Return the Voronoi regions of `centroids`, or None where they would mislead."""
    is_soft = content.state is not None and content.state.mixture
    is_projection = len(content.dataset.columns) > 2
    if content.metric is None or is_projection or is_soft or content.is_sampling_centroid:
        return None
    centroid_bytes = content.to_metric_coordinates(centroids).tobytes()
    return Regions(centroid_bytes, content.metric, content.dataset, content.metric_dataset)


def _compute_responsibilities(content: PlotContent, rows: Integers) -> Floats:
    assert content.labeling_mixture is not None
    points = content.to_metric_coordinates(content.dataset.coordinates[rows])
    return content.labeling_mixture.responsibilities(points)


def _compute_selection_weights(content: PlotContent, rows: Integers) -> Floats:
    assert content.state is not None
    assert content.metric is not None
    distances = content.metric.compute_distances(
        content.to_metric_coordinates(content.dataset.coordinates[rows]),
        content.to_metric_coordinates(content.state.centroids),
    )
    probabilities = compute_selection_probabilities(distances.min(axis=0))
    return np.asarray(probabilities / probabilities.max())


def _build_photo(content: PlotContent, display: DisplayOptions) -> Photo:
    dataset, state = content.dataset, content.state
    labels = state.labels if state else None
    if state and labels is None and state.sse is not None:  # only a batch is assigned
        labels = (
            Clustering(dataset.coordinates, state.centroids, None, Parameters())
            .assign_points(0)
            .labels
        )
    return Photo(
        dataset,
        labels,
        dataset.to_original_units(state.centroids) if state else None,
        content.get_display_numbers(),
        "digits" in display.overlays,
        display.marked_row,
    )


def _build_centroid_tiles(content: PlotContent, k: int, are_clickable: bool) -> TileGrid:
    """Return one tile per centroid, or `k` sample points if there are no centroids yet."""
    dataset, state = content.dataset, content.state
    if state is None:
        rows = np.linspace(0, len(dataset) - 1, min(len(dataset), k)).astype(np.intp).tolist()
        tiles = [Tile(dataset.points[row], [dataset.get_row_name(row)]) for row in rows]
        return TileGrid(dataset, tiles, k)
    tiles = [
        Tile(
            dataset.to_original_units(state.centroids[cluster]),
            _format_tile_labels(content, cluster),
            cluster if are_clickable else None,
        )
        for cluster in np.argsort(content.get_display_numbers()).tolist()
    ]
    return TileGrid(dataset, tiles, max(k, len(tiles)))


def _format_tile_labels(content: PlotContent, cluster: int) -> list[str]:
    """Return label variants with the size of `cluster` and, if known, its majority class."""
    state, classes = content.state, content.dataset.classes
    name = format_centroid_label(int(content.get_display_numbers()[cluster]))
    if state is None or state.labels is None or state.sizes is None:
        return [name]
    size = int(state.sizes[cluster])
    if not (classes and size):
        return [f"{name} {size:,} images", f"{name} {size:,}", name]
    counts = np.bincount(classes.indices[state.labels == cluster])
    majority_label = f'{counts.max() / size:.0%} "{classes.names[counts.argmax()]}"'
    return [f"{name} {majority_label}, of {size:,}", f"{name} {majority_label}", name]


@lru_cache(maxsize=16)
def _assign_sample_labels(sample: Dataset, final_state: State, config: RunConfig) -> State:
    if (labels := final_state.labels) is None:
        labels = config.algorithm.predict_labels(sample.coordinates, final_state, config.parameters)
    elif len(labels) > len(sample):
        labels = labels[:: len(labels) // _MAX_THUMBNAIL_POINTS + 1]
    return State("assign", 0, final_state.centroids, labels, model=final_state.model)


@lru_cache(maxsize=2)
def _sample_thumbnail_points(dataset: Dataset) -> Dataset:
    if dataset.kind.get_subset_kind() is not dataset.kind:  # a subset would be rendered differently
        return dataset
    return dataset.select_rows(slice(None, None, len(dataset) // _MAX_THUMBNAIL_POINTS + 1))
