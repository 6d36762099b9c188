"""The options shared by the command line, lessons and the player, with their parsers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from asciikmeans.datasets.typed_points import PointRows, parse_points, serialize_points
from asciikmeans.engine.algorithm import PARAMETER_OPTIONS, Algorithm, resolve_initializer_alias
from asciikmeans.engine.centers import CENTERS
from asciikmeans.engine.options import (
    Option,
    declare_option,
    get_declared_options,
    make_integer_parser,
    parse_probability,
)
from asciikmeans.engine.registry import ALGORITHMS, KMEANS
from asciikmeans.errors import InputError, UsageError
from asciikmeans.limits import MAX_RESTARTS, MAX_SEED
from asciikmeans.runs.shell_quoting import join_command_line, to_path_argument
from asciikmeans.text import format_exact, sanitize_text

PIPED_DATA, EDITED_DATA = "-", ""  # values of `data` that a command line cannot reopen
# Each of these options is mutually exclusive with `best`.
MANUAL_SEARCH_OPTIONS = ("init", "start", "start_labels", "restarts", "rescue")
# Unlike the characters themselves, these names need no shell quoting.
_CHARACTER_NAMES = {
    "comma": ",",
    "dot": ".",
    "semicolon": ";",
    "pipe": "|",
    "tab": "\t",
    "space": " ",
}
_CHARACTER_NAMES["\\t"] = "\t"


def parse_size(text: str) -> tuple[int, int]:
    """Parse `text` of the form "WxH" into (width, height)."""
    if not (match := re.fullmatch(r"\s*([1-9][0-9]{0,17})[xX]([1-9][0-9]{0,17})\s*", text)):
        raise InputError(f"needs a width and a height, such as 40x20, not '{sanitize_text(text)}'.")
    return int(match[1]), int(match[2])


def parse_names(text: str) -> tuple[str, ...]:
    """Split `text` at commas. A backslash escapes a comma that is part of a name."""
    return tuple(name.replace("\\,", ",").strip() for name in re.split(r"(?<!\\),", text))


def format_names(names: Iterable[object]) -> str:
    """Join `names` with commas, as the inverse of `parse_names`."""
    return ",".join(str(name).replace(",", "\\,") for name in names)


def _parse_label_list(text: str) -> tuple[int, ...]:
    return tuple(map(make_integer_parser(0), parse_names(text)))


def _parse_missing_codes(text: str) -> tuple[float, ...]:
    if text.strip() == "none":
        return ()
    try:
        return tuple(map(float, parse_names(text)))
    except ValueError:
        raise InputError(
            f"needs numbers such as -999,99, or none, not '{sanitize_text(text)}'."
        ) from None


def _parse_character(text: str) -> str:
    return _CHARACTER_NAMES.get(text.lower(), text)


def _format_character(character: str) -> str:
    return next((name for name, value in _CHARACTER_NAMES.items() if value == character), character)


def _parse_tile_size(text: str) -> tuple[int, int]:
    return (0, 0) if text.strip() == "none" else parse_size(text)


def _format_tile_size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}" if any(size) else "none"


def _format_missing_codes(codes: tuple[float, ...]) -> str:
    return ",".join(map(format_exact, codes)) or "none"


def _describe_algorithms() -> str:
    choices = ", ".join(f"{name} ({algorithm.title})" for name, algorithm in ALGORITHMS.items())
    return f"{choices}. [{KMEANS.name}]"


@dataclass(frozen=True)
class Settings:
    """The options that the user specified. None selects the dataset's or the global default."""

    data: str = "grid"

    algorithm: str | None = declare_option("NAME", _describe_algorithms())
    k: int | None = declare_option(
        "N", "Number of clusters. [the dataset's own, else 4]", make_integer_parser(1)
    )
    seed: int | None = declare_option(
        "N",
        "Seed for the generated data and the initialization. [random]",
        make_integer_parser(0, MAX_SEED),
    )
    init: str | None = declare_option(
        "NAME",
        "Initialization method: kmeans++, points (or random), partition, farthest, box or unit.",
        resolve_initializer_alias,
    )
    start: PointRows | None = declare_option(
        '"X,Y;X,Y"', "Initial centroids.", parse_points, serialize_points
    )
    start_labels: tuple[int, ...] | None = declare_option(
        "0,1,0", "Initial labels.", _parse_label_list, format_names
    )
    metric: str | None = declare_option(
        "NAME", "Distance metric: euclidean, manhattan or cosine. [euclidean; cosine for text]"
    )
    center: str | None = declare_option(
        "NAME", "Cluster center: mean, median or medoid. [median for manhattan, else mean]"
    )
    empty: str | None = declare_option(
        "NAME", "What to do with an empty cluster's centroid: relocate or keep."
    )
    max_iter: int | None = declare_option(
        "N", "Stop after N iterations. [1000]", make_integer_parser(1)
    )
    best: bool | None = declare_option("", "Use a fast multi-start search. [on for data files]")
    restarts: int | None = declare_option(
        "N", "Show the best run of N initializations.", make_integer_parser(1, MAX_RESTARTS)
    )
    rescue: bool | None = declare_option(
        "", "After convergence, try centroid swaps (local search)."
    )
    standardize: bool | None = declare_option(
        "", "Scale each column to z-scores before clustering."
    )

    data_seed: int | None = declare_option(
        "N", "Seed for the generated data alone. [--seed]", make_integer_parser(0, MAX_SEED)
    )
    size: tuple[int, int] | None = declare_option(
        "WxH", "Size of the random grid. [20x10]", parse_size, "{0[0]}x{0[1]}".format
    )
    density: float | None = declare_option(
        "P", "Probability that a grid cell holds a point. [0.2]", parse_probability
    )
    points: int | None = declare_option(
        "N", "Number of points in a generated dataset.", make_integer_parser(1)
    )

    columns: tuple[str, ...] | None = declare_option(
        "A,B", "Columns to cluster, by name or position from 1.", parse_names, format_names
    )
    text: str | None = declare_option("COLUMN", "Cluster this column's text, as TF-IDF vectors.")
    truth: str | None = declare_option("COLUMN", "The column of true classes, for evaluation.")
    names: str | None = declare_option(
        "COLUMN", "The column that names the rows, or none. [inferred]"
    )
    encoding: str | None = declare_option("NAME", "The file's text encoding. [inferred]")
    delimiter: str | None = declare_option(
        "CHAR",
        "comma, semicolon, tab, space, or any character. [inferred]",
        _parse_character,
        _format_character,
    )
    decimal: str | None = declare_option(
        "CHAR",
        "The decimal mark, also of a CSV export: dot or comma. [inferred]",
        _parse_character,
        _format_character,
    )
    sheet: str | None = declare_option(
        "NAME", "The sheet of a workbook, or a .mat variable. [inferred]"
    )
    missing: tuple[float, ...] | None = declare_option(
        "A,B",
        "Numbers that mean a missing value, or none. [inferred]",
        _parse_missing_codes,
        _format_missing_codes,
    )
    pixels: tuple[int, int] | None = declare_option(
        "WxH",
        "Treat each row as an image of this size, or none. [inferred]",
        _parse_tile_size,
        _format_tile_size,
    )
    # The options that algorithms declare for themselves.
    algorithm_options: Mapping[str, Any] = field(default_factory=frozendict)
    code: Algorithm | None = None  # not an option, so that no lesson or saved run can set it

    @classmethod
    def from_options(cls, data: str = "grid", **options: Any) -> Settings:
        """Return settings for `data` from `options`, which may include algorithm-specific ones."""
        return cls(data)._with_values(options)

    def get_explicit_options(self) -> dict[str, Any]:
        """Return the options that are set, by name."""
        return {name: value for name in OPTIONS if (value := self.get_option(name)) is not None}

    def get_option(self, name: str) -> Any:
        """Return the value of a general or algorithm-specific option, or None if it is unset."""
        return (
            self.algorithm_options.get(name) if name in ALGORITHM_OPTIONS else getattr(self, name)
        )

    def _with_values(self, values: dict[str, Any]) -> Settings:
        algorithm_values = {
            name: values.get(name, self.get_option(name)) for name in ALGORITHM_OPTIONS
        }
        general_values = {
            name: value for name, value in values.items() if name not in algorithm_values
        }
        algorithm_options = frozendict(
            {name: value for name, value in algorithm_values.items() if value is not None}
        )
        return replace(self, algorithm_options=algorithm_options, **general_values)

    def with_overrides(self, **changes: Any) -> Settings:
        """Return a copy with `changes` applied and the options that conflict with them unset."""
        changed_names = {name for name, value in changes.items() if value != self.get_option(name)}
        conflicting_names: list[str] = []
        if (
            changed_names & {"k", "init", "start", "start_labels"}
            or (changes.get("restarts") or 1) > 1
        ):
            conflicting_names += ["start", "start_labels"]
        if changed_names & {"start", "start_labels"}:
            conflicting_names += ["k", "init", "restarts"]
        if changes.get("best"):
            conflicting_names += MANUAL_SEARCH_OPTIONS
        elif any(changes.get(name) is not None for name in MANUAL_SEARCH_OPTIONS):
            conflicting_names += ["best"]
        if "algorithm" in changed_names and (changes["algorithm"] or KMEANS.name) != (
            self.algorithm or KMEANS.name
        ):
            conflicting_names += [*PARAMETER_OPTIONS, *ALGORITHM_OPTIONS, "rescue"]
            if ALGORITHMS.get(changes["algorithm"], KMEANS).is_hierarchical:
                conflicting_names += MANUAL_SEARCH_OPTIONS
        if "metric" in changed_names and not (
            self.center in CENTERS and CENTERS[self.center].is_data_point
        ):
            conflicting_names += ["center"]
        unset_values: dict[str, Any] = dict.fromkeys(conflicting_names)
        return self._with_values(unset_values | changes)

    def to_command_line(self) -> str:
        """Return a shell-quoted command line that reproduces these settings."""
        arguments = ["asciikmeans", *([] if self.data == "grid" else [to_path_argument(self.data)])]
        for name, value in self.get_explicit_options().items():
            if OPTIONS[name].placeholder:
                arguments += [format_flag(name), OPTIONS[name].serialize(value)]
            else:
                arguments.append(format_flag(name if value else f"no_{name}"))
        if self.code:
            arguments += self.code.source_arguments
        return join_command_line(arguments)


ALGORITHM_OPTIONS: dict[str, Option] = {
    name: option
    for algorithm in ALGORITHMS.values()
    for name, option in get_declared_options(algorithm).items()
}
OPTIONS = get_declared_options(Settings) | ALGORITHM_OPTIONS
FILE_OPTIONS = (
    "columns",
    "text",
    "truth",
    "names",
    "encoding",
    "delimiter",
    "decimal",
    "sheet",
    "missing",
)


def format_flag(name: str) -> str:
    """Return the command-line flag of the option `name`, such as "--max-iter" for "max_iter"."""
    return "-k" if name == "k" else "--" + name.replace("_", "-")


def parse_option(name: str, text: str) -> Any:
    """Parse `text` as the value of the option `name`, raising `UsageError` if it is invalid."""
    try:
        return OPTIONS[name].parse(text)
    except InputError as error:
        raise UsageError(f"{format_flag(name)}: {error}") from None
