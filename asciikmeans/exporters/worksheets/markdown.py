"""This module writes a worksheet and its solution as Markdown."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO

from asciikmeans.exporters.deck import ExportRequest
from asciikmeans.exporters.worksheets import sentences
from asciikmeans.exporters.worksheets.number_format import NumberFormat, format_tuple
from asciikmeans.exporters.worksheets.solution import ExactPoint, Iteration
from asciikmeans.exporters.worksheets.worksheet import Worksheet, build_worksheet
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.renderers.terminal.plot.scatter_plot import render_scatter_plot
from asciikmeans.runs.run import Run
from asciikmeans.text import format_number
from asciikmeans.views.plot_content import PlotContent
from asciikmeans.views.step_panels import build_scatter
from asciikmeans.work import Work


def write_markdown_worksheet(run: Run, request: ExportRequest, file: BinaryIO) -> Work[None]:
    """Write `run` to `file` as an exercise, with a solution if `request.includes_solution`."""
    renderer = _MarkdownRenderer((yield from build_worksheet(run)))
    blocks = list(renderer.render_exercise())
    if request.includes_solution:
        blocks += renderer.render_solution()
    file.write(("\n\n".join(blocks) + "\n").encode())


class _MarkdownRenderer:
    """This renderer generates the Markdown blocks of a worksheet."""

    def __init__(self, worksheet: Worksheet) -> None:
        self.run, self.solution = worksheet.run, worksheet.solution
        self.parameters = self.solution.parameters
        self.point_names = list(map(_escape_markdown, worksheet.point_names))
        self.has_integer_points = NumberFormat.from_points(self.solution.points).has_integer_points

    def render_exercise(self) -> Iterator[str]:
        """Yield the blocks of the problem statement."""
        dataset, solution = self.run.dataset, self.solution
        yield "# k-means by hand"
        source = [] if dataset.name == "exercise" else [_escape_markdown(dataset.name)]
        if dataset.seed is not None:
            source.append(f"seed {dataset.seed}")
        yield f"## Exercise ({', '.join(source)})"
        yield sentences.describe_task(solution)
        header = ["point", *map(_escape_markdown, dataset.columns)]
        rows = [
            [name, *map(self._format_value, point)]
            for name, point in zip(self.point_names, solution.points, strict=True)
        ]
        if solution.initial_labels is not None:
            header.append("initial cluster")
            for row, label in zip(rows, solution.initial_labels, strict=True):
                row.append(str(label))
        yield _format_markdown_table(header, rows)
        yield sentences.describe_initialization(solution, self._format_centroid)
        if len(dataset.columns) <= 2:
            yield self._render_plot()
        yield "Repeat these steps until no point changes cluster."
        steps = "\n".join(sentences.describe_steps(self.parameters))
        yield steps.replace(sentences.TIE_RULE, f"**{sentences.TIE_RULE}**")
        if any(state.empty for state in self.run):
            yield sentences.describe_empty_cluster_rule(any(state.relocated for state in self.run))

    def render_solution(self) -> Iterator[str]:
        """Yield the blocks of the worked solution."""
        yield "## Solution"
        cost_name = sentences.get_cost_name(self.parameters)
        yield f"The tables hold each {cost_name}. The smallest in a row is in bold."
        if self.solution.initial_labels is not None:
            centroids = sentences.format_initial_centroids(self.solution, self._format_centroid)
            yield f"The initial centroids are {centroids}."
        for iteration in self.solution.iterations:
            yield f"### Iteration {iteration.number}"
            yield self._render_distance_table(iteration)
            yield f"After assigning, {self._format_objective(iteration.objective)}."
            if update := iteration.update:
                lines = sentences.describe_update(
                    update,
                    self.parameters,
                    self.point_names,
                    self._format_point,
                    self._format_centroid,
                )
                yield "\n".join(f"- {line}" for line in lines)
                yield f"After moving the centroids, {self._format_objective(update.objective)}."
        yield sentences.describe_termination(self.solution)

    def _render_plot(self) -> str:
        initial_state = [state for state in self.run if state.is_initialization][-1]
        content = PlotContent(
            self.run.dataset, initial_state, initial_centroids=self.run.config.initial_centroids
        )
        display = DisplayOptions(frozenset(), color_depth=ColorDepth.NONE)
        text = render_scatter_plot(build_scatter(content, display), (44, 14), display).to_text()
        return "\n".join(f"    {line}".rstrip() for line in text.split("\n"))

    def _render_distance_table(self, iteration: Iteration) -> str:
        rows = []
        for row, point in enumerate(self.solution.points):
            cells, label = (
                list(map(self._format_value, iteration.costs[row])),
                iteration.labels[row],
            )
            cells[label] = f"**{cells[label]}**"
            point_cell = f"{self.point_names[row]} {self._format_point(point)}"
            rows.append([point_cell, *cells, sentences.format_label(iteration, row)])
        centroid_cells = [
            f"c{cluster} {self._format_centroid(centroid)}"
            for cluster, centroid in enumerate(iteration.centroids)
        ]
        return _format_markdown_table(["point", *centroid_cells, "cluster"], rows)

    def _format_objective(self, objective: Fraction) -> str:
        return f"{self.parameters.metric.objective_name} = **{self._format_value(objective)}**"

    def _format_value(self, value: Fraction, as_fraction: bool = False) -> str:
        """Return `value` as an exact decimal of up to six digits, a fraction or an approximation.

        Fractions are used only if all point coordinates are integers. `as_fraction` prefers a
        fraction to a decimal when the denominator is at most 20.
        """
        is_fraction = self.has_integer_points and value.denominator < 10_000
        if value.denominator == 1 or (as_fraction and is_fraction and value.denominator <= 20):
            return str(value)
        if 10**6 % value.denominator == 0:
            return f"{float(value):.6f}".rstrip("0")
        if is_fraction:
            return f"{value} (about {format_number(float(value))})"
        return f"about {format_number(float(value), extra_digits=2)}"

    def _format_point(self, point: ExactPoint) -> str:
        return format_tuple(point, self._format_value)

    def _format_centroid(self, centroid: ExactPoint) -> str:
        return format_tuple(centroid, lambda value: self._format_value(value, as_fraction=True))


def _format_markdown_table(header: list[str], rows: list[list[str]]) -> str:
    alignment_row = [":--", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, alignment_row, *rows))


def _escape_markdown(text: str) -> str:
    return re.sub(r"""([\\`*_{}\[\]<>#|$&~^@!:"'])""", r"\\\1", text)
