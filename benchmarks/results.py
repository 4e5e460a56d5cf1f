"""The figures of every run: printed as they come, and kept in a JSON file."""

import json
import statistics
from pathlib import Path


class Results:
    """Adds to the file of an earlier command, replacing only what is measured again."""

    def __init__(self, file: Path) -> None:
        self._file = file
        earlier = json.loads(file.read_text()) if file.exists() else {}
        self.about: dict[str, object] = earlier.get("about", {})
        # By benchmark, then subject, then figure: one value for each run.
        self.figures: dict[str, dict[str, dict[str, list[float]]]] = earlier.get("figures", {})
        self._measured: set[tuple[str, str]] = set()

    def add(self, benchmark: str, subject: str, figures: dict[str, float]) -> None:
        subjects = self.figures.setdefault(benchmark, {})
        if (benchmark, subject) not in self._measured:
            self._measured.add((benchmark, subject))
            subjects[subject] = {}
        for name, value in figures.items():
            subjects[subject].setdefault(name, []).append(round(value, 5))
        listed = ", ".join(f"{name} {number(value)}" for name, value in figures.items())
        print(f"{benchmark} | {subject}: {listed}", flush=True)
        content = {"about": self.about, "figures": self.figures}
        self._file.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")

    def median(self, benchmark: str, subject: str, figure: str) -> float:
        return statistics.median(self.figures[benchmark][subject][figure])

    def markdown(self) -> str:
        """A table for each benchmark: the median, then the least and the most of the runs."""
        tables = []
        for benchmark, subjects in self.figures.items():
            names = list(dict.fromkeys(name for figures in subjects.values() for name in figures))
            rows = [[benchmark, *names]]
            for subject, figures in subjects.items():
                rows.append([subject, *(spread(figures.get(name, [])) for name in names)])
            tables.append(table(rows))
        return "\n".join(tables)


def table(rows: list[list[str]]) -> str:
    head, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *body])


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.{3 if value >= 1 else 4}g}"


def spread(values: list[float]) -> str:
    if len(values) < 2:
        return "".join(map(number, values))
    return f"{number(statistics.median(values))} ({number(min(values))}–{number(max(values))})"
