"""scripts/judge. Nothing here depends on how fast anything runs."""

import json
import re

import pytest

from tools.judge import disassembly, table
from tools.judge.builds import HOST

from .spills import unadmitted_spills

LISTING = """
0000000000000000 <_ZN9kernsmith7kernels3fooEv>:
       0:      	pushq	%rbp
       1:      	movq	%rsp, %rbp
       4:      	vmovaps	%ymm0, 0x20(%rsp)
       8:      	vfmadd231ps	%ymm1, %ymm2, %ymm0 # ymm0 = (ymm2 * ymm1) + ymm0
       c:      	vmovaps	%ymm0, -0x40(%rbp)
      10:      	vmovups	%ymm0, (%rdi)
      14:      	jne	0x8 <_ZN9kernsmith7kernels3fooEv+0x8>
      18:      	jb	0x4 <_ZN9kernsmith7kernels3fooEv+0x4>
      1c:      	retq
"""


@pytest.fixture(scope="module")
def judge(cli, root):
    return type(cli)(root / "scripts/judge")


def test_only_the_inner_loop_and_only_its_stack_count():
    (loop,) = disassembly.loops_of("foo", disassembly.parse(LISTING), "x86_64")
    assert (len(loop.instructions), len(loop.multiplies)) == (4, 1)
    assert loop.spills == ["vmovaps %ymm0, -0x40(%rbp)"]


def test_no_shipped_kernel_spills_unless_its_row_admits_it():
    assert unadmitted_spills(HOST) == []


@pytest.mark.skipif(HOST != "x86_64", reason="it names an x86 kernel")
def test_loop_counts_and_models(judge):
    report = judge("loop", "f32_gemm_6x16x1_fma3_fma", "--core", "znver3")
    assert "12 vfmadd231ps" in report and "12 multiplies, 0 spills" in report
    assert "the multiplies need 6.0" in report


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("loop f32_gemm_6x16x1_fma3_fm", "did you mean 'f32_gemm_6x16x1_fma3_fma'"),
        ("loop f32_gemm_6x16x1_fma3_fma --arch armv7", "only for x86_64"),
        ("table --layer conv:int8:8x8", "cannot read the layer"),
        ("table", "give a model"),
        ("table mobilenet_v2 --save README.md", "not a saved table"),
        ("costs ../x", "cannot be called"),
    ],
)
def test_a_refusal_is_one_line(judge, root, call, words):
    assert words in judge.refusal(*call.split(), cwd=root)


def test_a_table_is_saved_and_compared(judge, tmp_path):
    layers = ["conv:int8:8x8x16:3x3s2:24", "depthwise:f32:8x8x16:3x3", "product:dynamic4:3x64:32"]
    call = ["table", *(f"--layer={layer}" for layer in layers), "--rounds=2"]
    call += ["--kernels=qs8_gemm_?x4x1_fp32_scalar_*"]
    saved = tmp_path / "before.json"
    assert "selection picks" in judge(*call, "--save", saved)
    rows = json.loads(saved.read_text())["kernsmith_table"]
    assert list(rows) == layers
    assert [len(row["gops"]) for row in rows.values()] == [3, 1, 1]
    assert len(re.findall(r"[+-]\d+%±\d+%", judge(*call, "--against", saved))) == 5


def test_the_marks_follow_the_figures(capsys):
    now = {"layer": table.Row("a_b_slow", 200, {"a_b_slow": [49, 51], "a_b_fast": [99, 101]})}
    before = {"layer": table.Row("a_b_slow", 200, {"a_b_slow": [40, 58], "a_b_fast": [80, 80]})}
    table.print_table(now)
    table.print_changes(now, before)
    assert [
        line.split()[1:] for line in capsys.readouterr().out.splitlines() if "layer" in line
    ] == [
        ["50%*", "25%", "<"],
        ["#1", "100.0", "#2", "50%", "±2%"],
        ["+25%±1%!", "+2%±20%"],
    ]
