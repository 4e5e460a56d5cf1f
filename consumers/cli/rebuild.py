"""querygram rebuild"""

import sys

import click

from consumers import rebuilding
from consumers.cli.options import json_option, with_settings
from consumers.cli.output import note, print_json, progress
from consumers.cli.stores import on_store
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.store.store import Store


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Switch even if counts would be lost.")
@json_option
@with_settings
def rebuild(yes: bool, as_json: bool, settings: Settings) -> None:
    """Count again under the settings given, beside the live counts, and then switch.

    With --kafka the topic is read again. Loaded and posted searches, seeds and rules are kept, and
    lookups go on meanwhile.
    """

    async def count_again(store: Store) -> rebuilding.Rebuilt:
        with progress() as bar:
            task = bar.add_task("Counting again", total=None)

            def confirm(losses: list[str]) -> None:
                if losses:
                    bar.stop()
                    _confirm(losses, yes)

            return await rebuilding.rebuild(
                *(store, settings, confirm),
                lambda done, total: bar.update(task, completed=done, total=total),
            )

    read, lost = on_store(settings, count_again)
    if as_json:
        print_json({"read": read, "lost": lost})
    elif settings.kafka:
        click.echo(f"Recounted {read:,} messages, and switched to the new counts.")
    else:
        click.echo("Counted the stored searches again, and switched to the new counts.")


def _confirm(losses: list[str], yes: bool) -> None:
    for loss in losses:
        note(f"A rebuild loses {loss}.")
    if not yes and not (sys.stdin.isatty() and click.confirm("Go on?", err=True)):
        raise QuerygramError("nothing was changed: add --yes to rebuild all the same")
