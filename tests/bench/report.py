"""Figures, and their form as Markdown."""

import sys
from dataclasses import dataclass

Figures = dict[str, float]


@dataclass(frozen=True)
class Table:
    title: str
    columns: dict[str, Figures]

    def markdown(self) -> str:
        measures = dict.fromkeys(measure for figures in self.columns.values() for measure in figures)
        lines = [["Measure", *self.columns], ["---", *["---:"] * len(self.columns)]]
        lines += [[name, *(_number(figures.get(name)) for figures in self.columns.values())] for name in measures]
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _number(value: float | None) -> str:
    if value is None:
        return ""
    if isinstance(value, int) or value >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
