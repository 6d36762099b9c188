"""HTML for tables and for narration."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.figures.tables import Table, TableCell
from asciikmeans.rich_text import TextLine, TextSpan, parse_text_lines
from asciikmeans.text import find_centroid_labels
lazy from asciikmeans.renderers.matplotlib.formulas import render_formula_svg


def render_html_table(table: Table) -> str:
    """Return `table` with header cells for its rows and columns, followed by its footnotes."""
    headings = (
        "<tr>"
        + "".join(f'<th scope="col"{_get_hue_class(text)}>{_allow_breaks(text)}' for text in row)
        for row in table.headings
    )
    rows = (
        f'<tr><th scope="row"{_get_hue_class(name.text)}>{escape(name.text + name.suffix)}'
        + "".join(map(_render_cell, cells))
        for name, *cells in table.rows
    )
    footnotes = (f"<li{_get_hue_class(text)}>{escape(text)}" for text in table.format_footnotes())
    return (
        f'<table class="{type(table).__name__}"><thead>{"".join(headings)}'
        f"<tbody>{''.join(rows)}</table><ul>{''.join(footnotes)}</ul>"
    )


def render_html_text(text: str, headline: str = "") -> Iterator[str]:
    """Yield `text` as paragraphs, lists and code. `headline` is bold where it starts a line."""
    for (is_item, is_code), group in groupby(
        parse_text_lines(text), lambda line: (line.is_item, line.is_code)
    ):
        lines = [line for line in group if line.text]
        if is_code:  # each line wraps with a hanging indent
            spans = (
                f'<span style="--indent:{line.indent}">'
                f"{' ' * line.indent}{escape(line.text)}</span>"
                for line in lines
            )
            yield f"<pre>{''.join(spans)}</pre>"
        elif is_item:
            yield f"<ul>{''.join(f'<li>{_render_spans(line)[2:]}' for line in lines)}</ul>"
        else:
            for line in lines:
                if headline and line.text.startswith(headline):
                    rest = line.text.removeprefix(headline)
                    line = TextLine((TextSpan(headline, is_bold=True), TextSpan(rest)))
                yield f"<p{' class=display' * line.is_formula}>{_render_spans(line)}</p>"


def _render_spans(line: TextLine) -> str:
    parts = []
    for span in line.spans:
        html = (
            render_formula_svg(span.tex, escape(span.text))
            if span.tex
            else escape(span.text, quote=False)
        )
        for tag, is_used in ("code", span.is_code), ("i", span.is_italic), ("b", span.is_bold):
            html = f"<{tag}>{html}</{tag}>" if is_used else html
        parts.append(html)
    return "".join(parts)


def _allow_breaks(heading: str) -> str:
    """Return `heading` as HTML in which a coordinate tuple may wrap on a narrow screen."""
    return escape(heading).replace(",", ",<wbr>") if heading.startswith("(") else escape(heading)


def _render_cell(cell: TableCell) -> str:
    attributes = _get_hue_class(cell.text)
    if cell.shade or cell.is_highlighted:
        attributes = f' class="shade{cell.shade}"'  # a highlighted cell has shade 0
    return f"<td{attributes}>{escape(cell.text)}<span>{escape(cell.suffix)}</span>"


def _get_hue_class(text: str) -> str:
    classes = (
        f' class="hue{get_hue_offset(cluster)}"' for _, cluster in find_centroid_labels(text)
    )
    return next(classes, "")
