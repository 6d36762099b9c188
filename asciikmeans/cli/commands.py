"""The click commands, with their options and help text."""

import os
from typing import Any

import click

from asciikmeans.cli.console import print_name_table
from asciikmeans.cli.shared_options import (
    BARE_OPTION,
    CODE_OPTIONS,
    DATA_ARGUMENT,
    DATA_OPTION_NAMES,
    DEMO_OPTIONS,
    DISPLAY_OPTIONS,
    FORCE_OPTION,
    FRAME_OPTION,
    FUNCTION_NAME_OPTIONS,
    SEED_OPTION,
    SETTINGS_OPTIONS,
    STYLE_OPTION,
    THEME_OPTION,
    SectionedCommand,
    create_flag_option,
)
from asciikmeans.errors import UsageError, suggest_close_match
from asciikmeans.runs.settings import FILE_OPTIONS
lazy from asciikmeans.cli.handlers import (
    check_command,
    elbow_command,
    play_command,
    quantize_command,
)
lazy from asciikmeans.cli.handlers.dendrogram_command import run_dendrogram_command
lazy from asciikmeans.cli.handlers.export_command import run_export_command
lazy from asciikmeans.cli.handlers.lesson_command import run_lesson_command
lazy from asciikmeans.cli.handlers.print_command import run_print_command
lazy from asciikmeans.datasets.builtin.catalog import get_dataset_descriptions
lazy from asciikmeans.runs.data_sources import is_builtin_dataset

_CONTEXT_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


_DENDROGRAM_SETTINGS = ("k", "linkage", "seed", *DATA_OPTION_NAMES, *FILE_OPTIONS)


class DefaultCommandGroup(click.Group):
    """A command group that falls back to `play` when the first argument is not a command name."""

    command_class = SectionedCommand

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        if args and args[0] in self.commands:
            return super().make_context(info_name, args, parent, **extra)
        return play.make_context(info_name, args, parent, **extra)


command_group = DefaultCommandGroup("asciikmeans", context_settings=_CONTEXT_SETTINGS)


@command_group.command(
    "print",
    params=[
        DATA_ARGUMENT,
        create_flag_option("--iterations", "Only the assign steps."),
        create_flag_option("--last", "Only the final step."),
        create_flag_option("--table", "With each assign step's distance table."),
        create_flag_option("--json", "Only a summary of the result."),
        *SETTINGS_OPTIONS,
        *CODE_OPTIONS,
        *DISPLAY_OPTIONS,
    ],
)
def print_(**options: Any) -> None:
    """Write every step as text."""

    run_print_command(options)


@command_group.command(
    params=[
        DATA_ARGUMENT,
        click.Option(["-o", "--output"], metavar="FILE", required=True, help="The file to write."),
        click.Option(["--step"], metavar="N", help="For .png and .svg: a step, or all. [last]"),
        click.Option(
            ["--copies"],
            type=click.IntRange(1),
            metavar="N",
            help="For exercise and .pdf: N different worksheets, and a key.",
        ),
        click.Option(
            ["--ask"], metavar="A,B", help="For --copies: extra questions, kmeans++ or silhouette."
        ),
        create_flag_option("--worksheet", "For .pdf: an exam question on these points, and a key."),
        BARE_OPTION,
        create_flag_option("--no-solution", "For worksheets: the exercise alone."),
        FRAME_OPTION,
        STYLE_OPTION,
        FORCE_OPTION,
        *SETTINGS_OPTIONS,
        *CODE_OPTIONS,
        *DISPLAY_OPTIONS,
    ]
)
def export(**options: Any) -> None:
    """Write the run to a file.

    The suffix picks the format: .json (a saved run), .html, .pdf, .gif, .png, .svg, .cast, .txt,
    .csv, .py (a scikit-learn script) or .md (a worksheet).
    """

    run_export_command(options)


@command_group.command(
    params=[
        click.Argument(["data"], metavar="RUN.json"),
        click.Argument(["other"], metavar="[OTHER.json]", required=False),
        *DISPLAY_OPTIONS,
        *DEMO_OPTIONS,
    ]
)
def replay(**options: Any) -> int:
    """Play a saved run, or two side by side."""

    return play_command.run_play_command(options, require_saved_run=True)


@command_group.command(
    params=[
        DATA_ARGUMENT,
        click.Option(
            ["--max-k"],
            type=click.IntRange(1),
            metavar="N",
            help="The largest k. [10, or more while the SSE falls steeply]",
        ),
        create_flag_option("--gap", "Also compute the gap statistic."),
        create_flag_option("--json", "The curve and the suggestion as JSON."),
        click.Option(
            ["-o", "--output"], metavar="FILE", help="Also draw the curve, in any image format."
        ),
        FRAME_OPTION,
        STYLE_OPTION,
        THEME_OPTION,
        BARE_OPTION,
        FORCE_OPTION,
        *SETTINGS_OPTIONS,
    ]
)
def elbow(**options: Any) -> None:
    """Compare the SSE and other criteria for each k."""
    elbow_command.run_elbow_command(options)


