"""Turns Bazel's action graph, on stdin, into compile_commands.json. Takes the output base."""

import json
import sys
from pathlib import Path


def main() -> None:
    # The execution root's links change with each build, so commands run in the checkout instead.
    external = f"{sys.argv[1]}/external/"
    entries = []
    for action in json.load(sys.stdin)["actions"]:
        arguments = [
            external + word.removeprefix("external/") if word.startswith("external/") else word
            for word in action["arguments"]
        ]
        variables = {entry["key"]: entry["value"] for entry in action["environmentVariables"]}
        arguments[0] = variables["KERNSMITH_COMPILER"]  # In place of toolchain/compile.sh.
        source = arguments[arguments.index("-c") + 1]
        entries.append({"directory": str(Path.cwd()), "file": source, "arguments": arguments})
    Path("compile_commands.json").write_text(json.dumps(entries, indent=1) + "\n")
    print(f"compile_commands.json has {len(entries)} commands")


if __name__ == "__main__":
    main()
