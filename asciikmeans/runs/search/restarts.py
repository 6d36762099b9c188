"""This module runs random restarts and ranks their outcomes by objective."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha1

from asciikmeans.arrays import Floats, Labels
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.state import State
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Step
from asciikmeans.runs.search.swap_search import iter_swap_steps
from asciikmeans.work import Progress, Work

# User-supplied seeds are small, so this stride keeps their restart seeds disjoint.
_SEED_STRIDE = 10_000


@dataclass(frozen=True, eq=False)
class Outcome:
    """An outcome is a distinct final partition that one or more restarts reached."""

    seed: int  # seed of the first restart that reached this partition
    starts: int  # number of restarts that reached it
    centroids: Floats
    objective: float
    sse: float
    total_distance: float
    final_state: State  # summary without the per-point arrays


def run_restarts(
    dataset: Dataset, config: RunConfig, restart_count: int, use_swaps: bool = False
) -> Work[list[Outcome]]:
    """Return the distinct outcomes of `restart_count` restarts on `dataset`, best first.

    Seeds derive from `config.seed`. If `use_swaps` is true, swap local search follows each restart.
    """
    outcomes: dict[bytes, Outcome] = {}
    for restart_index in range(restart_count):
        seed = (config.seed + restart_index * _SEED_STRIDE) % 2**63
        progress = Progress(
            f"initialization {restart_index + 1} of {restart_count}", restart_index / restart_count
        )
        final_state = yield from run_to_last_state(
            config.with_random_initialization(seed).generate_states(dataset), progress
        )
        for item in (
            iter_swap_steps(Step(final_state, dataset), config.with_random_initialization(seed))
            if use_swaps
            else ()
        ):
            final_state = item.state if isinstance(item, Step) else final_state
            yield progress
        assert (
            final_state.labels is not None
            and final_state.objective is not None
            and final_state.sse is not None
        )
        partition_hash = _hash_partition(final_state.labels, len(final_state.centroids))
        if existing_outcome := outcomes.get(partition_hash):
            outcomes[partition_hash] = replace(existing_outcome, starts=existing_outcome.starts + 1)
        else:
            total_distance = compute_total_distance(dataset, final_state, config)
            outcomes[partition_hash] = Outcome(
                seed,
                1,
                final_state.centroids,
                final_state.objective,
                final_state.sse,
                total_distance,
                config.algorithm.summarize_state(final_state),
            )
    return sorted(outcomes.values(), key=lambda outcome: outcome.final_state.sort_key)


def run_to_last_state(states: Iterable[State], progress: Progress) -> Work[State]:
    """Return the last of `states`, yielding `progress` once per state."""
    for state in states:  # noqa: B007 - the last one is the result
        yield progress
    return state


def compute_total_distance(dataset: Dataset, state: State, config: RunConfig) -> float:
    """Return the sum of unsquared point-to-centroid distances for `state` on `dataset`."""
    assert state.labels is not None and state.objective is not None
    if not config.parameters.metric.is_squared:
        return state.objective
    distances = config.parameters.metric.compute_assigned_distances(
        dataset.coordinates, state.centroids, state.labels
    )
    return float(distances.sum())


def _hash_partition(labels: Labels, k: int) -> bytes:
    """Return a digest of `labels`, shape (n,), invariant to renumbering the `k` clusters."""
    label_bytes = labels.tobytes()
    cluster_order = bytes(
        sorted(range(k), key=lambda cluster: label_bytes.find(cluster) % (len(label_bytes) + 1))
    )
    renumbered = label_bytes.translate(bytes.maketrans(cluster_order, bytes(range(k))))
    return sha1(renumbered, usedforsecurity=False).digest()
