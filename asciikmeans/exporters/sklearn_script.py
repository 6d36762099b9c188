"""This module generates a scikit-learn script that reproduces the final result of a run."""

import textwrap
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, iter_row_blocks
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.gaussian_mixture.gaussians import get_mixture
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.state import State
from asciikmeans.errors import InputError
from asciikmeans.exporters.deck import ExportRequest
from asciikmeans.runs.file_system import check_output_is_not_input, open_atomic_writer
from asciikmeans.runs.run import Run
from asciikmeans.text import format_exact
from asciikmeans.work import Progress, Work

_MAX_INLINE_VALUES = 600

_SCRIPT_HEADER_TEMPLATE = """\
# The same run, in scikit-learn.
{imports}import numpy as np
from sklearn.{module} import {model}
{scaler}
# Columns: {columns}
points = {points}
{scaling}
"""
_KMEANS_TEMPLATE = """\
# {reason}
start = {start}

# For a start of its own choosing, leave out init and set n_init=10.
model = KMeans(n_clusters={k}, init=start, n_init=1, tol=0, max_iter={max_iter}).fit(points)

print("sizes", np.bincount(model.labels_))
print("centroids", {centroids}, sep="\\n")
print("SSE", model.inertia_)
"""
_MIXTURE_TEMPLATE = """\
# The run's own start. For one of its choosing, leave out the three _init and set n_init=10.
weights = np.array({weights})
means = {means}
spreads = {spreads}{centering}

# It runs for as many iterations as ours did, and so may warn that it has not converged.
model = GaussianMixture(
    n_components={k}, covariance_type="{kind}", reg_covar=0, tol=0, max_iter={iterations},
    weights_init=weights, means_init=means, precisions_init={precisions},
).fit(points)

labels = model.predict(points)
print("weights", model.weights_)
print("means", {centroids}, sep="\\n")
print("log-likelihood", model.score(points) * len(points))
print("SSE", ((points - model.means_[labels]) ** 2).sum())
"""
_CENTERING_CODE = """
# Far from the origin, scikit-learn's variances would be lost to rounding.
origin = np.median(points, axis=0)
points, means = points - origin, means - origin"""
_ROUNDING_ERROR_REASON = (
    "clusters this small for their distance apart: its rounding would change the result"
)
_EPSILON = float(np.finfo(np.float64).eps)
# Maps each covariance type to scikit-learn's name and the expression for `precisions_init`.
_SKLEARN_COVARIANCES = {
    "full": ("full", "np.linalg.inv(spreads.reshape(len(means), -1, means.shape[1]))"),
    "diagonal": ("diag", "1 / spreads"),
    "spherical": ("spherical", "1 / spreads[:, 0]"),
}


def write_sklearn_script(run: Run, request: ExportRequest, file: BinaryIO) -> Work[None]:
    """Write a script that reproduces `run` to `file`, or raise `InputError` if none can.

    A dataset with more than `_MAX_INLINE_VALUES` values goes in a CSV file next to `request.path`.
    """
    _check_sklearn_supports_parameters(run)
    yield from run.compute_steps()
    dataset, translation = (
        run.get_dataset_at(run.last_position),
        _TRANSLATIONS[run.config.algorithm.name],
    )
    if dataset.scaling and dataset.unedited is not None:
        raise _build_unsupported_error("z-scores from before an edit", "Standardize again")
    unscale_template = "scaler.inverse_transform({})" if dataset.scaling else "{}"
    body = translation.build_body(run, unscale_template)
    imports, points = "", _format_array_literal(dataset.points[:_MAX_INLINE_VALUES])
    if dataset.points.size > _MAX_INLINE_VALUES:
        csv_name = yield from _write_points_csv(dataset, request)
        imports = "from pathlib import Path\n\n"
        points = f'np.loadtxt(Path(__file__).with_name({csv_name!r}), delimiter=",", ndmin=2)'
    scaler_import, scaling_code = "", ""
    if dataset.scaling:
        scaler_import = "from sklearn.preprocessing import StandardScaler\n"
        scaling_code = "scaler = StandardScaler().fit(points)\npoints = scaler.transform(points)\n"
    header = _SCRIPT_HEADER_TEMPLATE.format(
        imports=imports,
        module=translation.module,
        model=translation.estimator,
        scaler=scaler_import,
        columns=textwrap.shorten(", ".join(dataset.columns), 85),
        points=points,
        scaling=scaling_code,
    )
    file.write((header + body).encode())


