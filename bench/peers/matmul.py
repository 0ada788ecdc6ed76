"""MatMul beside oneDNN and OpenBLAS, the instruction peak, and its own other types and layouts."""

import sys
from collections.abc import Mapping
from typing import Any

from bench.peers.frame import Report, Row, Settings, Timing, geometric_mean

# Small shapes mostly measure the cost of a call, so those from this size up get their own mean.
_LARGE = 64


def _row(result: Mapping[str, Any]) -> Row:
    """Sets our time against that of the fastest other side."""
    timings = {side: Timing.of(samples) for side, samples in result["seconds"].items()}
    ours, peak = timings.pop("kernsmith"), timings.pop("peak", None)
    peer = min(timings, key=lambda side: timings[side].median)
    group = result["work"].split()[0]
    return Row(
        work=result["work"],
        peer=f"kernsmith {peer} row-major" if group == "own" else peer,
        ours=ours,
        theirs=timings[peer],
        peak_share=None if peak is None else peak.median / result["peak_scale"] / ours.median,
        detail=group in ("grid", "random"),
    )


def _is_large(row: Row) -> bool:
    return all(int(size) >= _LARGE for size in row.work.split()[-1].split("x"))


def _summarize(rows: list[Row], group: str) -> dict[str, float]:
    own = [row for row in rows if row.work.startswith(f"{group} ")]
    if not own:
        return {}
    summary = {f"{group}, geometric mean of {len(own)} shapes": geometric_mean(own)}
    if 0 < len(large := [row for row in own if _is_large(row)]) < len(own):
        summary[f"{group}, of the {len(large)} with M, N, K >= {_LARGE}"] = geometric_mean(large)
    worst = min(own, key=lambda row: row.ratio)
    summary[f"{group}, worst shape ({worst.work.split()[-1]})"] = worst.ratio
    return summary


def compare(settings: Settings) -> Report:
    versions, *results = settings.run_native(
        "//bench/peers/matmul_native:matmul_native", [settings.only]
    )
    rows = [_row(result) for result in results]
    notes = [
        "Shapes are MxNxK. Every side packs in every call, and the peer is the fastest of oneDNN's"
        " matmul primitive, its gemm function and, for f32, OpenBLAS."
    ]
    if wrong := [result["work"] for result in results if not result.get("right", True)]:
        sys.exit(f"our product is wrong on {len(wrong)} shapes, such as {wrong[0]}")
    notes.append("Without VNNI, oneDNN's int8 sums may saturate. Ours are exact.")
    return Report(
        rows=rows,
        summary=_summarize(rows, "grid f32")
        | _summarize(rows, "grid s8s32")
        | _summarize(rows, "random f32"),
        versions=versions | {"OpenBLAS": versions["OpenBLAS"].split()[1]},
        notes=notes,
    )
