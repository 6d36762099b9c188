"""Parse lesson text: Markdown for emphasis, code, lists and headings, and TeX for formulas."""

import re
from collections.abc import Callable, Iterator
from functools import cache

lazy from markdown_it import MarkdownIt
lazy from mdit_py_plugins.dollarmath import dollarmath_plugin

from asciikmeans.lessons.ascii_math import format_ascii_math
from asciikmeans.rich_text import RichText, TextLine, TextSpan, parse_text_lines
from asciikmeans.text import sanitize_multiline_text

_FORMULA_INDENT = 2
_MARKUP_PATTERN = re.compile(r"[\\`$*_#]")


def parse_markup(source: str, substitute: Callable[[str], str]) -> RichText:
    """Return `source` as styled lines. `substitute` replaces the placeholders outside formulas.

    It is applied after parsing, so that a value is never read as markup.
    """
    lines, is_fenced = list[TextLine](), False
    for line in parse_text_lines(sanitize_multiline_text(source)):
        if line.text.startswith("```") and not line.indent:
            is_fenced = not is_fenced
            continue
        if is_fenced:
            line = line._replace(indent=line.indent + 1)
        elif not line.is_code:
            line = line._replace(spans=tuple(_parse_spans(line.text)))
        spans = (
            item if item.tex else item._replace(text=substitute(item.text)) for item in line.spans
        )
        line = line._replace(spans=tuple(spans))
        if line.is_formula:
            lines.append(line._replace(indent=_FORMULA_INDENT))
        elif "\n" in line.text:  # a placeholder for a block of code
            lines += parse_text_lines(" " * line.indent + line.text)
        else:
            lines.append(line)
    return RichText.from_lines(lines, source)


def escape_markup(text: str) -> str:
    """Return the source that `parse_markup` reads as the plain `text`. Braces are unchanged."""
    return "\n".join(
        line
        if line[:1].isspace() and not line.lstrip().startswith("- ")
        else _MARKUP_PATTERN.sub(r"\\\g<0>", line)
        for line in text.split("\n")
    )


def _parse_spans(text: str) -> Iterator[TextSpan]:
    if not re.search(r"[\\`$#]|\*\D|(?<!\w)_", text):  # most captions need no parser
        yield TextSpan(text)
        return
    text, heading_count = re.subn(r"^#{1,6} +", "", re.sub(r"^\* ", "- ", text))
    bold_depth, italic_depth = heading_count, 0
    for token in _create_parser().parseInline(text)[0].children or ():
        if token.tag == "strong":
            bold_depth += token.nesting
        elif token.tag == "em":
            italic_depth += token.nesting
        elif token.type.startswith("math"):
            yield TextSpan(format_ascii_math(token.content), tex=token.content)
        elif token.content:
            is_code = token.type == "code_inline"
            yield TextSpan(token.content, bold_depth > 0, italic_depth > 0, is_code)


@cache
def _create_parser() -> MarkdownIt:
    # As in Pandoc, "$5 or $6" is not a formula.
    return (
        MarkdownIt("zero")
        .enable(["emphasis", "backticks", "escape"])
        .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    )
