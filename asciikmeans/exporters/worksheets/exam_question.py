"""This module lays out a worksheet as a printable exam question, and as its answer key."""

import numpy as np

from asciikmeans.errors import InputError
from asciikmeans.exporters.worksheets import sentences
from asciikmeans.exporters.worksheets.document import (
    CONTENT_BOX,
    Cell,
    Document,
    Table,
    measure_column_width,
)
from asciikmeans.exporters.worksheets.number_format import (
    NumberFormat,
    format_decimal,
    format_decimal_point,
)
from asciikmeans.exporters.worksheets.question_plot import draw_question_plot
from asciikmeans.exporters.worksheets.solution import Iteration
from asciikmeans.exporters.worksheets.worksheet import WORKSHEET_LIMITS, Worksheet
from asciikmeans.renderers.matplotlib.canvas import Box, plot_style_context
from asciikmeans.text import format_count

# The count is fixed, because one table per iteration would reveal when the run converges.
_ANSWER_TABLE_COUNT = 4
_PLOT_HEIGHT, _NUMBER_LINE_HEIGHT, _MIN_PLOT_WIDTH = 235, 70, 240
_MAX_POINT_COLUMN_WIDTH, _LABEL_COLUMN_WIDTH = 140, 62
_HEADING_HEIGHT = 18
_MAX_NAME_LENGTH = 60  # characters, so that a table row always fits on a page


@plot_style_context()
def build_question(worksheet: Worksheet) -> Document:
    """Return the question. It omits the dataset's name and seed, which reproduce the answer."""
    solution, parameters = worksheet.solution, worksheet.solution.parameters
    if worksheet.starts_from_search and solution.initial_labels == solution.iterations[-1].labels:
        raise InputError(
            "The search ends at the final clusters, so the question would show its answer. "
            "Leave out --best and --rescue, or choose the centroids with --start."
        )
    document = Document()
    document.add_title("k-means by hand", has_name_field=True)
    document.add_paragraph(sentences.describe_task(solution))
    document.add_paragraph(sentences.describe_initialization(solution, format_decimal_point))
    document.y += 6
    _add_points(document, worksheet)
    iteration_limit = ""
    if parameters.max_iter <= WORKSHEET_LIMITS["iterations"]:
        iteration_limit = f", for at most {format_count(parameters.max_iter, 'iteration')}"
    document.add_paragraph(f"Repeat these steps until no point changes cluster{iteration_limit}.")
    for step in sentences.describe_steps(parameters):
        document.add_paragraph(step)
    # The rule is always stated, so that its presence does not reveal an empty cluster.
    empty_rule = sentences.describe_empty_cluster_rule(parameters.empty_policy == "relocate")
    document.add_paragraph(
        f"{empty_rule} Give exact values. You may not need every table; if you need more, "
        "continue on a separate sheet."
    )
    table = _build_answer_table(worksheet)
    for number in range(1, min(_ANSWER_TABLE_COUNT, parameters.max_iter) + 1):
        document.reserve_height(_HEADING_HEIGHT + table.measure_height())
        document.add_paragraph(f"Iteration {number}", is_bold=True)
        document.add_table(table)
    document.add_footers()
    return document


@plot_style_context()
def build_answer_key(worksheet: Worksheet) -> Document:
    """Return the key, with each iteration's distances, clusters, objective and centroids."""
    solution, document = worksheet.solution, Document()
    number_format = NumberFormat.from_points(solution.points)
    document.add_title("k-means by hand: answer key")
    centroids = sentences.format_initial_centroids(solution, number_format.format_point)
    document.add_paragraph(
        f"The initial centroids are {centroids}. Each table gives the "
        f"{sentences.get_cost_name(solution.parameters)} from each point to each centroid, "
        f"with the nearest centroid in bold. {sentences.TIE_RULE}"
    )
    for iteration in solution.iterations:
        _add_iteration(document, worksheet, iteration, number_format)
    document.add_paragraph(sentences.describe_termination(solution), is_bold=True)
    document.add_footers(f"Answer key, seed {worksheet.run.config.seed}")
    return document


def _add_points(document: Document, worksheet: Worksheet) -> None:
    """Add the table of points and, for one or two columns, a plot beside or below it."""
    solution, dataset = worksheet.solution, worksheet.run.dataset
    names, columns = _get_point_names(worksheet), list(map(_truncate_name, dataset.columns))
    texts = [["Point", *columns]]
    texts += [
        [name, *map(format_decimal, point)]
        for name, point in zip(names, solution.points, strict=True)
    ]
    centroids = np.array(solution.initial_centroids, dtype=float)
    if solution.initial_labels is not None:
        centroids = centroids[:0]  # calculating them is part of the question
        for row, label in zip(texts, ["Initial cluster", *solution.initial_labels], strict=True):
            row.append(str(label))
    widths = [
        max(measure_column_width(column, _MAX_POINT_COLUMN_WIDTH), 44)
        for column in zip(*texts, strict=True)
    ]
    scale = min(CONTENT_BOX.width / sum(widths), 1)
    widths = [width * scale for width in widths]
    rows = [[Cell(text, row is texts[0]) for text in row] for row in texts]
    top, page_count = document.y, len(document.pages)
    document.add_table(Table(rows, widths))
    if len(columns) > 2:
        return
    height = _PLOT_HEIGHT if len(columns) == 2 else _NUMBER_LINE_HEIGHT
    left = CONTENT_BOX.x + sum(widths) + 30
    is_beside_table = len(columns) == 2 and CONTENT_BOX.right - left >= _MIN_PLOT_WIDTH
    if not is_beside_table or len(document.pages) > page_count:
        document.reserve_height(height)
        left, top = CONTENT_BOX.x, document.y
    box = Box(left, top, CONTENT_BOX.right - left, height)
    draw_question_plot(document.canvas, box, dataset.coordinates, names, centroids, columns)
    document.y = max(document.y, box.bottom + 8)


