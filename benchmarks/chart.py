"""Draws our rates beside the peers': the median, with whiskers for the slowest and fastest run."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks import ours
from benchmarks.ingest import ROWS
from benchmarks.lookups import SUGGEST
from benchmarks.results import Results, number

_PANELS = [(ROWS["usual"], "searches/s", "Ingest"), (SUGGEST, "requests/s", "Suggestions")]


def draw(results: Results, *files: Path) -> None:
    panels = [panel for panel in _PANELS if panel[0] in results.figures]
    if not panels:
        return
    bars = [len(results.figures[benchmark]) for benchmark, *_ in panels]
    figure = Figure(figsize=(8, 0.4 * sum(bars) + 0.6 * len(bars)), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=bars)
    for (axes,), (benchmark, unit, title) in zip(grid, panels, strict=True):
        medians = {s: results.median(benchmark, s, unit) for s in results.figures[benchmark]}
        for subject, median in sorted(medians.items(), key=lambda item: item[1]):
            runs = results.figures[benchmark][subject][unit]
            colour = "#1f6feb" if subject.startswith(ours.NAME) else "#afb8c1"
            whiskers = [[median - min(runs)], [max(runs) - median]]
            bar = axes.barh(subject, median, xerr=whiskers, color=colour)
            axes.bar_label(bar, [number(median)], padding=4)
        axes.set_title(f"{title}, {unit}", loc="left", fontweight="bold")
        axes.margins(x=0.12)
        axes.xaxis.set_visible(False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    for file in files:
        figure.savefig(file)