@command_group.command(
    params=[
        DATA_ARGUMENT,
        create_flag_option("--json", "The heights of the merges and the clusters at k, as JSON."),
        click.Option(["-o", "--output"], metavar="FILE", help="Write a file, as export does."),
        FRAME_OPTION,
        STYLE_OPTION,
        BARE_OPTION,
        FORCE_OPTION,
        *(option for option in SETTINGS_OPTIONS if option.name in _DENDROGRAM_SETTINGS),
        *DISPLAY_OPTIONS,
        *DEMO_OPTIONS,
    ]
)
def dendrogram(**options: Any) -> int:
    """Step through agglomerative clustering, beside its tree."""
    return run_dendrogram_command(options)


@command_group.command(
    params=[
        click.Argument(["name"], metavar="[NAME or FILE]", required=False),
        create_flag_option("--list", "Name the built-in lessons."),
        create_flag_option("--notes", "Include the speaker notes in the file."),
        click.Option(
            ["-o", "--output"],
            metavar="FILE",
            help="Write a handout (.html), slides (.pdf), a copy (.toml) or a bundle (.zip).",
        ),
        create_flag_option(
            "--presenter", "In a second terminal: the notes, the next stop and the time."
        ),
        *DEMO_OPTIONS,
        FRAME_OPTION,
        STYLE_OPTION,
        FORCE_OPTION,
        *DISPLAY_OPTIONS,
    ]
)
def lesson(**options: Any) -> int:
    """Give a lesson: a built-in one, a TOML file or a zip file."""

    return run_lesson_command(options)


@command_group.command(
    params=[
        click.Argument(["paths"], metavar="PATH...", nargs=-1, required=True),
        create_flag_option("--starter", "Write a file to fill in."),
        create_flag_option("--watch", "Check again at each save."),
        create_flag_option("--strict", "Warnings fail too."),
        create_flag_option("--json", "The results as JSON."),
        click.Option(
            ["--format"], type=click.Choice(["gradescope"]), help="Print Gradescope's results.json."
        ),
        click.Option(
            ["--require"],
            metavar="A,B",
            help="Any of assign, update and kmeans. A missing one scores 0.",
        ),
        click.Option(
            ["-o", "--output"], metavar="FILE.csv", help="Write one row of grades per submission."
        ),
        FORCE_OPTION,
        *FUNCTION_NAME_OPTIONS,
    ]
)
def check(**options: Any) -> int:
    """Check your own k-means, or grade a class.

    PATH is a .py file or a notebook, or a directory in which each file or subdirectory is one
    submission. The code runs in a child process, with limits on time and memory. That is not a
    sandbox: it can do whatever you can.
    """

    return check_command.run_check_command(options)


@command_group.command(
    params=[
        click.Argument(["image"]),
        click.Option(
            ["-k"], type=click.IntRange(1, 256), default=16, metavar="N", help="Colours. [16]"
        ),
        click.Option(["-o", "--output"], metavar="FILE", required=True, help="A .png or a .gif."),
        SEED_OPTION,
        FORCE_OPTION,
    ]
)
def quantize(**options: Any) -> None:
    """Write an image at its full size in k colours."""

    quantize_command.run_quantize_command(options)


@command_group.command()
def datasets() -> None:
    """List the built-in datasets."""

    print_name_table(get_dataset_descriptions())


def _format_commands_epilog() -> str:
    lines = (
        f"  {name:<12}{command.get_short_help_str(70)}"
        for name, command in command_group.commands.items()
    )
    return "\n".join(["\b", "Other commands, each with its own --help:", *lines])


@click.command(
    cls=SectionedCommand,
    context_settings=_CONTEXT_SETTINGS,
    params=[DATA_ARGUMENT, *SETTINGS_OPTIONS, *CODE_OPTIONS, *DISPLAY_OPTIONS, *DEMO_OPTIONS],
    epilog=_format_commands_epilog(),
)
@click.version_option(package_name="asciikmeans")
def play(**options: Any) -> int:
    """Step through k-means in the terminal. In the player, ? lists the keys.

    DATA is a built-in name (default: grid), a data file, a saved run, points such as
    "2,10;2,5;8,4", or - for standard input.
    """

    data = options["data"]
    is_unknown = data and not os.path.lexists(data) and not is_builtin_dataset(data)
    if is_unknown and (
        suggestion := suggest_close_match(data, command_group.commands, cutoff=0.75)
    ):
        raise UsageError(f"There is no command, file or dataset '{data}'.{suggestion}")
    return play_command.run_play_command(options, require_saved_run=False)
