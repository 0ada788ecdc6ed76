"""Builds the parts of .tflite files that one plain graph does not have.

Each function takes or gives the schema's ModelT, which `tflite_builder.pack` makes a file of.
"""

import io
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from tools.tflite_builder import Graph, pack

_NORMALIZATION, _AXIS_LABELS = 1, 2


def combine(*graphs: Graph) -> Any:
    """One model whose subgraphs these are."""
    model, *others = (graph.tables() for graph in graphs)
    for other in others:
        (subgraph,) = other.subgraphs
        for tensor in subgraph.tensors:
            tensor.buffer += len(model.buffers)
        for operator in subgraph.operators:
            operator.opcodeIndex += len(model.operatorCodes)
        model.buffers += other.buffers
        model.operatorCodes += other.operatorCodes
        model.subgraphs.append(subgraph)
    return model


def leave_open(model: Any, *axes: int) -> Any:
    """Lets these axes of the main graph's inputs have any size."""
    subgraph = model.subgraphs[0]
    for tensor in (subgraph.tensors[index] for index in subgraph.inputs):
        tensor.shapeSignature = [-1 if i in axes else size for i, size in enumerate(tensor.shape)]
    return model


def add_signature(
    model: Any, name: str, subgraph: int, inputs: Sequence[str], outputs: Sequence[str]
) -> None:
    """Names a subgraph's inputs and outputs, which the file then lists in sorted order."""

    def ports(names: Sequence[str], tensors: Sequence[int]) -> list[object]:
        pairs = sorted(zip(names, tensors, strict=True))
        return [schema.TensorMapT(name=key, tensorIndex=tensor) for key, tensor in pairs]

    graph = model.subgraphs[subgraph]
    signature = schema.SignatureDefT(
        inputs=ports(inputs, graph.inputs),
        outputs=ports(outputs, graph.outputs),
        signatureKey=name,
        subgraphIndex=subgraph,
    )
    model.signatureDefs = [*(model.signatureDefs or []), signature]


def _table(builder: Any, offsets: Mapping[int, int], small: Mapping[int, int] | None = None) -> int:
    """From field numbers to offsets, and to bytes."""
    builder.StartObject(8)
    for slot, offset in offsets.items():
        builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
    for slot, value in (small or {}).items():
        builder.PrependUint8Slot(slot, value, 0)
    return int(builder.EndObject())


def _list_of_one(builder: Any, table: int) -> int:
    builder.StartVector(4, 1, 4)
    builder.PrependUOffsetTRelative(table)
    return int(builder.EndVector())


def pack_with_metadata(
    model: Any, mean: Sequence[float], deviation: Sequence[float], labels: str
) -> bytes:
    """A file whose metadata normalizes the first input, and labels the first output."""
    builder = flatbuffers.Builder()
    lists = [builder.CreateNumpyVector(np.array(values, "f4")) for values in (mean, deviation)]
    unit = _table(builder, {1: _table(builder, dict(enumerate(lists)))}, {0: _NORMALIZATION})
    inputs = _list_of_one(builder, _table(builder, {4: _list_of_one(builder, unit)}))
    file = _table(builder, {0: builder.CreateString("labels.txt")}, {2: _AXIS_LABELS})
    outputs = _list_of_one(builder, _table(builder, {6: _list_of_one(builder, file)}))
    graphs = _list_of_one(builder, _table(builder, {2: inputs, 3: outputs}))
    root = _table(builder, {0: builder.CreateString("A model"), 3: graphs})
    builder.Finish(root, file_identifier=b"M001")

    model.metadata = [schema.MetadataT(name="TFLITE_METADATA", buffer=len(model.buffers))]
    model.buffers.append(schema.BufferT(data=np.frombuffer(builder.Output(), np.uint8)))
    contents = io.BytesIO(pack(model))
    with zipfile.ZipFile(contents, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("labels.txt", labels)
    return contents.getvalue()
