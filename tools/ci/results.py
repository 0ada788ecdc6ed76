"""What the test runners report, in one form."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

_CASE = re.compile(r"^\[ +(OK|SKIPPED|FAILED) +\] (\S+?),? .*\(\d+ ms\)\s*$", re.MULTILINE)
_DIGEST = re.compile(r"^digest (\S+) (\S+)", re.MULTILINE)


@dataclass
class Results:
    """The names of one step's test cases, by outcome."""

    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    # Also in `passed`: kernels that ran with another ISA standing in for theirs.
    stood_in: set[str] = field(default_factory=set)
    # Checksums that tests print, which must be the same on every target.
    digests: dict[str, str] = field(default_factory=dict)

    def add_log(self, label: str, succeeded: bool, log: str) -> None:
        """Takes a googletest's cases, or any other test as one case."""
        cases = _CASE.findall(log) or [("OK" if succeeded else "FAILED", label)]
        if not succeeded and all(outcome != "FAILED" for outcome, _ in cases):
            cases.append(("FAILED", label))  # It crashed.
        outcomes = {"OK": self.passed, "FAILED": self.failed, "SKIPPED": self.skipped}
        for outcome, name in cases:
            outcomes[outcome].append(name)
            if outcome == "OK" and label.endswith("_stand_in"):
                self.stood_in.add(name)
        self.digests.update(_DIGEST.findall(log))


def from_bazel_events(path: Path) -> Results:
    results = Results()
    for line in path.read_text().splitlines():
        event = json.loads(line)
        if "testResult" not in event:
            continue
        result = event["testResult"]
        uris = [file["uri"] for file in result["testActionOutput"] if file["name"] == "test.log"]
        log = Path(unquote(urlparse(uris[0]).path)).read_text(errors="replace")
        results.add_log(event["id"]["testResult"]["label"], result["status"] == "PASSED", log)
    return results


def from_junit(path: Path) -> Results:
    results = Results()
    for case in ElementTree.parse(path).iter("testcase"):
        tags = {child.tag for child in case}
        outcome = results.skipped if "skipped" in tags else results.passed
        (results.failed if tags & {"failure", "error"} else outcome).append(case.attrib["name"])
    return results
