"""querygram rebuild"""

import sys

import click

from consumers.cli.options import json_option, with_settings
from consumers.cli.output import note, print_json, progress
from consumers.cli.stores import on_store
from consumers.embedded.data_dir import kept_secret
from consumers.generations import next_generation, switch_to
from consumers.kafka.recount import Recount, open_recount
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.counting.voters import Voters
from stream.store import ledger
from stream.store.checkpoint import COUNTED
from stream.store.store import Store, Stored


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Switch even if counts would be lost.")
@json_option
@with_settings
def rebuild(yes: bool, as_json: bool, settings: Settings) -> None:
    """Recount from Kafka under the settings given, beside the live counts, and then switch.

    Lookups go on meanwhile. Seeds and rules are kept.
    """
    key = kept_secret(settings, "voter_key")
    if not settings.kafka:
        raise QuerygramError(
            "rebuild recounts from Kafka, so it needs --kafka; without one, run `querygram reset` "
            "with the new settings and load your files again"
        )
    if not key:
        raise QuerygramError("rebuild needs voter_key, as the workers have it")

    async def recount_and_switch(store: Store) -> tuple[int, list[str]]:
        target = await next_generation(store, settings)
        try:
            async with open_recount(settings) as recount:
                losses = await _losses(store, target, recount)
                _confirm(losses, yes)
                with progress() as bar:
                    task = bar.add_task("Recounting", total=None)
                    read = await recount.count(
                        *(store, target, Voters(key)),
                        lambda done, total: bar.update(task, completed=done, total=total),
                    )
                # A file may have been loaded meanwhile.
                later = [loss for loss in await _losses(store, target, None) if loss not in losses]
                _confirm(later, yes)
        except BaseException:
            await store.shards_of(target).delete()
            raise
        await switch_to(store, target)
        return read, losses + later

    read, lost = on_store(settings, recount_and_switch)
    if as_json:
        print_json({"read": read, "lost": lost})
    else:
        click.echo(f"Recounted {read:,} messages, and switched to the new counts.")


async def _losses(store: Store, target: Stored, recount: Recount | None) -> list[str]:
    """What the live counts hold that Kafka can't give back."""
    losses = [
        f"{file.tally[COUNTED]:,} searches loaded from the file {file.name}"
        for file in await ledger.read_files(store.shards)
        if file.tally.get(COUNTED)
    ]
    if not recount:
        return losses
    ours = set(map(recount.topic.source, recount.topic.partitions))
    checkpoints = await store.shards.checkpoints()
    if elsewhere := sum(c.tally.get(COUNTED, 0) for s, c in checkpoints.items() if s not in ours):
        losses.append(f"{elsewhere:,} searches that were posted to Redis, or on another topic")
    window_s = min(store.stored.shape.windows_s[-1], target.shape.windows_s[-1])
    deleted = await recount.deleted_records(target.starts, store.clock_ms() - window_s * 1000)
    losses += [f"up to {n:,} records that Kafka has deleted from {p}" for p, n in deleted.items()]
    forgotten = sum(rule.action == "forget-user" for rule in store.rules.values())
    if forgotten and target.key_fingerprint != store.stored.key_fingerprint:
        losses.append(f"the rules that forget {forgotten:,} users, which need the old voter_key")
    return losses


def _confirm(losses: list[str], yes: bool) -> None:
    for loss in losses:
        note(f"A rebuild loses {loss}.")
    if losses and not yes and not (sys.stdin.isatty() and click.confirm("Go on?", err=True)):
        raise QuerygramError("nothing was changed: add --yes to rebuild all the same")
