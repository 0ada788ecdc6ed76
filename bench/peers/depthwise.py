"""MobileNet v2's 17 depthwise layers beside oneDNN, uncapped and with both sides held to AVX2."""

from collections.abc import Mapping
from typing import Any

from bench.peers.frame import Report, Row, Settings, Timing

_CAPS: Mapping[str, Mapping[str, str]] = {
    "best ISA": {},
    "AVX2": {"KERNSMITH_MAX_ISA": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"},
}
# oneDNN adds the bias in floating point, so it may round the other way.
_TOLERANCE = 1


def _row(work: str, layers: list[Any], peer: str, *, detail: bool) -> Row:
    """One layer once, or all of them as often as the network has each."""
    rounds = range(len(layers[0]["seconds"]))
    ours, theirs = (
        Timing.of(
            [
                sum((1 if detail else x["count"]) * x["seconds"][i][side] for x in layers)
                for i in rounds
            ]
        )
        for side in (0, 1)
    )
    return Row(work, peer, ours, theirs, detail=detail)


def compare(settings: Settings) -> Report:
    report = Report()
    for cap, environment in _CAPS.items():
        total = f"17 depthwise layers, {cap}"
        if settings.only not in total:
            continue
        layers = settings.run_native("//bench/peers/depthwise_native:depthwise", env=environment)
        for layer in layers:
            work = "{size}x{size}x{channels} stride {stride}".format(**layer) + f", {cap}"
            if layer["difference"] > _TOLERANCE:
                raise SystemExit(f"{work}: oneDNN's output differs by {layer['difference']}")
            report.rows.append(_row(work, [layer], f"oneDNN {layer['theirs']}", detail=True))
        report.rows.append(_row(total, layers, "oneDNN", detail=False))
        report.versions["oneDNN"] = layers[0]["version"]
    return report
