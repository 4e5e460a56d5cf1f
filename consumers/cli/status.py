"""querygram status"""

import click

from consumers.cli.options import json_option, with_settings
from consumers.cli.output import note, print_json, print_table
from consumers.cli.stores import on_store
from consumers.status import Status, floor_note, status_of, tally_of
from stream.core.settings import Settings
from stream.counting.migration import migrate
from stream.store.keys import gram_and_segment
from stream.store.seeds import list_seeds
from stream.store.store import Store


@click.command()
@json_option
@with_settings
def status(as_json: bool, settings: Settings) -> None:
    """Show what has been read, counted and dropped, the lag, and Redis's memory."""

    async def read(store: Store) -> Status:
        store.check(settings)
        await migrate(store.shards)
        tally, shown = await tally_of(store), await store.shards.counts(store.floor_under(settings))
        segments = {gram_and_segment(name)[1] for name in shown}
        segments |= {seed.segment for seed in await list_seeds(store.connection)}
        return await status_of(store, settings, tally, len(shown), sorted(segments))

    now = on_store(settings, read)
    if as_json:
        print_json(now)
        return
    kafka = f"{now.kafka}, topic {now.topic}" if now.kafka else "none"
    rows = [
        ("Kafka", kafka),
        ("Workers", f"{now.workers}, {now.lag:,} messages behind"),
        ("Redis", f"{now.redis}, {now.memory_bytes / 2**20:,.1f} MiB"),
        ("Settings", f"windows {','.join(now.windows)}, order {now.order}, count {now.count}"),
        ("Read", f"{now.read:,}"),
        ("Counted", f"{now.counted:,}"),
        *(("Dropped", f"{n:,} {reason}") for reason, n in now.dropped.items()),
        ("Floor", floor_note(now.hidden, now.grams, now.min_users)),
        ("Segments", ", ".join(now.segments) or "none"),
        ("Seeds", ", ".join(now.seeds) or "none"),
        ("Rules", f"{now.rules:,}"),
        ("Forgetting", f"{now.forgetting:,} rules not finished" if now.forgetting else "finished"),
        *(("Bad message", f"{s.reason} at {s.where}: {s.detail}") for s in now.bad_messages[:5]),
    ]
    print_table(["", ""], rows)
    for warning in now.warnings:
        note(f"Warning: {warning}")
