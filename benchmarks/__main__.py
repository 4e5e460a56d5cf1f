"""The speed and memory benchmarks. Linux only; run .ci/install-servers first."""

import os
import platform
import re
import time
import traceback
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import chart, features, ingest, kinds, latency, loading, lookups, segments, targets
from benchmarks.peers.launch import PEERS
from benchmarks.results import Results
from benchmarks.rig import CORES, Rig
from benchmarks.workload import Workload, read_queries
from tests.support.redis_servers import BINARIES
from tests.support.service import settings_in_environment

# They run in this order. Those from suggest to tenfold share a store, which the later ones add to.
BENCHMARKS = {
    "suggest": lookups.suggest,
    "kinds": kinds.kinds,
    "freshness": latency.freshness,
    "catalogue": lookups.catalogue,
    "busy": latency.busy,
    "tenfold": lookups.tenfold,
    "segments": segments.segments,
    "ingest": ingest.ingest,
    "entities": partial(ingest.ingest, entities=True),
    **{name: partial(ingest.time_peer, peer=peer) for name, peer in PEERS.items()},
    "scripts": latency.scripts,
    "log-memory": lookups.log_memory,
    "load": loading.load,
    "features": features.features,
}
_ON_ONE_STORE = ("suggest", "kinds", "freshness", "catalogue", "busy", "tenfold")
_PATH = click.Path(exists=True, resolve_path=True, path_type=Path)
_COUNT = click.IntRange(1)


@click.command(context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--queries", type=_PATH, required=True, help="One query a line, or a folder of *.gz.")
@click.option("--log", type=_PATH, help="A real log. Without it, the queries in their order.")
@click.option("--entity-model", type=_PATH, help="From `querygram entities train`, for entities.")
@click.option("--encoding", default="latin-1", help="Of those files.")
@click.option("--out", type=Path, default="benchmark-results", help="A folder for the results.")
@click.option("--runs", type=_COUNT, default=3, help="How often to time each thing.")
@click.option("--searches", type=click.IntRange(10_000), default=1_000_000, help="The usual state.")
@click.option("--seconds", type=_COUNT, default=4, help="Of a timed stretch; some take longer.")
@click.option(
    "--window", "window_s", type=click.IntRange(12), default=20, help="For the row expiring."
)
@click.option("--workers", type=_COUNT, default=CORES, help="Ours, for ingest and entities.")
@click.option(
    "--row",
    "rows",
    type=click.Choice(list(ingest.ROWS)),
    multiple=True,
    default=list(ingest.ROWS),
    help="Of ingest and the peers. May be repeated.",
)
@click.option("--processes", type=_COUNT, default=CORES, help="The endpoint's, under wrk.")
@click.option("--redis", type=click.Choice(list(BINARIES)), default="redis-8", help="Which server.")
@click.option("--append-only/--no-append-only", default=True, help="Redis's append-only file.")
@click.option("--solr/--no-solr", default=True, help="Time Solr beside suggest and catalogue.")
@click.option("--titles", type=_COUNT, default=1_000_000, help="To make up, for catalogue.")
@click.option("--catalogue", type=_PATH, help="Real titles in their place, one a line.")
def main(names, queries, log, encoding, out, **options) -> None:
    """Runs the named benchmarks, and adds them to results.json, results.md and the chart.

    Without names it runs all that it has the input for, except tenfold, which is slow.
    """
    files = sorted(queries.glob("*.gz")) if queries.is_dir() else [queries]
    texts = [query for file in files for query in read_queries(file, encoding)]
    if len(set(texts)) < 1_000:
        raise click.UsageError(f"{queries} holds fewer than 1,000 different queries")
    if "entities" in names and not options["entity_model"]:
        raise click.UsageError("entities needs --entity-model")
    left_out = {"tenfold"} if options["entity_model"] else {"tenfold", "entities"}
    names = [name for name in BENCHMARKS if name in (names or BENCHMARKS.keys() - left_out)]
    for variable in settings_in_environment():
        del os.environ[variable]
    out.mkdir(parents=True, exist_ok=True)
    results = Results(out / "results.json")
    has_rate = ingest.ROWS["expiring"] in results.figures
    if "scripts" in names and "ingest" not in names and not has_rate:
        raise click.UsageError("scripts runs at half the rate that ingest finds: run that too")
    workload = Workload(texts, options["searches"])
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    results.about |= {
        "processor": f"{CORES} x {processor[1] if processor else platform.machine()}",
        "Python": platform.python_version(),
        "different queries": len(workload.queries),
    }

    failed = []
    with TemporaryDirectory(prefix="querygram-") as scratch, ExitStack() as cleanup:
        logged = read_queries(log, encoding) if log else texts
        rig = Rig(workload, logged, results, cleanup, Path(scratch), **options)
        for name in names:
            results.about[f"options of {name}"] = options | {
                "entity_model": name == "entities",
                "catalogue": bool(options["catalogue"]),
            }
            if name not in _ON_ONE_STORE:
                rig.stop_shared()
            start = time.monotonic()
            try:
                BENCHMARKS[name](rig)
            except Exception:  # The others are still worth their time.
                traceback.print_exc()
                failed.append(name)
            print(f"{name} took {time.monotonic() - start:.0f} s", flush=True)
            tables = f"{targets.markdown(results)}\n{results.markdown()}"
            (out / "results.md").write_text(tables)
    print(f"\n{tables}")
    chart.draw(results, out / "chart.svg", out / "chart.png")
    if failed:
        raise click.ClickException(f"failed: {', '.join(failed)}")


main(prog_name="python -m benchmarks")
