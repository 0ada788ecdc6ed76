"""The same scripts on kernsmith's Interpreter and on LiteRT's."""

import kernsmith
import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

from tools.tflite_builder import Graph, Operator, Tensor, pack
from tools.tflite_programs import add_signature, leave_open


def contents():
    """Tensors: 0 and 1 inputs, 2 inner, 3 and 4 outputs."""
    codes, x = Tensor("int8", (1, 3), [0.5], -2), Tensor("float32", (1, 3))
    inner = x.like(x.shape)
    operators = [Operator(name, [inner, x], [x.like(x.shape)]) for name in ("SUB", "MUL")]
    model = Graph([codes, x], [Operator("DEQUANTIZE", [codes], [inner]), *operators]).tables()
    add_signature(model, "both", 0, ["q", "factor"], ["rest", "product"])
    model.subgraphs[0].tensors[3].shapeSignature = [-1, 3]
    return pack(leave_open(model, 0))


CODES, FLOATS = np.int8([[1, 2, 3], [-4, 5, 6]]), np.float32([[2, 4, 8], [1, 0, -1]])


def describe(interpreter):
    return [
        interpreter.get_input_details(),
        interpreter.get_output_details(),
        interpreter.get_signature_list(),
    ]


def resize_and_run(interpreter):
    seen = []
    for rows in (1, 2, 1):
        for details in interpreter.get_input_details():
            interpreter.resize_tensor_input(details["index"], [rows, 3], strict=True)
        seen.append(interpreter.get_input_details())
        interpreter.allocate_tensors()
        interpreter.set_tensor(0, CODES[:rows])
        interpreter.tensor(1)()[...] = FLOATS[:rows]
        interpreter.invoke()
        interpreter.reset_all_variables()
        seen += [describe(interpreter), interpreter.get_tensor(3), interpreter.tensor(4)().copy()]
    return seen


def call_the_signature(interpreter):
    runner = interpreter.get_signature_runner()
    return [runner(q=CODES, factor=FLOATS), runner.get_input_details(), runner.get_output_details()]


@pytest.mark.parametrize("script", [describe, resize_and_run, call_the_signature])
def test_a_script_sees_the_same(script):
    ours, theirs = (
        script(side.Interpreter(model_content=contents())) for side in (kernsmith, litert)
    )
    np.testing.assert_equal(ours, theirs)


@pytest.mark.parametrize("side", [kernsmith, litert])
@pytest.mark.parametrize(
    ("allocates", "mistake", "exception"),
    [
        (False, lambda it: it.invoke(), RuntimeError),
        (False, lambda it: it.get_tensor(3), ValueError),
        (False, lambda it: it.set_tensor(0, CODES[:1]), ValueError),
        (True, lambda it: it.set_tensor(0, CODES), ValueError),
        (True, lambda it: it.set_tensor(0, FLOATS[:1]), ValueError),
        (True, lambda it: it.get_tensor(99), ValueError),
        (True, lambda it: it.resize_tensor_input(0, [1, 4], strict=True), RuntimeError),
        (True, lambda it: (it.resize_tensor_input(0, [1, 4]), it.allocate_tensors()), RuntimeError),
        (True, lambda it: (it.resize_tensor_input(0, [2, 3]), it.invoke()), RuntimeError),
        (False, lambda it: it.get_signature_runner("neither"), ValueError),
        (False, lambda it: it.get_signature_runner()(q=CODES), ValueError),
        (False, lambda it: type(it)(), ValueError),
        (False, lambda it: type(it)("absent.tflite"), ValueError),
        (False, lambda it: type(it)(model_content=contents(), num_threads=0), ValueError),
    ],
)
def test_a_mistake_raises_the_same(side, allocates, mistake, exception):
    interpreter = side.Interpreter(model_content=contents())
    if allocates:
        interpreter.allocate_tensors()
    with pytest.raises(exception):
        mistake(interpreter)


def test_an_inner_tensor_is_a_clear_error():
    with pytest.raises(ValueError, match="fuses inner tensors away"):
        kernsmith.Interpreter(model_content=contents()).get_tensor(2)
