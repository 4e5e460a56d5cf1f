"""Faust's windowed Table, in memory with a changelog: searches per gram in a tumbling window.

It is one process, and so is spared the repartitioning by gram that more would need.
"""

import faust

from benchmarks.peers.job import Job, grams

job = Job.from_arguments()
app = faust.App(
    f"{job.topic}-faust",
    broker=f"kafka://{job.broker}",
    store="memory://",
    web_enabled=False,
    topic_disable_leader=True,
    stream_recovery_delay=0,
)
table = app.Table("grams", default=int, partitions=4).tumbling(job.window_s, expires=job.window_s)
read = 0


@app.agent(app.topic(job.topic))
async def count(searches):
    global read
    async for search in searches:
        for gram in grams(search["query"]):
            table[gram] += 1
        read += 1


job.report(lambda: read, lambda: {gram: n for (gram, _), n in table.table.data.items()})
faust.Worker(app, loglevel="error", redirect_stdouts=False).execute_from_commandline()
