"""The README's chart."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench.peers.frame import Report


def draw(report: Report, path: Path) -> None:
    """One bar for each model, on one thread with the default options."""
    rows = sorted((row for row in report.rows if row.peak_share), key=lambda row: row.ratio)
    figure = Figure(figsize=(8, 0.9 + 0.24 * len(rows)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh([row.work for row in rows], [row.ratio for row in rows], color="#2b6cb0")
    axes.bar_label(bars, fmt="%.2f×", padding=3, fontsize=9)
    axes.axvline(1, color="#c53030", linewidth=1)
    axes.set_xlabel(f"Times as fast as LiteRT {report.versions['LiteRT']} (XNNPACK), one thread")
    axes.tick_params(axis="y", length=0, labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0.08, y=0.01)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "kernsmith"}):
        figure.savefig(path, metadata={"Date": None})
