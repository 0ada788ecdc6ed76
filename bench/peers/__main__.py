"""Benchmarks kernsmith beside its peers. Run it on a quiet machine."""

import argparse
import dataclasses
import importlib
import json
import os
import sys
from pathlib import Path

from bench.peers.frame import Report, Settings, Timing

COMPARISONS = ("models", "depthwise", "elementwise", "matmul", "transformers")


def _time(timing: Timing) -> str:
    return f"{timing.median * 1e6:10.2f} ±{timing.spread:4.0%}"


def print_report(name: str, report: Report, verbose: bool) -> None:
    versions = ", ".join(f"{peer} {version}" for peer, version in report.versions.items())
    print(f"\n{name} ({versions})")
    rows = [row for row in report.rows if verbose or not row.detail]
    width = max((len(row.work) for row in rows), default=0)
    print(f"{'':{width}} {'kernsmith µs':>16} {'peer µs':>16} {'ratio':>7} {'of peak':>8}  peer")
    for row in rows:
        peak = "" if row.peak_share is None else f"{row.peak_share:.0%}"
        print(
            f"{row.work:{width}} {_time(row.ours)} {_time(row.theirs)}"
            f" {row.ratio:6.2f}× {peak:>8}  {row.peer}"
        )
    for what, figure in report.summary.items():
        print(f"{what}: {figure:.2f}")
    for note in report.notes:
        print(note)
    sys.stdout.flush()


def main() -> None:
    data = os.environ.get("KERNSMITH_TEST_DATA")
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(COMPARISONS)} (default: all)")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="only work with this in its name"
    )
    parser.add_argument(
        "--models",
        type=Path,
        action="append",
        metavar="DIR",
        help="a folder of .tflite files, or of folders that each hold one; may be repeated",
    )
    parser.add_argument(
        "--transformers", type=Path, metavar="DIR", help="a folder of converted transformers"
    )
    parser.add_argument("--threads", type=int, default=1, help="for each side, in whole models")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the models' ratios (.svg)")
    parser.add_argument("--verbose", action="store_true", help="print every shape")
    parser.add_argument("--no-build", action="store_true", help="use what was last built")
    args = parser.parse_args()
    for name in args.names:
        if name not in COMPARISONS:
            parser.error(f"unknown comparison {name!r}; use {', '.join(COMPARISONS)}")

    settings = Settings(
        build=not args.no_build,
        only=args.only,
        models=args.models or ([Path(data, "models")] if data else []),
        transformers=args.transformers,
        threads=args.threads,
    )
    reports: dict[str, Report] = {}
    for name in args.names or COMPARISONS:
        reports[name] = importlib.import_module(f"bench.peers.{name}").compare(settings)
        print_report(name, reports[name], args.verbose)
    if args.chart:
        if not (charted := [report for report in reports.values() if report.groups]):
            sys.exit("no chart: no model was compared")
        importlib.import_module("bench.peers.chart").draw(charted, args.threads, args.chart)
    if args.json:
        results = {
            name: dataclasses.asdict(report)
            | {"rows": [dataclasses.asdict(row) | {"ratio": row.ratio} for row in report.rows]}
            for name, report in reports.items()
        }
        args.json.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
