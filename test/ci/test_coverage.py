"""The report must notice a kernel that never ran."""

import pytest

from tools.ci import coverage
from tools.ci.results import Results

RAN = "[       OK ] f.{} (1 ms)\n"
SKIPPED = "[  SKIPPED ] f.{} (0 ms)\n"


@pytest.fixture
def table(tmp_path):
    rows = ["name family isa architectures shipped", "a f xop x86_64 true", "b f neon armv7 true"]
    path = tmp_path / "kernels.tsv"
    path.write_text("\n".join(row.replace(" ", "\t") for row in rows))
    return path


def results(**logs):
    made = Results()
    for label, log in logs.items():
        made.add_log(label, True, log)
    return made


def test_a_kernel_with_no_test_is_missed(table):
    assert coverage.measure(table, {"native": results(xop=RAN.format("z"))}).missed == ["native: a"]


def test_only_the_hosts_own_lack_is_an_excuse(table):
    steps = {"gcc": results(xop=SKIPPED.format("a")), "armv7": results(neon=SKIPPED.format("b"))}
    measured = coverage.measure(table, steps)
    assert measured.missed == ["armv7: b"]
    assert "this CPU lacks" in measured.table()


def test_the_native_build_has_no_excuse_for_a_shipped_kernel(table):
    own = results(xop=SKIPPED.format("a"))
    assert coverage.measure(table, {"native": own}).missed == ["native: a"]


def test_a_stand_in_counts_as_emulation(table):
    own = results(xop=SKIPPED.format("a"), xop_stand_in=RAN.format("a"))
    assert coverage.measure(table, {"native": own}).counts["native", "xop"] == {"emulated": 1}


def test_a_crash_is_a_failure():
    made = Results()
    made.add_log("//test:x", False, RAN.format("a"))
    assert made.failed == ["//test:x"]


def test_digests_must_agree():
    steps = {"a": results(x="digest net 1\ndigest b 3\n"), "b": results(x="digest net 2\r\n")}
    assert coverage.differing_digests(steps) == ["net: {'a': '1', 'b': '2'}"]
