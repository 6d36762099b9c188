"""This module builds the instructions and the solution sentences that all worksheets share."""

from collections.abc import Callable, Sequence

from asciikmeans.engine.parameters import Parameters
from asciikmeans.exporters.worksheets.solution import ExactPoint, Iteration, Solution, Update
from asciikmeans.text import format_count, join_with_and

type PointFormatter = Callable[[ExactPoint], str]

TIE_RULE = "A tie goes to the lowest cluster number."


def get_cost_name(parameters: Parameters) -> str:
    metric = parameters.metric
    return f"{'squared ' * metric.is_squared}{metric.name.title()} distance"


def describe_task(solution: Solution) -> str:
    cluster_count = format_count(len(solution.initial_centroids), "cluster")
    return f"Group these {len(solution.points)} points into {cluster_count}."


def describe_initialization(solution: Solution, format_point: PointFormatter) -> str:
    if solution.initial_labels is None:
        return f"Start from the centroids {format_initial_centroids(solution, format_point)}."
    center_name, last_cluster = solution.parameters.center.name, len(solution.initial_centroids) - 1
    return f"Start from the {center_name}s of the initial clusters, called c0 to c{last_cluster}."


def format_initial_centroids(solution: Solution, format_point: PointFormatter) -> str:
    texts = [
        f"c{cluster} = {format_point(centroid)}"
        for cluster, centroid in enumerate(solution.initial_centroids)
    ]
    return join_with_and(texts, len(texts))


def describe_steps(parameters: Parameters, objective_steps: str = "steps 2 and 3") -> list[str]:
    """Return the numbered steps of an iteration. The objective follows `objective_steps`."""
    cost_name = get_cost_name(parameters)
    return [
        f"1. Make a table of the {cost_name} from each point to each centroid.",
        f"2. Assign each point to its nearest centroid. {TIE_RULE}",
        f"3. Move each centroid to the {parameters.center.name} of its points.",
        f"4. After {objective_steps}, give the {parameters.metric.objective_name}: the sum of "
        f"each point's {cost_name} to its own centroid.",
    ]


def describe_empty_cluster_rule(is_relocated: bool) -> str:
    return "The centroid of a cluster with no points " + (
        "moves last, to the point that is farthest from its own cluster's new centroid (the first "
        "such point, in a tie). A further empty cluster also counts distances to those so moved."
        if is_relocated
        else "stays where it is."
    )


def format_label(iteration: Iteration, row: int) -> str:
    """Return the cluster of `row`, with a remark if it is tied or has changed."""
    remarks = " (tie)" * (row in iteration.tied_rows) + " (moved)" * (row in iteration.moved_rows)
    return f"{iteration.labels[row]}{remarks}"


def describe_update(
    update: Update,
    parameters: Parameters,
    point_names: Sequence[str],
    format_sums: PointFormatter,
    format_centroid: PointFormatter,
) -> list[str]:
    """Return the calculation of each new centroid in `update`."""
    lines, center = [], parameters.center
    for cluster, (rows, sums, centroid, is_relocated) in enumerate(update.clusters):
        result = format_centroid(centroid)
        if rows:
            members = join_with_and([point_names[row] for row in rows], len(rows))
            division = f"{format_sums(sums)} / {len(rows)} = " if center.is_mean else ""
            lines.append(f"c{cluster} = {center.name} of {members} = {division}{result}")
        else:
            verb = "moves to" if is_relocated else "stays at"
            lines.append(f"c{cluster} has no points, and {verb} {result}")
    return lines


def describe_termination(solution: Solution) -> str:
    if solution.is_converged:
        return "No point changed cluster, so the run has converged."
    return "The run stops here without having converged."
