"""querygram reset"""

import click
from msgspec.structs import replace

from consumers.cli.options import json_option, with_settings
from consumers.cli.output import print_json
from consumers.cli.stores import on_store
from consumers.generations import next_generation, switch_to
from stream.core.settings import Settings
from stream.store import ledger, seeds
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
        target = await next_generation(store, settings)
        read = {source: c.offset for source, c in (await store.shards.checkpoints()).items()}
        if everything:
            await store.save_rules(dict.fromkeys(store.rules))
            for info in await seeds.list_seeds(store.connection):
                await seeds.remove_seed(store.connection, info.name, info.segment)
        await ledger.clear_samples(store.connection)
        await switch_to(store, replace(target, starts={**target.starts, **read}))

    on_store(settings, start_again)
    if as_json:
        print_json({"reset": True})
    else:
        click.echo("The store is empty.")
