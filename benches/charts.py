"""Usage: charts.py FIGURES OUT. Draws the manual's charts from what `benches/all` measured."""

import csv
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.figure import Figure


def batches(figures: Path) -> Figure:
    rows = [line.split("|") for line in (figures / "batch.md").read_text().splitlines()[2:]]
    names, ratios = [row[1].strip() for row in rows], [float(row[4].strip(" x")) for row in rows]
    figure, axes = plt.subplots(figsize=(7, 3.5))
    axes.bar_label(axes.barh(names, ratios), fmt="%.1fx", padding=3)
    axes.axvline(1, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel("Times as fast as the fastest of DuckDB, Polars and DataFusion")
    return figure


def rules(figures: Path) -> Figure:
    table = csv.DictReader((figures / "rules.tsv").read_text().splitlines(), delimiter="\t")
    rows = [row for row in table if row["shape"] == "mixed"]
    figure, axes = plt.subplots(figsize=(7, 3.5))
    for engine in ("rowshunt", "wirefilter", "a-tree"):
        points = [int(row["rules"]) for row in rows], [float(row[engine]) for row in rows]
        axes.loglog(*points, marker="o", label=engine)
    axes.set(xlabel="Rules", ylabel="Nanoseconds a row")
    axes.legend()
    return figure


if __name__ == "__main__":
    plt.rcParams["svg.fonttype"] = "none"
    for chart in (batches, rules):
        path = Path(sys.argv[2]) / f"{chart.__name__}.svg"
        chart(Path(sys.argv[1])).savefig(path, bbox_inches="tight", metadata={"Date": None})