def _generate_kmeans_code(run: Run, unscale_template: str) -> str:
    """Return code that fits `KMeans`. `unscale_template` converts centroids to data units."""
    position, reason = _find_reproducible_start(run)
    initial_centroids = run.get_state_summary(position).centroids
    return _KMEANS_TEMPLATE.format(
        reason=reason,
        start=_format_array_literal(initial_centroids),
        k=len(initial_centroids),
        max_iter=max(run.config.parameters.max_iter, 300),
        centroids=unscale_template.format("model.cluster_centers_"),
    )


def _generate_mixture_code(run: Run, unscale_template: str) -> str:
    """Return code that fits `GaussianMixture`. `unscale_template` converts means to data units."""
    states = [run.get_state_summary(index) for index in range(1, run.last_position + 1)]
    start_index = max(
        index for index, state in enumerate(states) if state.is_initialization or state.is_edit
    )
    initial_mixture, covariance_type = (
        get_mixture(states[start_index]),
        run.config.algorithm.options["covariance"],
    )
    assert initial_mixture is not None
    if covariance_type not in _SKLEARN_COVARIANCES:
        raise _build_unsupported_error(
            f"{covariance_type} covariances", "Choose another --covariance"
        )
    if any(state.degenerate_clusters for state in states[start_index:]) or _is_rank_deficient(
        run.get_dataset_at(run.last_position).coordinates
    ):
        raise _build_unsupported_error(
            "the variance floor of a degenerate component", "Use fewer clusters or columns"
        )
    points, centering_code, means_expression = (
        run.get_dataset_at(run.last_position).coordinates,
        "",
        "model.means_",
    )
    if not _is_mixture_precise(points, states[start_index:]):
        if not _is_mixture_precise(points - np.median(points, axis=0), states[start_index:]):
            raise _build_unsupported_error(_ROUNDING_ERROR_REASON, "Leave out the farthest points")
        centering_code, means_expression = _CENTERING_CODE, "model.means_ + origin"
    return _MIXTURE_TEMPLATE.format(
        centering=centering_code,
        weights=initial_mixture.weights.tolist(),
        means=_format_array_literal(initial_mixture.means),
        spreads=_format_array_literal(
            initial_mixture.covariance_values.reshape(len(initial_mixture.means), -1)
        ),
        k=len(initial_mixture.means),
        kind=_SKLEARN_COVARIANCES[covariance_type][0],
        precisions=_SKLEARN_COVARIANCES[covariance_type][1],
        iterations=max(sum(state.is_update for state in states[start_index:]), 1),
        centroids=unscale_template.format(means_expression),
    )


class _Translation(NamedTuple):
    """A translation names an algorithm's scikit-learn estimator and generates the fitting code."""

    module: str
    estimator: str
    build_body: Callable[[Run, str], str]


# The keys are algorithm names. Exporting any other algorithm raises InputError.
_TRANSLATIONS = {
    "kmeans": _Translation("cluster", "KMeans", _generate_kmeans_code),
    "gmm": _Translation("mixture", "GaussianMixture", _generate_mixture_code),
}


def _check_sklearn_supports_parameters(run: Run) -> None:
    config, defaults = run.config, Parameters()
    if config.algorithm.name not in _TRANSLATIONS:
        raise _build_unsupported_error(
            f"a run of {config.algorithm.title}", "Export it as .json or .csv"
        )
    if config.algorithm.source_path or run.find_first_remark_position(run.last_position):
        raise _build_unsupported_error("the steps of someone's own code", "Leave out --code")
    if config.parameters.metric.name != defaults.metric.name:
        raise _build_unsupported_error(
            f"{config.parameters.metric.name} distance", "It has --metric euclidean only"
        )
    if config.parameters.center is not defaults.center:
        raise _build_unsupported_error(
            f"{config.parameters.center.name}s", "It has --center mean only"
        )


