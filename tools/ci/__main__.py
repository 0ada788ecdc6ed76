"""Runs the linters and the tests, and reports which kernels really ran."""

import argparse
import sys
import time
from pathlib import Path

from tools.ci import coverage, steps
from tools.ci.results import Results


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__)
    parser.add_argument("--all", action="store_true", help="add the other targets and sanitizers")
    parser.add_argument("steps", nargs="*", help=f"run only these, of: {' '.join(steps.ALL)}")
    args = parser.parse_args()
    for name in args.steps:
        if name not in steps.ALL:
            parser.error(f"unknown step {name!r}; use {', '.join(steps.ALL)}")

    results: dict[str, Results] = {}
    summary = []
    everything = [name for name in steps.ALL if name not in steps.ONLY_BY_NAME]
    for name in args.steps or (everything if args.all else steps.QUICK):
        print(f"\n=== {name}", flush=True)
        start = time.monotonic()
        own = results[name] = steps.ALL[name]()
        summary.append(
            f"{name:10}{len(own.passed):7} passed{len(own.failed):4} failed"
            f"{len(own.skipped):5} skipped{time.monotonic() - start:7.0f} s"
        )

    kernels = coverage.measure(Path("src/generated/kernels.tsv"), results)
    failures = [f"{step}: {case}" for step, own in results.items() for case in own.failed]
    if kernels.missed:
        failures.append(f"{len(kernels.missed)} kernels never ran, such as {kernels.missed[0]}")
    failures += [f"targets disagree on {what}" for what in coverage.differing_digests(results)]

    print("\n" + "\n".join(summary))
    if kernels.counts:
        print("\nKernels executed:\n" + kernels.table())
    print("".join(f"\nFAILED {failure}" for failure in failures))
    print(f"{sum(len(own.passed) for own in results.values())} passed, {len(failures)} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
