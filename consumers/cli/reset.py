"""querygram reset"""

import click

from consumers import generations
from consumers.cli.options import json_option, with_settings
from consumers.cli.output import print_json
from consumers.cli.stores import on_store
from stream.core.settings import Settings
from stream.store.store import Store


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@click.option("--all", "everything", is_flag=True, help="Delete the seeds and the rules too.")
@json_option
@with_settings
def reset(yes: bool, everything: bool, as_json: bool, settings: Settings) -> None:
    """Delete the counts and start again, under any settings that are given.

    What has been read from Kafka isn't read again; `rebuild` does that.
    """

    async def start_again(store: Store) -> None:
        what = "counts, seeds and rules" if everything else "counts"
        if not yes:
            click.confirm(f"Delete all {what} in {store.connection.address}?", abort=True, err=True)
        await generations.reset(store, settings, everything)

    on_store(settings, start_again)
    if as_json:
        print_json({"reset": True})
    else:
        click.echo("The store is empty.")
