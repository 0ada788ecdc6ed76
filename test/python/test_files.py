"""Files that are large, costly, or say more than the reader knows."""

import struct
import subprocess
import sys

import flatbuffers
import kernsmith
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from numpy.testing import assert_array_equal

from tools.tflite_builder import Graph, Operator, Tensor, constant, pack
from tools.tflite_programs import add_signature

X = Tensor("float32", (1, 4))
ONES = np.ones(X.shape, "f4")


def addition(values=(1, 0, 3, 0)):
    """Tensor 1, in buffer 2, is the constant."""
    return Graph(
        [X], [Operator("ADD", [X, constant([values], "float32")], [X.like(X.shape)])]
    ).tables()


def refusal(model, **options):
    with pytest.raises(kernsmith.Error) as caught:
        kernsmith.Model(model if isinstance(model, bytes) else pack(model), **options)
    return str(caught.value)


def test_an_operator_of_a_later_version_is_refused():
    model = addition()
    model.operatorCodes[0].version = 99
    assert "ADD of version 99 (1)" in refusal(model)


def test_an_option_that_is_not_known_is_refused():
    class LaterOptions:
        def Pack(self, builder):  # noqa: N802
            builder.StartObject(6)
            builder.PrependInt32Slot(5, 1, 0)
            return builder.EndObject()

    model = addition()
    operator = model.subgraphs[0].operators[0]
    operator.builtinOptionsType = schema.BuiltinOptions.AddOptions
    operator.builtinOptions = LaterOptions()
    assert "(ADD): its options have an unknown field, number 5" in refusal(model)


def test_a_kind_of_quantization_that_is_not_known_is_refused():
    model = addition()
    model.subgraphs[0].tensors[1].quantization = schema.QuantizationParametersT(
        detailsType=schema.QuantizationDetails.CustomQuantization,
        details=schema.CustomQuantizationT(custom=[1]),
    )
    assert "CustomQuantization" in refusal(model)


def sparse_addition(columns):
    model = addition([1, 3])
    indices = [schema.Int32VectorT(values=values) for values in ([0, 2], columns)]
    compressed = schema.DimensionMetadataT(
        schema.DimensionType.SPARSE_CSR, 0, 1, indices[0], 1, indices[1]
    )
    tensor = model.subgraphs[0].tensors[1]
    tensor.shape = [1, 4]
    tensor.sparsity = schema.SparsityParametersT(
        [0, 1], None, [schema.DimensionMetadataT(denseSize=1), compressed]
    )
    return pack(model)


def test_a_sparse_constant():
    assert kernsmith.Model(sparse_addition([0, 2])).run(ONES)[0].tolist() == [[2, 1, 4, 1]]
    assert "tensor 1" in refusal(sparse_addition([0, 4]))


def container(*sections):
    """A .litertlm file, from pairs of a section's type and its contents."""
    builder, tables = flatbuffers.Builder(), []
    for i, (kind, contents) in enumerate(sections, 1):
        builder.StartObject(4)
        builder.PrependUint64Slot(1, 4096 * i, 0)
        builder.PrependUint64Slot(2, 4096 * i + len(contents), 0)
        builder.PrependUint8Slot(3, kind, 0)
        tables.append(builder.EndObject())
    builder.StartVector(4, len(tables), 4)
    for table in reversed(tables):
        builder.PrependUOffsetTRelative(table)
    offset = builder.EndVector()
    for slot in (0, 1):
        builder.StartObject(2)
        builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
        offset = builder.EndObject()
    builder.Finish(offset)
    header = bytes(builder.Output())
    parts = [b"LITERTLM" + struct.pack("<4IQ", 1, 0, 0, 0, 32 + len(header)) + header]
    return b"".join(part.ljust(4096, b"\0") for part in parts + [data for _, data in sections])


