"""The README's chart."""

import statistics
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench.peers.frame import Report


def draw(reports: list[Report], threads: int, path: Path) -> None:
    """A bar for the geometric mean of each kind of work, and a dot for each model in it."""
    groups = {name: ratios for report in reports for name, ratios in report.groups.items()}
    means = {name: statistics.geometric_mean(ratios) for name, ratios in groups.items()}
    figure = Figure(figsize=(8, 0.9 + 0.34 * len(groups)), layout="constrained")
    axes = figure.subplots()
    axes.barh([f"{name}: {mean:.2f}×" for name, mean in means.items()], [*means.values()])
    for place, ratios in enumerate(groups.values()):
        if len(ratios) > 1:
            axes.scatter(ratios, [place] * len(ratios), s=9, color="#1a202c", alpha=0.6)
    axes.axvline(1, color="#c53030", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.set_xlim(left=0.5)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.invert_yaxis()
    version = reports[0].versions["LiteRT"]
    on = "one thread" if threads == 1 else f"{threads} threads"
    axes.set_xlabel(f"Times as fast as LiteRT {version} (XNNPACK), on {on}")
    axes.tick_params(axis="y", length=0, labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "kernsmith"}):
        figure.savefig(path, metadata={"Date": None})