def _build_answer_table(worksheet: Worksheet) -> Table:
    k = len(worksheet.solution.initial_centroids)
    objective_name = worksheet.solution.parameters.metric.objective_name
    headings = ["Point", *(f"c{cluster}" for cluster in range(k)), "Cluster"]
    point_texts = _format_points(worksheet)
    objective_texts = [
        f"{objective_name[0].upper()}{objective_name[1:]} after step {n}" for n in "23"
    ]
    rows = [
        [Cell(heading, True) for heading in headings],
        *([Cell(text), *[Cell()] * (k + 1)] for text in point_texts),
        [Cell(objective_texts[0]), Cell(column_span=k + 1)],
        [Cell("New centroids"), *[Cell()] * (k + 1)],
        [Cell(objective_texts[1]), Cell(column_span=k + 1)],
    ]
    return Table(rows, _compute_column_widths([*point_texts, *objective_texts], k), 17.5)


def _add_iteration(
    document: Document, worksheet: Worksheet, iteration: Iteration, number_format: NumberFormat
) -> None:
    parameters, names = worksheet.solution.parameters, _get_point_names(worksheet)
    objective_name = parameters.metric.objective_name
    format_value, format_point = number_format.format_with_decimal, number_format.format_point
    clusters = "; ".join(
        f"cluster {cluster} = {{{', '.join(names[row] for row in rows)}}}"
        for cluster, rows in enumerate(iteration.cluster_rows)
    )
    lines = [
        f"{clusters[0].upper()}{clusters[1:]}.",
        f"After assigning, {objective_name} = {format_value(iteration.objective)}.",
    ]
    if update := iteration.update:
        lines += sentences.describe_update(update, parameters, names, format_point, format_point)
        objective = format_value(update.objective)
        lines.append(f"After moving the centroids, {objective_name} = {objective}.")
    table = _build_distance_table(worksheet, iteration, number_format)
    document.y += 6
    document.reserve_height(_HEADING_HEIGHT * (len(lines) + 2) + table.measure_height())
    document.add_paragraph(f"Iteration {iteration.number}", is_bold=True)
    document.add_table(table)
    for line in lines:
        document.add_paragraph(line.replace("= ≈", "≈ "))


def _build_distance_table(
    worksheet: Worksheet, iteration: Iteration, number_format: NumberFormat
) -> Table:
    centroid_texts = [
        f"c{cluster} {number_format.format_point(centroid)}"
        for cluster, centroid in enumerate(iteration.centroids)
    ]
    rows = [[Cell(heading, True) for heading in ("Point", *centroid_texts, "Cluster")]]
    point_texts = _format_points(worksheet)
    for row, text in enumerate(point_texts):
        cost_cells = [
            Cell(number_format.format_with_decimal(cost), cluster == iteration.labels[row])
            for cluster, cost in enumerate(iteration.costs[row])
        ]
        rows.append([Cell(text), *cost_cells, Cell(sentences.format_label(iteration, row))])
    return Table(rows, _compute_column_widths(["Point", *point_texts], len(centroid_texts)))


def _compute_column_widths(row_headings: list[str], k: int) -> list[float]:
    """Return the widths of the point column, `k` distance columns and the cluster column."""
    first_width = measure_column_width(row_headings, _MAX_POINT_COLUMN_WIDTH)
    distance_width = (CONTENT_BOX.width - first_width - _LABEL_COLUMN_WIDTH) / k
    return [first_width, *[distance_width] * k, _LABEL_COLUMN_WIDTH]


def _format_points(worksheet: Worksheet) -> list[str]:
    """Return each point's name, with its coordinates if they all fit on one line."""
    names = _get_point_names(worksheet)
    pairs = zip(names, worksheet.solution.points, strict=True)
    texts = [f"{name} {format_decimal_point(point)}" for name, point in pairs]
    is_too_wide = measure_column_width(texts, CONTENT_BOX.width) > _MAX_POINT_COLUMN_WIDTH
    return names if is_too_wide else texts


def _get_point_names(worksheet: Worksheet) -> list[str]:
    return list(map(_truncate_name, worksheet.point_names))


def _truncate_name(name: str) -> str:
    return name if len(name) <= _MAX_NAME_LENGTH else f"{name[: _MAX_NAME_LENGTH - 1]}…"
