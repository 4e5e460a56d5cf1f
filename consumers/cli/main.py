"""The `querygram` command. A subcommand is imported only when it runs, so that --help is quick."""

import importlib
import os
import sys

import click

from consumers.logs import printable, start_logging
from stream.core.errors import QuerygramError

COMMANDS = {
    "demo": ("services:demo", "Try it out, on made-up searches."),
    "run": ("services:run", "Run the worker and the endpoint together."),
    "worker": ("services:worker", "Count the searches on Kafka into Redis."),
    "serve": ("services:serve", "Answer lookups over HTTP."),
    "load": ("load:load", "Count log files."),
    "seed": ("seed:seed", "Add titles, documents or counts that don't expire."),
    "suggest": ("suggest:suggest", "Complete a half-typed search."),
    "trending": ("trending:trending", "List the searches that are rising."),
    "status": ("status:status", "Show health, lag, drops and memory."),
    "top": ("top:top", "Report what people search for."),
    "compare": ("compare:compare", "Contrast two segments, windows or files."),
    "keywords": ("keywords:keywords", "Find a document's keywords, and a query for it."),
    "entities": ("entities:entities", "Train and use a tagger of diseases, drugs and the like."),
    "evaluate": ("evaluate:evaluate", "Measure the suggestions on a log."),
    "block": ("rules:block", "Hide a word or phrase from every lookup."),
    "unblock": ("rules:unblock", "Undo a block."),
    "pin": ("rules:pin", "Put a suggestion first."),
    "unpin": ("rules:unpin", "Undo a pin."),
    "forget": ("rules:forget", "Remove a user's or a text's votes, and keep them out."),
    "rules": ("rules:rules", "List, export, import or remove rules."),
    "reset": ("reset:reset", "Delete the counts and start again."),
    "rebuild": ("rebuild:rebuild", "Recount from Kafka under new settings."),
    "settings": ("settings:settings_command", "List every setting, with its value."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, function = COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(
            importlib.import_module(f"consumers.cli.{module}"), function
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, about) for name, (_, about) in COMMANDS.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="querygram")
def querygram() -> None:
    """Live search suggestions from a search log."""


def main() -> None:
    # numpy would start a thread for each core, and nothing here uses them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    start_logging(timed=False)
    try:
        querygram(prog_name="querygram")
    except QuerygramError as error:
        sys.exit(f"querygram: {printable(str(error))}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"querygram: {printable(f'{where}{error.strerror or error}')}")


if __name__ == "__main__":
    main()
