"""info, kernels, bench and tune, and wrong calls."""

import json
import os
import re
import subprocess

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor

SCALAR = "f32_vmul_u2_scalar_native"


@pytest.fixture
def model(tmp_path):
    x = Tensor("float32", (1, 4096))
    path = tmp_path / "square.tflite"
    path.write_bytes(Graph([x], [Operator("MUL", [x, x], [x.like(x.shape)])]).serialize())
    return path


def kernels_of(cli, *arguments):
    report = json.loads(cli("bench", *arguments, "--json", "--per-layer", "--seconds", 0))
    return [layer["kernel"] for layer in report["layers"]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("", "no command"),
        ("fly", "unknown command 'fly'"),
        ("run mobilenet_v2", "run takes MODEL INPUT..."),
        ("info --fast", "could not be matched: fast"),
        ("info -xy", "could not be matched: 'x'"),
        ("info --labels x", "info does not take --labels"),
        ("info --threads", "'threads' requires an argument"),
        ("info --threads 0", "from 1 to 256"),
        ("info --threads 1.5", "whole number"),
        ("info --requant exact", "fp32, rndnu or tflite"),
        ("run a b --input-range 1", "LOW,HIGH"),
        ("tune mobilenet_v2", "--output"),
    ],
)
def test_a_wrong_call_exits_with_2(cli, call, words):
    assert words in cli.refusal(*call.split(), status=2)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("bench absent.tflite", "cannot read 'absent.tflite'"),
        ("bench /", "not a regular file"),
        ("info --max-isa mmx", "unknown ISA 'mmx'"),
        ("bench mobilenet_v2 --kernel nope", "unknown kernel 'nope'"),
        (f"bench mobilenet_v2 --kernel {SCALAR}", "suits no layer"),
        ("bench mobilenet_v2 --batch 100000", "past the limit"),
    ],
)
def test_a_refusal_exits_with_1(cli, call, words):
    assert words in cli.refusal(*call.split())


def test_help_names_every_flag(cli, root):
    flags = re.findall(
        r'\{(?:kEvery|"[\w, ]+"), "([\w-]+)", ["n]', (root / "src/cli/flags.cc").read_text()
    )
    assert len(flags) > 10 and [flag for flag in flags if f"--{flag}" not in cli("--help")] == []
    assert re.fullmatch(r"kernsmith \d+\.\d+\.\d+\n", cli("--version"))


def test_the_flag_and_the_variable_cap_the_isa(cli):
    capped = cli("info", "--max-isa", "sse2")
    assert "ISAs: scalar sse sse2\n" in capped and "_sse2_" in capped and "_avx" not in capped
    assert cli("info", env=os.environ | {"KERNSMITH_MAX_ISA": "sse2"}) == capped


def test_info_names_the_kernel_that_a_model_gets(cli):
    chosen = {line.split()[-1] for line in cli("info", "--max-isa", "avx2").splitlines()}
    assert chosen & {
        name for name in kernels_of(cli, "mobilenet_v2", "--max-isa", "avx2") if "dwrows" in name
    }


def test_output_that_is_lost_is_a_failure(cli):
    with open("/dev/full", "w") as full:
        assert subprocess.run([*cli.command, "kernels", "--json"], stdout=full).returncode == 1


def test_tune_overwrites_only_tuning_files(cli, model, tuning):
    assert "not a tuning file" in cli.refusal("tune", model, "--output", model)
    (notes := model.with_name("notes.md")).write_text('It starts {"kernsmith_tuning": 1, ...')
    assert "not a tuning file" in cli.refusal("tune", model, "--output", notes)
    assert "cannot write" in cli.refusal("tune", model, "--output", model / "tuning.json")
    cli("tune", model, "--output", tuning)
    assert SCALAR not in tuning.read_text()


def test_kernels_lists_every_variant_of_this_architecture(cli, root):
    listed = json.loads(cli("kernels", "--json", "--max-isa", "scalar"))
    rows = [line.split("\t") for line in (root / "src/generated/kernels.tsv").open()]
    assert {kernel["name"] for kernel in listed} == {row[0] for row in rows if "x86_64" in row[3]}
    assert all(kernel["runs"] == (kernel["isa"] == "scalar") for kernel in listed)


def test_bench_reports_each_layer(cli):
    report = json.loads(cli("bench", "mobilenet_v2", "--json", "--per-layer", "--seconds", 0))
    assert report["median_ms"] > 0 and len(report["layers"]) == 65
    assert report["layers"][0]["shape"] == [1, 112, 112, 32]
    assert all(layer["median_ms"] > 0 for layer in report["layers"])
    assert "qs8_gemm" in cli("bench", "mobilenet_v1", "--per-layer", "--seconds", 0)


def test_a_forced_depthwise_kernel_runs_every_such_layer(cli):
    kernel = "qs8_dwconv_9p8c_fp32_sse2_mul16"
    assert kernels_of(cli, "mobilenet_v2", "--kernel", kernel).count(kernel) == 17


@pytest.fixture
def tuning(cli, model, tmp_path):
    """A file from `tune`, changed to name a kernel that is never the default."""
    path = tmp_path / "tuning.json"
    assert "kernels" in cli.call("tune", model, "--output", path).stderr
    contents = json.loads(path.read_text())
    assert contents["kernsmith_tuning"] == 1
    contents["layers"] = {"MUL float32[1, 4096] float32[1, 4096]": SCALAR}
    path.write_text(json.dumps(contents, indent=1))
    return path


def test_a_tuning_file_chooses_kernels(cli, model, tuning):
    assert kernels_of(cli, model) != [SCALAR]
    assert kernels_of(cli, model, "--tuning", tuning) == [SCALAR]
    tuning.write_bytes(b"\xef\xbb\xbf" + tuning.read_bytes().replace(b"\n", b"\r\n"))
    assert kernels_of(cli, model, "--tuning", tuning) == [SCALAR]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"cpu": "', '"cpu": "Z80', "another CPU"),
        (SCALAR, "gone", "unknown"),
        ("4096", "512", "layer"),
    ],
)
def test_a_foreign_tuning_file_gives_a_warning_and_the_defaults(
    cli, model, tuning, old, new, words
):
    tuning.write_text(tuning.read_text().replace(old, new))
    assert words in cli.call("bench", model, "--tuning", tuning, "--seconds", 0).stderr
    assert kernels_of(cli, model, "--tuning", tuning) == kernels_of(cli, model)
    with pytest.warns(UserWarning, match=words):
        loaded = kernsmith.Model(model, tuning=tuning)
    assert loaded.run(np.full(4096, 3, np.float32))[0].min() == 9


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "not valid JSON"),
        ("[" * 100000 + "]" * 100000, "no version"),
        ('{"kernsmith_tuning": 2}', "version 2"),
        ('{"kernsmith_tuning": 1, "cpu": 3}', 'a string "cpu"'),
    ],
    ids=range(4),
)
def test_a_malformed_tuning_file_is_refused(cli, model, tmp_path, text, words):
    (tmp_path / "bad.json").write_text(text)
    assert words in cli.refusal("bench", model, "--tuning", tmp_path / "bad.json")
