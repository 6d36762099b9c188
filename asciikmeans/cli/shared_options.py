"""The options that several commands share."""

from typing import Any

import click

from asciikmeans.engine.algorithm import PARAMETER_OPTIONS
from asciikmeans.runs.settings import (
    ALGORITHM_OPTIONS,
    FILE_OPTIONS,
    MANUAL_SEARCH_OPTIONS,
    OPTIONS,
    format_flag,
    parse_option,
)

CommandOptions = dict[str, Any]

DATA_ARGUMENT = click.Argument(["data"], required=False)
FORCE_OPTION = click.Option(["--force"], is_flag=True, help="Replace the file if it exists.")
FUNCTION_NAME_OPTIONS = [
    click.Option([f"--{role}"], metavar="NAME", help=f"Your {role} function, or Class.method.")
    for role in ("assign", "update", "kmeans")
]
CODE_OPTIONS = [
    click.Option(
        ["--code"],
        metavar="FILE",
        help="Run your own assign and update functions in place of ours.",
    ),
    *FUNCTION_NAME_OPTIONS[:2],
]
THEME_OPTION = click.Option(
    ["--theme"], type=click.Choice(["dark", "light"]), help="Colour theme. [dark; light for plots]"
)
STYLE_OPTION = click.Option(
    ["--style"],
    type=click.Choice(["plot", "ascii"]),
    help="Draw vector plots, or the terminal's cells. [plot; ascii for .png and .gif]",
)
PRESENT_OPTION = click.Option(
    ["--present"], is_flag=True, help="Presentation mode: only the plot and one line of text."
)
FRAME_OPTION = click.Option(
    ["--frame"], metavar="WxH", help="Size of each figure, in character cells. [80x24]"
)
BARE_OPTION = click.Option(
    ["--bare"], is_flag=True, help="Draw the plot alone, without text or panel."
)
DEMO_OPTIONS = [
    click.Option(["--play"], is_flag=True, help="Start playing at once. Any key takes over."),
    click.Option(["--loop"], is_flag=True, help="Repeat the run, on new data if it is generated."),
]
DISPLAY_OPTIONS = [
    click.Option(
        ["--overlays"],
        metavar="A,B",
        help="Any of regions, trails, lines, moved, chances and digits; or all, or none.",
    ),
    click.Option(
        ["--axes"],
        metavar="A,B",
        help="The two columns to plot. [the first two principal components]",
    ),
    THEME_OPTION,
    PRESENT_OPTION,
]


def _create_setting_option(name: str) -> click.Option:
    option = OPTIONS[name]
    if not option.placeholder:
        return click.Option(
            [f"{format_flag(name)}/{format_flag('no_' + name)}"], default=None, help=option.help
        )
    return click.Option(
        [format_flag(name), name],
        metavar=option.placeholder,
        help=option.help,
        callback=lambda _context, _option, text: None if text is None else parse_option(name, text),
    )


def create_flag_option(name: str, help: str) -> click.Option:
    return click.Option([name], is_flag=True, help=help)


SETTINGS_OPTIONS = [_create_setting_option(name) for name in OPTIONS]
SEED_OPTION = _create_setting_option("seed")


DATA_OPTION_NAMES = ("data_seed", "size", "density", "points", "standardize", "pixels")
_SECTIONS = {
    "Algorithm": ("algorithm", "k", "max_iter", *PARAMETER_OPTIONS, *ALGORITHM_OPTIONS),
    "Your own code": ("code", "assign", "update", "kmeans"),
    "Initialization and search": ("seed", "best", *MANUAL_SEARCH_OPTIONS),
    "Data": DATA_OPTION_NAMES,
    "Reading a file": FILE_OPTIONS,
    "Display": [option.name for option in (*DISPLAY_OPTIONS, *DEMO_OPTIONS)],
}


class SectionedCommand(click.Command):
    """A command whose help lists the options under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows_by_heading: dict[str, list[tuple[str, str]]] = {"Options": []}
        rows_by_heading |= {heading: [] for heading in _SECTIONS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                headings = (key for key, names in _SECTIONS.items() if parameter.name in names)
                rows_by_heading[next(headings, "Options")].append(row)
        for heading, rows in rows_by_heading.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)
