"""This module lays out one page per student, and a compact answer key for the class."""

from collections.abc import Collection, Iterator, Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from asciikmeans.datasets.builtin.exercises import (
    MAX_PROBLEM_COORDINATE,
    PROBLEM_ITERATIONS,
    Problem,
)
from asciikmeans.engine.centers import CENTERS
from asciikmeans.engine.kmeans.generator import kmeans
from asciikmeans.engine.metrics.builtin import METRICS
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.exporters.worksheets import sentences
from asciikmeans.exporters.worksheets.document import CONTENT_BOX, Cell, Document, Table
from asciikmeans.exporters.worksheets.extra_questions import EXTRA_QUESTIONS, ExtraQuestion
from asciikmeans.exporters.worksheets.number_format import format_decimal, format_decimal_point
from asciikmeans.exporters.worksheets.question_plot import draw_question_plot
from asciikmeans.exporters.worksheets.solution import Solution, compute_solution
from asciikmeans.renderers.matplotlib.canvas import Box, plot_style_context
from asciikmeans.renderers.matplotlib.fonts import measure_text

_PLOT_SIZE, _INSTRUCTIONS_LEFT = 245, 305
_POINT_COLUMN_WIDTH, _LABEL_COLUMN_WIDTH = 76, 41
_KEY_FONT_SIZE, _KEY_LINE_HEIGHT, _KEY_INDENT = 8, 11.5, 48


class ClassSheet(NamedTuple):
    """One student's problem, with its solution and extra questions."""

    number: int
    solution: Solution
    extra_questions: list[ExtraQuestion]


def build_class_sheets(
    problems: Sequence[Problem], metric_name: str, question_names: Collection[str], seed: int
) -> list[ClassSheet]:
    """Solve `problems`, and add the `EXTRA_QUESTIONS` in `question_names` to each."""
    metric, sheets = METRICS[metric_name], []
    parameters = Parameters(metric, CENTERS[metric.default_center])
    # Separate streams keep each question the same whichever others are asked.
    rngs = {name: Rng(seed, name) for name in EXTRA_QUESTIONS if name in question_names}
    for number, (points, centroids) in enumerate(problems, 1):
        states = list(kmeans(points, len(centroids), init=centroids, metric=metric_name))
        solution = compute_solution(points, states, parameters)
        questions = [EXTRA_QUESTIONS[name](solution, rng) for name, rng in rngs.items()]
        sheets.append(ClassSheet(number, solution, questions))
    return sheets


@plot_style_context()
def build_student_page(sheet: ClassSheet, sheet_count: int, seed: int) -> Document:
    solution, document = sheet.solution, Document()
    document.add_title(f"k-means by hand: sheet {sheet.number}", has_name_field=True)
    plot_box = Box(CONTENT_BOX.x, document.y, _PLOT_SIZE, _PLOT_SIZE)
    draw_question_plot(
        document.canvas,
        plot_box,
        np.array(solution.points, dtype=float),
        ascii_uppercase[: len(solution.points)],
        np.array(solution.initial_centroids, dtype=float),
        ("x", "y"),
        [np.arange(MAX_PROBLEM_COORDINATE + 2.0)] * 2,
    )
    for text in (
        sentences.describe_task(solution),
        sentences.describe_initialization(solution, format_decimal_point),
        "Repeat these steps until no point changes cluster.",
        *sentences.describe_steps(solution.parameters, objective_steps="step 2"),
    ):
        document.add_paragraph(text, left=_INSTRUCTIONS_LEFT)
    document.y = max(document.y, plot_box.bottom + 6)
    document.add_table(_build_answer_table(solution, 17 if sheet.extra_questions else 24))
    top, question_count = document.y, len(sheet.extra_questions)
    for index, question in enumerate(sheet.extra_questions):
        document.y = top + (CONTENT_BOX.bottom - top) * index / question_count
        document.add_paragraph(f"{index + 5}. {question.text}")  # after the four steps
    document.add_footers(f"Sheet {sheet.number} of {sheet_count}, seed {seed}")
    return document


@plot_style_context()
def build_class_key(sheets: Sequence[ClassSheet], seed: int) -> Document:
    document, parameters = Document(), sheets[0].solution.parameters
    document.add_title(f"k-means by hand: answer key (seed {seed})")
    document.add_paragraph(
        f"Each iteration lists the clusters from c0 on, the {parameters.metric.objective_name} "
        f"point by point from A, and the new {parameters.center.name}s."
    )
    for sheet in sheets:
        lines = list(_format_solution_lines(sheet.solution))
        lines += [line for question in sheet.extra_questions for line in question.answer_lines]
        document.reserve_height(_KEY_LINE_HEIGHT * len(lines))
        unit_width = max(measure_text(line, 1, is_monospace=True) for line in lines)
        font_size = min(_KEY_FONT_SIZE, (CONTENT_BOX.width - _KEY_INDENT) / unit_width)
        canvas, x, y = document.canvas, CONTENT_BOX.x, document.y + _KEY_LINE_HEIGHT / 2
        canvas.add_text(x, y, f"Sheet {sheet.number}", _KEY_FONT_SIZE, "k", is_bold=True)
        for line in lines:
            canvas.add_text(x + _KEY_INDENT, y, line, font_size, "k", is_monospace=True)
            y += _KEY_LINE_HEIGHT
        document.y += _KEY_LINE_HEIGHT * len(lines) + 7
    document.add_footers()
    return document


def _build_answer_table(solution: Solution, row_height: float) -> Table:
    """Return an empty table with one group of columns per iteration."""
    k, objective_name = len(solution.initial_centroids), solution.parameters.metric.objective_name
    centroid_names = [f"c{cluster}" for cluster in range(k)]
    titles = [Cell(f"Iteration {index + 1}", True, k + 1) for index in range(PROBLEM_ITERATIONS)]
    headings = ["Point", *[*centroid_names, "Cluster"] * PROBLEM_ITERATIONS]
    rows = [[Cell("", True), *titles], list(map(Cell, headings))]
    for name, point in zip(ascii_uppercase, solution.points, strict=False):
        rows.append([Cell(f"{name} {format_decimal_point(point)}"), *[Cell()] * len(headings[1:])])
    for text in (objective_name, *(f"new {name}" for name in centroid_names)):
        rows.append([Cell(text), *[Cell(column_span=k + 1)] * PROBLEM_ITERATIONS])
    group_width = (CONTENT_BOX.width - _POINT_COLUMN_WIDTH) / PROBLEM_ITERATIONS
    group_widths = [*[(group_width - _LABEL_COLUMN_WIDTH) / k] * k, _LABEL_COLUMN_WIDTH]
    return Table(rows, [_POINT_COLUMN_WIDTH, *group_widths * PROBLEM_ITERATIONS], row_height)


def _format_solution_lines(solution: Solution) -> Iterator[str]:
    """Yield one line per iteration: the clusters, the objective and the new centroids."""
    for iteration in solution.iterations:
        clusters = " | ".join(
            "".join(ascii_uppercase[row] for row in rows) for rows in iteration.cluster_rows
        )
        centroids = "no change"
        if iteration.update:
            centroids = " ".join(
                format_decimal_point(cluster.centroid).replace(" ", "")
                for cluster in iteration.update.clusters
            )
        terms = "+".join(map(format_decimal, iteration.assigned_costs))
        yield (
            f"{iteration.number}: {clusters}  {solution.parameters.metric.objective_name} "
            f"{terms} = {format_decimal(iteration.objective)}  -> {centroids}"
        )
