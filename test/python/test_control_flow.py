"""Subgraphs, variables, and shapes that depend on values."""

import signal

import kernsmith
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from numpy.testing import assert_array_equal

from tools.tflite_builder import Graph, Operator, Tensor, constant, pack
from tools.tflite_programs import combine


def result(graph, name, inputs, like, *options):
    graph.operators.append(Operator(name, inputs, [output := like.like(like.shape)], *options))
    return output


def loop(step, *, grows=False):
    """While count < limit: count += step, and x doubles in value or, if it `grows`, in length."""

    def carried():
        return Graph([Tensor("int32", ()), Tensor("int32", ()), Tensor("float32", (2,))])

    main, condition, body = carried(), carried(), carried()
    options = {"condSubgraphIndex": 1, "bodySubgraphIndex": 2}
    outputs = [tensor.like(tensor.shape) for tensor in main.inputs]
    main.operators.append(Operator("WHILE", main.inputs, outputs, "WhileOptions", options))
    result(condition, "LESS", condition.inputs[:2], Tensor("bool", ()))
    count, limit, x = body.inputs
    result(body, "ADD", [count, constant(step)], count)
    result(body, "ADD", [limit, constant(0)], limit)
    result(body, "CONCATENATION" if grows else "ADD", [x, x], x)
    return pack(combine(main, condition, body))


X = np.float32([1, -3])


@pytest.mark.parametrize("turns", [0, 1, 2, 5])
def test_a_loop(turns):
    inputs = np.int32(0), np.int32(turns), X
    count, _, x = kernsmith.Model(loop(1)).run(*inputs)
    assert count == turns
    assert_array_equal(x, X * 2**turns)
    assert_array_equal(kernsmith.Model(loop(1, grows=True)).run(*inputs)[2], np.tile(X, 2**turns))


def test_each_item_of_a_batch_takes_its_own_turns():
    x = kernsmith.Model(loop(1), batch=2).run(np.int32([0, 0]), np.int32([1, 3]), np.stack([X, X]))[
        2
    ]
    assert_array_equal(x, [2 * X, 8 * X])


def test_a_loop_that_outgrows_the_limit_fails():
    model = kernsmith.Model(loop(0, grows=True), run_limit=2**20)
    with pytest.raises(kernsmith.Error, match="past the limit"):
        model.run(np.int32(0), np.int32(1), X)


def test_ctrl_c_stops_a_loop_that_never_ends():
    model = kernsmith.Model(loop(0))
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            model.run(np.int32(0), np.int32(1), X)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert_array_equal(model.run(np.int32(1), np.int32(1), X)[2], X)


def test_branches_may_differ_in_shape():
    main = Graph([Tensor("bool", (1,)), Tensor("float32", (2,))])
    options = {"thenSubgraphIndex": 1, "elseSubgraphIndex": 2}
    result(main, "IF", main.inputs, main.inputs[1], "IfOptions", options)
    branches = [Graph([Tensor("float32", (2,))]) for _ in range(2)]
    for branch, name in zip(branches, ("MUL", "CONCATENATION"), strict=True):
        result(branch, name, branch.inputs * 2, branch.inputs[0])
    model = kernsmith.Model(pack(combine(main, *branches)))
    assert model.outputs[0].varies
    for taken in (True, False, True):
        assert_array_equal(model.run([taken], X)[0], X * X if taken else np.tile(X, 2))


def test_a_subgraph_that_calls_itself_is_refused():
    main = Graph([Tensor("bool", (1,))])
    result(main, "IF", main.inputs * 2, main.inputs[0], "IfOptions", {})
    with pytest.raises(kernsmith.Error, match="calls itself"):
        kernsmith.Model(main.serialize())


def test_a_shape_that_is_an_input():
    graph = Graph([Tensor("float32", (6,)), Tensor("int32", (2,))])
    result(
        graph, "TANH", [result(graph, "RESHAPE", graph.inputs, graph.inputs[0])], graph.inputs[0]
    )
    model, x = kernsmith.Model(graph.serialize()), np.zeros(6, "f4")
    for sizes in ([2, 3], [6, 1], [2, 3]):
        assert model.run(x, np.int32(sizes))[0].shape == tuple(sizes)
    with pytest.raises(kernsmith.Error, match=r"operator 0 \(RESHAPE\)"):
        model.run(x, np.int32([2, 2]))


def running_sum():
    """Adds each input to a variable that starts as 10, 20. Gives its values before and after."""
    main, initializer = Graph([Tensor("float32", (1, 2))]), Graph()
    named = "VarHandleOptions", {"sharedName": "sum", "container": ""}
    main.operators.append(
        Operator("CALL_ONCE", [], [], "CallOnceOptions", {"initSubgraphIndex": 1})
    )
    handle, twin = (
        result(graph, "VAR_HANDLE", [], Tensor("resource", ()), *named)
        for graph in (main, initializer)
    )
    start = constant([[10, 20]], "float32")
    initializer.operators.append(Operator("ASSIGN_VARIABLE", [twin, start], []))
    before = result(main, "READ_VARIABLE", [handle], main.inputs[0])
    after = result(main, "ADD", [before, *main.inputs], before)
    main.operators.append(Operator("ASSIGN_VARIABLE", [handle, after], []))
    main.inner_outputs = [before, after]
    return pack(combine(main, initializer))


def test_state_lasts_until_reset_and_belongs_to_an_instance():
    model, theirs = kernsmith.Model(running_sum()), Interpreter(model_content=running_sum())
    theirs.allocate_tensors()
    for _ in range(3):
        theirs.set_tensor(0, X[None])
        theirs.invoke()
        assert_array_equal(
            model.run(X), [theirs.get_tensor(y["index"]) for y in theirs.get_output_details()]
        )
    assert model.clone().run(X)[0].tolist() == [[10, 20]]
    assert model.run(X)[0].tolist() == [[13, 11]]
    model.reset()
    assert model.run(X)[0].tolist() == [[10, 20]]


def test_each_item_of_a_batch_has_its_own_state():
    model = kernsmith.Model(running_sum(), batch=2)
    model.run(np.stack([X, -X]))
    assert model.run(np.stack([X, -X]))[1].tolist() == [[12, 14], [8, 26]]


def test_a_composite_runs_its_decomposition():
    main, inner = (Graph([Tensor("float32", (2,))]) for _ in range(2))
    result(main, "STABLEHLO_COMPOSITE", main.inputs, main.inputs[0])
    result(inner, "MUL", inner.inputs * 2, inner.inputs[0])
    model = combine(main, inner)
    call = model.subgraphs[0].operators[0]
    call.builtinOptions2Type = schema.BuiltinOptions2.StableHLOCompositeOptions
    call.builtinOptions2 = schema.StableHLOCompositeOptionsT(
        name="odml.square", decompositionSubgraphIndex=1
    )
    assert_array_equal(kernsmith.Model(pack(model)).run(X)[0], X * X)
