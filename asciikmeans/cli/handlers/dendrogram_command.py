"""The `dendrogram` command: agglomerative clustering, played, printed or exported."""

import sys
from collections import defaultdict

from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.engine.agglomerative import Agglomerative
from asciikmeans.errors import UsageError
from asciikmeans.runs.data_sources import generate_seed, is_builtin_dataset
from asciikmeans.runs.settings import PIPED_DATA
lazy from asciikmeans.cli.handlers.export_command import run_export_command
lazy from asciikmeans.cli.handlers.play_command import run_play_command
lazy from asciikmeans.cli.handlers.print_command import run_print_command


def run_dendrogram_command(options: CommandOptions) -> int:
    # The options of the other commands are unset.
    options = defaultdict(lambda: None, options, algorithm=Agglomerative.name, last=True)
    if options["output"] is not None:
        if options["json"] and options["data"] == PIPED_DATA:
            raise UsageError("Standard input is read once, so give either --json or -o.")
        if (
            options["json"]
            and options["seed"] is None
            and is_builtin_dataset(options["data"] or "grid")
        ):
            options["seed"] = generate_seed()  # so that both outputs have the same points
        run_export_command(options)
    elif any(options[name] for name in ("frame", "style", "bare", "force")):
        raise UsageError("--frame, --style, --bare and --force need -o FILE.")
    elif sys.stdout.isatty() and not options["json"]:
        return run_play_command(options, require_saved_run=False)
    if options["json"] or options["output"] is None:
        run_print_command(options)
    return 0
