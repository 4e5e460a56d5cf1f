"""querygram reset"""

import click
from msgspec.structs import replace

from consumers.cli.options import json_option, with_settings
from consumers.cli.output import print_json
from consumers.cli.stores import on_store
from consumers.generations import succession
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
        async with succession(store, settings) as change:
            target = change.target
            read = {source: c.offset for source, c in (await store.shards.checkpoints()).items()}
            await change.switch_to(replace(target, starts={**target.starts, **read}))
        await ledger.clear_samples(store.connection)
        # Last, so that nothing is shown that a rule was hiding.
        if everything:
            for info in await seeds.list_seeds(store.connection):
                await store.remove_seed(info.name, info.segment)
            await store.save_rules(dict.fromkeys(store.rules))

    on_store(settings, start_again)
    if as_json:
        print_json({"reset": True})
    else:
        click.echo("The store is empty.")
