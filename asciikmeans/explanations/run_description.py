"""Plain-text descriptions of the data and the configuration of a run."""

import numpy as np

from asciikmeans.datasets.coordinate_text import format_coordinates
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.runs.run import Run
from asciikmeans.text import capitalize_first, format_count, join_with_and


def describe_run_attributes(run: Run, position: int) -> dict[str, str]:
    """Return a phrase for each attribute of `run` at `position`, most significant first."""
    config, dataset = run.get_config_at(position), run.get_dataset_at(position)
    is_edited = (
        run.is_edited
        or dataset.derivation
        or (run.is_from_file and not config.rescue and run.find_edit_positions())
    )
    attributes = {
        "data": dataset.name,
        "columns": join_with_and(list(dataset.columns)),
        "algorithm": config.algorithm.title,
        "particulars": config.algorithm.options_summary,
        "k": f"k={config.k}",
        "units": "standardized" if dataset.scaling else "not standardized",
        "metric": f"{config.parameters.metric.name.title()} distance",
        "center": f"{config.parameters.center.name}s",
        "empty": f"if empty, {config.parameters.empty_policy}",
        "start": _describe_initialization(run),
        "restarts": config.restart_summary,
        "rescue": "with local search" if config.rescue else "no local search",
        "limit": f"at most {format_count(config.parameters.max_iter, 'iteration')}",
        "edits": "edited" if is_edited else "not edited",
        "points": format_count(len(dataset), "point"),
        "seed": f"seed {config.seed}" if config.uses_seed else "",
    }
    for name in {"metric", "center", "empty"} - set(config.algorithm.accepted_options):
        attributes[name] = ""
    if config.algorithm.is_hierarchical:
        attributes["start"] = attributes["rescue"] = ""
    if dataset.seed is not None:
        attributes["draw"] = f"points generated with seed {dataset.seed}"
    return attributes


def format_comparison_titles(left: dict[str, str], right: dict[str, str]) -> tuple[str, str]:
    """Return two titles that list how `left` and `right` differ.

    Both are results of `describe_run_attributes`.
    """
    differing = [name for name in left if left[name] != right.get(name)]
    if "data" in differing:
        differing = ["data"]
    elif "algorithm" in differing:  # implies different algorithm-specific options
        differing = [name for name in differing if name in ("algorithm", "k", "units", "columns")]
    elif "k" in differing:  # implies a different initialization
        differing = [name for name in differing if name not in ("start", "seed")]
    elif "start" in differing and "seed" in differing:
        differing.remove("seed")
    if not differing:
        return "this run", "the same, until you change it"
    left_title, right_title = (
        ", ".join(filter(None, map(attributes.get, differing))) for attributes in (left, right)
    )
    return left_title, right_title


def describe_run(run: Run, position: int) -> str:
    """Return three lines on the data, algorithm and initialization of `run` at `position`."""
    attributes = describe_run_attributes(run, position)
    groups = (
        ("points", "columns", "units", "draw"),
        ("algorithm", "particulars", "k", "metric", "center"),
        ("start", "seed", "restarts", "rescue"),
    )
    data, algorithm, initialization = (
        ", ".join(filter(None, map(attributes.get, names))) for names in groups
    )
    return f"{attributes['data']}: {data}.\n{algorithm}.\n{capitalize_first(initialization)}."


def summarize_run_settings(run: Run, position: int) -> list[str]:
    """Return the main screen's phrases for `run` at `position`, most important first."""
    config, dataset = run.get_config_at(position), run.get_dataset_at(position)
    phrases = [f"k={config.k}"]
    if remark_position := run.find_first_remark_position(position):
        phrases.insert(0, f"wrong from step {remark_position}")
    if config.algorithm.source_path or config.algorithm.has_partial_assignments:
        phrases.append(config.algorithm.title)
    if config.parameters.metric.name != EUCLIDEAN.name:
        phrases.append(config.parameters.metric.name.title())
    if config.parameters.center.name != config.parameters.metric.default_center:
        phrases.append(f"{config.parameters.center.name}s")
    if config.algorithm.options_summary:
        phrases.append(config.algorithm.options_summary)
    if dataset.scaling:
        phrases.append("standardized")
    if run.is_from_file:
        phrases.append("replay")
    phrases.append(format_count(len(dataset), dataset.kind.point_noun))
    if dataset.seed == config.seed:  # one seed reproduces both the data and the run
        phrases.append(f"seed {config.seed}")
    return phrases


def _describe_initialization(run: Run) -> str:
    config, dataset = run.config, run.dataset
    if config.start_labels is not None:
        return "initialized from given labels"
    if config.initial_centroids is None:
        return f"initialization: {INITIALIZERS[config.init].summary}"
    centroid_texts = (
        format_coordinates(dataset, dataset.to_coordinates(np.array(row)))
        for row in config.initial_centroids
    )
    return f"initial centroids {' '.join(centroid_texts)}"