def test_the_models_of_a_container_give_their_signatures():
    models = [addition([n] * 4) for n in (1, 2)]
    for model, name in zip(models, ("one", "two"), strict=True):
        add_signature(model, name, 0, ["x"], ["y"])
    contents = container((4, b"a tokenizer"), *((3, pack(model)) for model in models))
    model = kernsmith.Model(contents)
    assert [model.call(name, {"x": ONES})["y"][0, 0] for name in ("one", "two")] == [2, 3]
    assert "past the end" in refusal(contents[:-4000])


PEAK_MEMORY = """
import kernsmith, numpy, sys
try:
    model = kernsmith.Model(sys.argv[1])
    print(model.run(*(numpy.ones(x.shape, x.dtype) for x in model.inputs))[0].max())
except kernsmith.Error as error:
    print(error)
print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""


def outcome_and_megabytes(path):
    site = {"PYTHONPATH": kernsmith.__path__[0] + "/.."}
    lines = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, path], env=site, text=True)
    outcome, kilobytes = lines.splitlines()
    return outcome, int(kilobytes) / 1024


def test_a_file_may_pass_four_gigabytes_and_is_not_read_whole(tmp_path):
    model = addition()
    model.buffers[2] = schema.BufferT(offset=2**32 + 64, size=16)
    with open(path := tmp_path / "large.tflite", "wb") as file:
        file.write(pack(model))
        file.seek(2**32 + 64)
        file.write(np.float32([1, 2, 7, 4]).tobytes())
    outcome, megabytes = outcome_and_megabytes(path)
    assert outcome == "8.0" and megabytes < 100


def dense_layers(weights, count):
    x = Tensor("float32", (1, weights.shape[1]))
    layers = [
        Operator("FULLY_CONNECTED", [x, weights], [x.like((1, weights.shape[0]))])
        for _ in range(count)
    ]
    return Graph([x], layers)


def test_weights_are_resident_once(tmp_path):
    weights = constant(np.ones((4096, 4096), "f4"), "float32")  # 64 MB, which eight layers share.
    (path := tmp_path / "shared.tflite").write_bytes(dense_layers(weights, 8).serialize())
    (empty := tmp_path / "empty.tflite").write_bytes(pack(addition()))
    outcome, megabytes = outcome_and_megabytes(path)
    assert outcome == "4096.0" and megabytes - outcome_and_megabytes(empty)[1] < 2.5 * 64


def huge_constant(graph, side):
    output = Tensor("float32", (side, side))
    graph.operators.append(
        Operator("PAD", [constant([[1]], "float32"), constant([[0, side - 1]] * 2)], [output])
    )
    return output


def costly_folding():
    graph = Graph([X], [Operator("FLOOR", [X], [X.like(X.shape)])])
    tensor = huge_constant(graph, 4096)
    for _ in range(40):
        graph.operators.append(
            Operator("FULLY_CONNECTED", [tensor, tensor], [tensor := tensor.like(tensor.shape)])
        )
    return graph


def costly_packing():
    graph = Graph([x := Tensor("float32", (1, 4096))])
    for _ in range(40):
        graph.operators.append(
            Operator("FULLY_CONNECTED", [x, huge_constant(graph, 4096)], [x := x.like(x.shape)])
        )
    return graph


def costly_outputs():
    padding = constant([[0, 0], [0, 2**27]])
    return Graph([X], [Operator("PAD", [X, padding], [X.like(())]) for _ in range(40)])


@pytest.mark.parametrize("build", [costly_folding, costly_packing, costly_outputs])
def test_a_small_file_cannot_cost_much(tmp_path, build):
    (path := tmp_path / "costly.tflite").write_bytes(build().serialize())
    outcome, megabytes = outcome_and_megabytes(path)
    assert "past the limit" in outcome and megabytes < 500


def test_the_limits_are_options():
    contents = dense_layers(constant(np.ones((256, 256)), "float32"), 1).serialize()
    assert "past the limit of 1000" in refusal(contents, weight_limit=1000)
    assert "past the limit of 1000" in refusal(contents, run_limit=1000)
    model = kernsmith.Model(contents, weight_limit=10**6, run_limit=10**6)
    assert_array_equal(model.run(np.ones(256, "f4"))[0], 256)
