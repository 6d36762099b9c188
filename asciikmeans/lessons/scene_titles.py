"""Titles for the scenes of a lesson that is written from the player."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from asciikmeans.lessons.marks import Mark
from asciikmeans.runs.run import Run
from asciikmeans.text import capitalize_first

_TOPICS_BY_VIEW = {
    "table": "Distance table",
    "silhouette": "Silhouette plot",
    "truth": "True classes",
    "profile": "Cluster profiles",
    "members": "Cluster members",
    "bowl": "Why the mean",
    "a-and-b": "Silhouette of a point",
    "side-by-side": "Comparison",
    "restarts": "Restarts",
    "elbow": "Choosing k",
}


def format_run_title(run: Run) -> str:
    return f"{run.config.algorithm.title} on {run.dataset.name or 'the points'}, k={run.config.k}"


def format_marks_title(marks: Sequence[Mark]) -> str:
    """Return the title of the scene whose stops are `marks`."""
    fields, run = marks[0].scene_fields, marks[0].runs[-1]
    if "title" in fields:
        return str(fields["title"])
    view_name, subject = fields["view"], run.dataset.name or "points"
    if view_name == "run":
        topic = _describe_steps(run, marks[0].stop_number, marks[-1].stop_number)
    elif fields.get("method", "truth") != "truth":
        topic = f"Comparison with {fields['method']}"
    else:
        topic = _TOPICS_BY_VIEW.get(view_name, capitalize_first(view_name))
    if view_name == "elbow" or (view_name == "run" and not marks[-1].stop_number):
        return f"{topic}: {subject}"
    k_values = dict.fromkeys(f"k={marked_run.config.k}" for marked_run in marks[0].runs)
    return f"{topic}: {subject}, {' and '.join(k_values)}"


def number_duplicate_titles(titles: Iterable[str]) -> Iterator[str]:
    """Yield `titles` with a number after each repeat, because `include` selects by title."""
    counts = Counter[str]()
    for title in titles:
        counts[title] += 1
        yield title if counts[title] == 1 else f"{title} ({counts[title]})"


def _describe_steps(run: Run, first_position: int, last_position: int) -> str:
    if not last_position:
        return "The data"
    first, last = (
        run.get_state_summary(max(position, 1)) for position in (first_position, last_position)
    )
    if last.is_initialization:
        return "Initialization"
    if last.converged:
        return "Result" if first_position == last_position else "Convergence"
    first_iteration = max(first.iteration, 1)
    if first_iteration >= last.iteration:
        return f"Iteration {last.iteration}"
    return f"Iterations {first_iteration} to {last.iteration}"
