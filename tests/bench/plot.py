"""Draws recall latency against rows, on logarithmic axes.

Each file holds series, as {"Remora": {"10000": {"p50": 1.5, "p95": 2.5}}}, in milliseconds. The background is clear,
and the colours suit both a light page and a dark one. The same figures give the same bytes.
"""

import argparse
import itertools
import json
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

Points = dict[str, dict[str, float]]

INK = "#7d8590"
COLOURS = ("#2f81f7", "#db6d28", "#2da44e", "#a371f7", "#db61a2", "#bf8700")
MARKERS = "osD^vP"
STYLE = {
    "svg.hashsalt": "remora",
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK),
}


def read_series(paths: list[Path]) -> dict[str, Points]:
    return {name: points for path in paths for name, points in json.loads(path.read_text()).items()}


def _draw_series(axes: Axes, name: str, points: Points, colour: str, marker: str) -> None:
    rows = sorted(map(int, points))
    p50, p95 = ([points[str(size)][measure] for size in rows] for measure in ("p50", "p95"))
    axes.plot(rows, p50, color=colour, marker=marker, linewidth=2, label=name)
    axes.fill_between(rows, p50, p95, color=colour, alpha=0.2, linewidth=0)
    axes.vlines(rows, p50, p95, color=colour, linewidth=1)


def draw(series: dict[str, Points], output: Path) -> None:
    """The suffix of `output` chooses the format."""
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(figsize=(8, 4.8), layout="constrained")
        axes = figure.add_subplot(xscale="log", yscale="log", xlabel="Memories", ylabel="Milliseconds")
        axes.set_title("Recall: the median, shaded up to the 95th percentile", fontsize=12)
        looks = itertools.cycle(zip(COLOURS, MARKERS, strict=True))
        for name, points in series.items():
            _draw_series(axes, name, points, *next(looks))
        axes.set_xticks(sorted({int(size) for points in series.values() for size in points}))
        low, high = axes.get_ylim()
        ticks = (step * 10.0**power for power in range(-2, 6) for step in (1, 2, 5))
        axes.set_yticks([tick for tick in ticks if low / 2 <= tick <= high * 2])
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
            axis.set_minor_locator(NullLocator())
        axes.grid(color=INK, alpha=0.25, linewidth=0.6)
        figure.legend(loc="outside lower center", ncols=min(len(series), 3), frameon=False, fontsize=10)
        figure.savefig(output, transparent=True, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("series", type=Path, nargs="+", help="JSON files")
    parser.add_argument("--output", type=Path, required=True, help="an SVG or PNG file")
    arguments = parser.parse_args()
    draw(read_series(arguments.series), arguments.output)


if __name__ == "__main__":
    main()
