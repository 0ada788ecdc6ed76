"""Compares random models with LiteRT. KERNSMITH_SEEDS=FIRST:END chooses other seeds."""

import math
import os
import platform
import re
from pathlib import Path

import kernsmith
import numpy as np
import pytest
import yaml
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from .agreement import Agreement, disagreement
from .cases import TURNS, random_case
from .damage import damage

ROOT = Path(__file__).parents[2]
DEFAULT_SEEDS = range(max(600, 2 * len(TURNS)))
KERNSMITH_NAMES = {
    "Convolution2DTransposeBias": "CONVOLUTION_2D_TRANSPOSE_BIAS",
    "TFLite_Detection_PostProcess": "DETECTION_POST_PROCESS",
}


def chosen_seeds():
    text = os.environ.get("KERNSMITH_SEEDS")
    return range(*map(int, text.split(":"))) if text else DEFAULT_SEEDS


def host_isas():
    isas = yaml.safe_load((ROOT / "specs/isas.yaml").read_text())["isas"]
    return [name for name, isa in isas.items() if platform.machine() in isa["arch"]]


# No cap is what most people run.
ISA_CAPS = [*host_isas(), *[None] * 6]


def run_litert(model, inputs):
    resolver = OpResolverType.BUILTIN_REF
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], values)
    interpreter.invoke()
    return [
        interpreter.get_tensor(y["index"]) if y["shape"].all() else np.zeros(y["shape"], y["dtype"])
        for y in interpreter.get_output_details()
    ]


@pytest.mark.parametrize("seed", chosen_seeds())
def test_random_model(seed):
    case = random_case(seed)
    graph, inputs = case.graph, list(case.input_values.values())
    model = graph.serialize()
    print(graph)  # pytest shows it on failure.

    def check(requant, expected, agreements):
        options = {"max_isa": case.choice(ISA_CAPS), "threads": case.choice((1, 1, 2, 3))}
        actual = kernsmith.Model(model, requant=requant, **options).run(*inputs)
        for tensor, *outcome in zip(graph.outputs, actual, expected, agreements, strict=True):
            if problem := disagreement(*outcome):
                pytest.fail(f"{tensor} in {requant} mode with {options}: {problem}")

    reference = run_litert(case.graph_for_litert().serialize(), inputs)
    check("tflite", reference, [case.agreement[tensor] for tensor in graph.outputs])
    if any(tensor.dtype == "float32" for tensor in (*graph.inputs, *graph.results)):
        return

    # LiteRT has no counterpart of these modes, but they stay near it within a layer, and their
    # bytes depend on neither the CPU nor the threads.
    requant = case.choice(("fp32", "rndnu"))
    if len(graph.operators) == 1 and not case.reference_strays:
        check(requant, reference, [Agreement.ONE_CODE] * len(reference))
    scalar = kernsmith.Model(model, requant=requant, max_isa="scalar").run(*inputs)
    check(requant, scalar, [Agreement.EXACT] * len(scalar))


@pytest.mark.parametrize("seed", chosen_seeds())
def test_damaged_model_is_refused_or_runs_repeatably(seed):
    case = random_case(seed)
    damage(case)
    print(case.graph)
    try:
        model = kernsmith.Model(case.graph.serialize(), max_isa=case.choice(ISA_CAPS), threads=2)
    except kernsmith.Error as error:
        assert re.search(r"(operator|tensor) \d+|limit", str(error))
        return
    if sum(math.prod(tensor.shape) for tensor in (*model.inputs, *model.outputs)) > 2_000_000:
        return
    # Indices and sizes keep their values, since any others would only be out of range.
    inputs = [
        given
        if (given.dtype, given.shape) == (tensor.dtype, tensor.shape)
        else case.values(tensor.dtype.name, tensor.shape)
        for tensor, given in zip(model.inputs, case.input_values.values(), strict=True)
    ]
    try:
        outputs = model.run(*inputs)
    except kernsmith.Error as error:
        assert re.search(r"operator \d+|limit", str(error))
        return
    # A result that is left unwritten, or made from bytes out of bounds, differs between instances.
    for first, second in zip(outputs, model.clone(threads=2).run(*inputs), strict=True):
        np.testing.assert_array_equal(first, second)


def supported_operators():
    groups = yaml.safe_load((ROOT / "specs/operators.yaml").read_text())["operators"]
    # test/python/test_control_flow.py builds models of several graphs.
    del groups["State and control"]
    # The reference kernels lack these two, which test_real_results.py has.
    for name in ("MAX_POOLING_WITH_ARGMAX_2D", "MAX_UNPOOLING_2D"):
        del groups["Pooling and resizing"][name]
    return {name for rows in groups.values() for name, row in rows.items() if not row.get("own")}


def test_the_default_seeds_use_every_operator():
    used = {op.name for seed in DEFAULT_SEEDS for op in random_case(seed).graph.operators}
    assert supported_operators() - {KERNSMITH_NAMES.get(name, name) for name in used} == set()


@pytest.mark.parametrize(
    ("dtype", "near", "far", "agreement"),
    [
        ("int8", 100, 101, Agreement.EXACT),
        ("int8", 101, -128, Agreement.ONE_CODE),
        ("uint8", 99, 98, Agreement.ONE_CODE),
        ("float32", 100.01, 100.03, Agreement.FLOAT_ROUNDING),
        ("float32", 100.1, np.nan, Agreement.HYBRID_ROUNDING),
        ("float32", 105, np.inf, Agreement.HYBRID_NOISE),
    ],
)
def test_the_comparison_can_fail(dtype, near, far, agreement):
    expected = np.array([0, 100], dtype)
    assert not disagreement(np.array([0, near], dtype), expected, agreement)
    assert "at [1]" in disagreement(np.array([0, far], dtype), expected, agreement)