def _find_reproducible_start(run: Run) -> tuple[int, str]:
    """Return the earliest position from which scikit-learn reproduces `run`, and the reason.

    Raise `InputError` if scikit-learn cannot reproduce the final state.
    """
    if not run.last_position or not run.get_state_summary(run.last_position).converged:
        raise _build_unsupported_error(
            "a stop after an update, as it assigns once more", "Raise --max-iter"
        )
    final_state = run.get_state_summary(run.last_position)
    if final_state.empty:
        raise _build_unsupported_error("a cluster that stays empty", "Use --empty relocate")
    if len(final_state.tied):
        raise _build_unsupported_error(
            "a final state with a tied point: rounding decides", "Try another --seed"
        )
    points = run.get_dataset_at(run.last_position).coordinates
    if _is_decided_by_rounding(points, final_state):
        raise _build_unsupported_error(_ROUNDING_ERROR_REASON, "Leave out the farthest points")
    for position in range(run.last_position - 1, 0, -1):
        state = run.get_state_summary(position)
        if state.is_initialization:
            return position, "The run's own start."
        if state.is_edit:
            return position, f"From step {position}, after the last edit or rescue."
        if state.is_assign and (len(state.tied) or state.empty):
            cause = "a tie" if len(state.tied) else "an empty cluster"
            return (
                position + 1,
                f"From step {position + 1}: scikit-learn treats {cause} differently.",
            )
        if state.is_assign and _is_decided_by_rounding(points, state):
            return position + 1, f"From step {position + 1}: before it, rounding could decide."
    raise AssertionError("every run has a start")


def _is_decided_by_rounding(points: Floats, state: State) -> bool:
    """Return whether scikit-learn could assign a point differently in the assign step `state`.

    It centers the data and expands |x - c|^2, with an error that grows with |x|^2 + |c|^2.
    """
    if len(state.centroids) == 1:
        return False
    mean = points.mean(axis=0)
    squared_norms = np.square(points - mean).sum(axis=1)
    tolerance = 16 * _EPSILON
    # An error this small can only affect points that already count as tied.
    if tolerance * squared_norms.max() < 1e-11 * (state.sse or 0) / len(points):
        return False
    for block in iter_row_blocks(len(points), len(state.centroids)):
        nearest_costs, second_costs = np.sort(
            EUCLIDEAN.compute_costs(points[block], state.centroids), axis=0
        )[:2]
        if (
            second_costs - nearest_costs <= tolerance * (squared_norms[block] + second_costs)
        ).any():
            return True
    return False


def _is_mixture_precise(points: Floats, states: list[State]) -> bool:
    """Return whether scikit-learn computes the densities of `points` to about six digits.

    Every mixture in `states` is tested. scikit-learn subtracts squares for diagonal covariances,
    and whitened coordinates for full covariances.
    """
    extent = np.abs(points).max(axis=0)
    for mixture in filter(None, map(get_mixture, states)):
        variances = (
            np.einsum("kdd->kd", mixture.covariance_values)
            if mixture.has_full_covariance
            else mixture.covariance_values
        )
        ratio = (extent / np.sqrt(variances)).max()
        if ratio > (1e-7 / _EPSILON) ** (1 if mixture.has_full_covariance else 0.5):
            return False
    return True


def _is_rank_deficient(points: Floats) -> bool:
    offsets = points - points[0]
    return bool(
        np.linalg.matrix_rank(offsets / np.abs(offsets).max(axis=0, initial=1e-300))
        < points.shape[1]
    )


def _build_unsupported_error(feature: str, suggestion: str) -> InputError:
    return InputError(f"scikit-learn cannot express {feature}. {suggestion}.")


def _format_array_literal(array: Floats) -> str:
    """Return the two-dimensional `array` as an `np.array` expression, wrapped between rows."""
    rows = ("[" + ",_".join(map(format_exact, row)) + "]," for row in array.tolist())
    lines = textwrap.wrap(" ".join(rows), 92, break_long_words=False, break_on_hyphens=False)
    return "np.array([\n" + "".join(f"    {line.replace('_', ' ')}\n" for line in lines) + "])"


def _write_points_csv(dataset: Dataset, request: ExportRequest) -> Work[str]:
    """Write the points of `dataset` next to `request.path` and return the CSV file's name."""
    path = request.path.with_name(f"{request.path.stem}-points.csv")
    check_output_is_not_input(dataset.source_path, path)
    with open_atomic_writer(path, request.force) as file:
        for block in iter_row_blocks(*dataset.points.shape):
            yield Progress("writing points", block.start / len(dataset))
            rows = (",".join(map(format_exact, row)) for row in dataset.points[block].tolist())
            file.write("\n".join([*rows, ""]).encode())
    return path.name
