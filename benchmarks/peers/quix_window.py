"""Quix Streams, with RocksDB and a changelog: searches per gram in a tumbling window."""

from quixstreams import Application
from quixstreams.dataframe.windows import Count

from benchmarks.peers.job import Job, grams

job = Job.from_arguments()
app = Application(
    job.broker,
    consumer_group=job.topic,
    auto_offset_reset="earliest",
    producer_extra_config={"linger.ms": 50},
    loglevel=None,
)
read = 0
counts = {}


def votes(search):
    return [{"gram": gram} for gram in grams(search["query"])]


def note_progress(vote):
    global read
    read += vote["gram"][0] == "q"


def keep(window, gram, *_):
    counts[gram] = window["count"]


stream = app.dataframe(app.topic(job.topic)).apply(votes, expand=True).group_by("gram")
stream = stream.update(note_progress)
# The grace period keeps votes that repartitioning has put out of order.
stream = stream.tumbling_window(job.window_s * 1000, grace_ms=60_000).agg(count=Count()).current()
if job.check_after:
    stream = stream.update(keep, metadata=True)

job.report(lambda: read, lambda: counts)
app.run()
