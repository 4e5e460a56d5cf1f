"""The flags that say how to read a file, for every command that reads one."""

import functools
from typing import Any

import click

from consumers.cli.options import Command
from stream.reading.files import LogFile
from stream.reading.options import FileOptions
from stream.reading.seeds import seed_rows

encoding_option = click.option("--encoding", metavar="NAME", help="The files' encoding (utf-8).")
_FLAGS = (
    encoding_option,
    click.option(
        "--delimiter", metavar="CHAR", help="What separates columns, if not , ; | or tab."
    ),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, or a file in a zip."),
    click.option("--day-first/--month-first", default=None, help="How to read 03/04/2027."),
    click.option("--extract", metavar="REGEX", help="Keep only this pattern's first group."),
    click.option("--whole-file", is_flag=True, help="Each file is one text, not one a line."),
)
_COUNT_FLAG = click.option("--count-field", metavar="NAME", help="The counts' column or field.")


def file_options(command: Command) -> Command:
    """Passes `open_log(path, settings)`, which gives a LogFile."""
    return _with_flags(command, "open_log", LogFile)


def seed_options(command: Command) -> Command:
    """Passes `read_seeds(path, settings)`, which gives what `seed_rows` does."""
    return _COUNT_FLAG(_with_flags(command, "read_seeds", seed_rows))


def _with_flags(command: Command, argument: str, reader: Command) -> Command:
    @functools.wraps(command)
    def with_reader(*args: Any, **given: Any) -> Any:
        options = {name: given.pop(name) for name in FileOptions.__struct_fields__ if name in given}
        return command(*args, **given, **{argument: functools.partial(reader, **options)})

    decorated: Command = with_reader
    for flag in reversed(_FLAGS):
        decorated = flag(decorated)
    return decorated
