"""Search for the layout of the data that a program expects, guided by its code and its errors."""

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from asciikmeans.checker.execution.conventions import InputDomain
from asciikmeans.checker.execution.protocol import FileFormat, Question, Reply
from asciikmeans.checker.execution.submission import Attempt

_POINT_COUNT, _MAX_POINT_COUNT = 48, 1000
_COLUMN_COUNTS = 2, 3, 4, 5
_BOUNDS = (1, 100), (1, 10), (0.01, 1), (-5, 5)  # a program may divide by a coordinate
_MAX_LAYOUTS_THAT_RUN, _MAX_ARGUMENT_COUNT = 3, 6


class InputLayout(NamedTuple):
    """What a program is given: its command-line arguments, and its points and their format."""

    argument_questions: tuple[Question, ...]
    file_format: FileFormat = FileFormat(uses_own_files=True)
    domain: InputDomain = InputDomain()


def generate_probes(
    text: str, layout: InputLayout, run_program: Callable[[InputLayout, int], Attempt]
) -> Iterator[tuple[InputLayout, Attempt]]:
    """Yield variants of `layout` for the program `text`, each with the attempt to run it.

    The second argument of `run_program` is a seed.
    """
    running_layout_count = 0
    for point_count, column_count, delimiter in product(
        _list_point_counts(text), _list_column_counts(text), _list_delimiters(text)
    ):
        column_count = max(column_count, len(layout.file_format.column_names))
        next_layout: InputLayout | None = layout._replace(
            file_format=layout.file_format._replace(delimiter=delimiter),
            domain=InputDomain(
                column_count, None, point_count, _BOUNDS[0], layout.domain.is_integer
            ),
        )
        while next_layout:
            layout = next_layout
            yield layout, (attempt := run_program(layout, 0))
            next_layout = _correct_layout(text, layout, attempt.reply)
        has_own_data = attempt.reply.supplied_points is None
        if not _has_reached_loop(attempt.reply):
            if has_own_data and not layout.file_format.uses_own_files:
                return
            layout = layout._replace(file_format=layout.file_format._replace(uses_own_files=False))
            continue
        # Fixed initial centroids suit only one range, and random ones may leave a cluster empty.
        may_need_retries = attempt.has_answer or attempt.reply.divided_by_zero
        for seed, bounds in enumerate(_BOUNDS * (2 if may_need_retries else 1), 2):
            variant = layout._replace(domain=layout.domain._replace(bounds=bounds))
            yield variant, run_program(variant, seed)
        running_layout_count += 1
        if running_layout_count == _MAX_LAYOUTS_THAT_RUN or has_own_data:
            return


def _has_reached_loop(reply: Reply) -> bool:
    has_iterated = any(run.is_finished and len(run.snapshots) > 2 for run in reply.loop_runs)
    return has_iterated or reply.divided_by_zero or bool(reply.loop_runs and not reply.failure)


def _correct_layout(text: str, layout: InputLayout, reply: Reply) -> InputLayout | None:
    """Return `layout` with the argument, integers or names that `reply` calls for, or None."""
    questions, file_format, domain = layout
    message = reply.failure.message if reply.failure else ""
    has_started = reply.loop_runs or reply.supplied_points is not None
    if "argv" in text and not has_started and len(questions) < _MAX_ARGUMENT_COUNT:
        return layout._replace(argument_questions=(*questions, Question.UNKNOWN))
    if re.search(
        r"invalid literal for int\(\).*: '-?\d+\.\d+\W*$|^TypeError: Cannot cast", message
    ):
        return (
            None if domain.is_integer else layout._replace(domain=domain._replace(is_integer=True))
        )
    if not re.search(r"^KeyError|'(DataFrame|Series|Pandas)' object has no|Usecols", message):
        return None
    missing_names = (
        name
        for name in re.findall(r"'([^']+)'", message)
        if re.search(rf"['.]{re.escape(name)}(?![\w(])", text)
        and name not in ("str", "object", "DataFrame", "Series", "Pandas")
    )
    names = tuple(dict.fromkeys([*file_format.column_names, *missing_names]))
    if names == file_format.column_names:
        return None
    return InputLayout(
        questions,
        file_format._replace(column_names=names),
        domain._replace(column_count=max(domain.column_count or 0, len(names))),
    )


def _list_delimiters(text: str) -> list[str]:
    literals = re.findall(r"(?:split\(|sep=|delimiter=)'(\\t|[^'\w\\]{1,4})'", text)
    return list(dict.fromkeys([*(item.replace("\\t", "\t") for item in literals), ",", " "]))


def _list_column_counts(text: str) -> list[int]:
    """Return small counts, and then those that indices and lists of names in `text` suggest."""
    largest_index = max(map(int, re.findall(r"[\[:] ?(\d\d?)[\]:]", text)), default=0)
    name_lists = re.findall(r"\[(?:'[^']*', )+'[^']*'\]", text)[:2]
    counts = [largest_index + 1, largest_index + 2, *(item.count("', ") + 1 for item in name_lists)]
    return list(dict.fromkeys([*_COLUMN_COUNTS, *counts, 16, 1]))


def _list_point_counts(text: str) -> list[int]:
    """Return a small count, and then the constants in `text` that may be the size of the data."""
    draws = re.findall(r"(?:randint|randrange|choice|sample)\((?:range\()?(?:[01], )?(\d+)", text)
    constants = re.findall(r"(?<![\w.])(?<![*/] )\d+(?![\w.])", text)
    numbers = dict.fromkeys(map(int, draws + constants))
    counts = [count for count in numbers if _POINT_COUNT // 4 < count <= _MAX_POINT_COUNT]
    return [_POINT_COUNT, *counts[:3], *(count + 1 for count in counts[:2])]
