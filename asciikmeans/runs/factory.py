"""Construction of a `Run` from settings."""

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine import validation
from asciikmeans.errors import InputError, UsageError
from asciikmeans.runs.config import build_config
from asciikmeans.runs.data_sources import generate_seed, open_data
from asciikmeans.runs.run import Run
from asciikmeans.runs.search.solver import iter_run_steps
from asciikmeans.runs.settings import EDITED_DATA, Settings
from asciikmeans.work import Work


def open_run(
    settings: Settings,
    require_saved_run: bool = False,
    default_seed: int = 0,
    ignore_k: bool = False,
    exports_csv: bool = False,
) -> Work[Run]:
    """Open the data of `settings` and return its run, whose steps are computed on demand.

    A `default_seed` of 0 selects a random seed, and `ignore_k` sets k to 1 for a new run. See
    `open_data` for the other parameters.
    """
    opened_data = yield from open_data(
        settings, require_saved_run, default_seed or generate_seed(), exports_csv
    )
    if isinstance(opened_data, Run):
        return _ensure_steps(opened_data)
    dataset, settings = opened_data
    return create_run(dataset, settings.with_overrides(k=1) if ignore_k else settings)


def _ensure_steps(saved: Run) -> Run:
    """Return `saved`, or a live run in its place if it was saved before its first step."""
    dataset, config = saved.dataset, saved.config
    has_too_few_points = validation.count_distinct_points(dataset.points, config.k) < config.k
    if saved.has_steps or has_too_few_points or not config.has_metric:
        return saved
    run = create_run(dataset, saved.settings)
    run.notes = saved.notes
    return run


def create_run(dataset: Dataset, settings: Settings) -> Run:
    """Create a live run on `dataset`.

    If blank or edited data has fewer than k distinct points, the run has no steps.
    """
    dataset = prepare_dataset(dataset, settings)
    config = build_config(settings, dataset)
    is_editable_data = settings.data in ("blank", EDITED_DATA)
    if is_editable_data and validation.count_distinct_points(dataset.points, config.k) < config.k:
        return Run(dataset, settings, config, None)
    run = Run(dataset, settings, config, iter_run_steps)
    try:
        if dataset.kind.is_pictorial:
            distinct_count = validation.count_distinct_points(dataset.points, config.k)
            dataset.kind.check_cluster_count(dataset.name, distinct_count, config.k)
        # Reject an invalid k or initialization now instead of at the first step.
        config.generate_states(dataset)
    except InputError as error:
        if run.uses_default_k:
            raise InputError(f"{error} Without -k, it is {config.k}.") from None
        raise
    return run


def prepare_dataset(dataset: Dataset, settings: Settings) -> Dataset:
    """Return `dataset` checked and scaled for a run with `settings`."""
    if len(dataset):
        validation.check_value_range(dataset.points)
    if len(dataset.columns) > 2:
        # A saved run has only these points, so the projection must depend on nothing else.
        dataset = dataset.without_edit_history()
    if settings.standardize and dataset.kind.is_text:
        raise UsageError("TF-IDF vectors are already weighted, so they are not standardized.")
    return dataset.with_standardization(bool(settings.standardize))
