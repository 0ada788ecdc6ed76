"""Writes the kernels, tests, benchmarks, BUILD files and kernel table that specs/ describes."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.gen.document import SpecError
from tools.gen.families import find_families
from tools.gen.formatting import format_files
from tools.gen.output import FINGERPRINT, apply_changes, find_changes, fingerprint, write_atomically
from tools.gen.project import load_project
from tools.gen.render import TemplateError, render_project
from tools.gen.simple_family import scaffold


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/generate", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if stale")
    parser.add_argument("--list", action="store_true", help="print every kernel's name")
    parser.add_argument("--new", metavar="FAMILY", help="first write the files of a new family")
    parser.add_argument("--root", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args(argv)
    if args.new and (args.check or args.list):
        parser.error("--new writes files, which --check and --list do not")

    try:
        for path, text in (scaffold(args.new, args.root) if args.new else {}).items():
            write_atomically(args.root / path, text)
            print(f"wrote {path}")
        project = load_project(args.root, find_families())
    except SpecError as error:
        print(error, file=sys.stderr)
        return 1
    if args.list:
        print("\n".join(kernel.name for kernel in project.kernels))
        if not args.check:
            return 0

    try:
        files = format_files(render_project(project, args.root), args.root, args.cache)
    except TemplateError as error:
        print(error, file=sys.stderr)
        return 1
    files[FINGERPRINT] = fingerprint(args.root)
    changes = find_changes(files, args.root)
    if args.check:
        outdated = changes.stale + changes.orphans
        for path in outdated:
            print(f"{path} is out of date; run scripts/generate", file=sys.stderr)
        return 1 if outdated else 0

    apply_changes(changes, files, args.root)
    print(
        f"{len(project.kernels)} kernels: "
        f"{len(changes.stale)} files written, {len(changes.orphans)} removed"
    )
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # For `--list | head`.
    sys.exit(main())
