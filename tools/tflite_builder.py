"""Builds .tflite files from tensors and operators, for tests and comparisons.

x, y = Tensor("float32", (1, 8)), Tensor("float32", (1, 8))
softmax = Operator("SOFTMAX", [x], [y], "SoftmaxOptions", {"beta": 1.0})
path.write_bytes(Graph([x], [softmax]).serialize())

Nothing is validated. To make a corrupt file, change the result of `Graph.tables` and `pack` it.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
import numpy.typing as npt
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

Array = npt.NDArray[Any]
Shape = tuple[int, ...]

_LAST_BYTE_OPCODE = 127
_SMALL_TYPE_BITS = {"int4": 4, "int2": 2}


@dataclasses.dataclass(eq=False)
class Tensor:
    """A model input, a constant (it has data) or an operator's result."""

    dtype: str  # NumPy's name, or "int4" or "int2" for a constant whose data is int8.
    shape: Shape
    scales: Sequence[float] = ()  # None, one, or one for each index along `channel_axis`.
    zero_point: int = 0
    channel_axis: int = 0
    data: Array | None = None
    variable: bool = False  # State that an operator reads and writes.
    block_scales: "Tensor | None" = None  # A float16 constant, for blocks along the last axis.

    @property
    def quantized(self) -> bool:
        return bool(self.scales)

    @property
    def scale(self) -> float:
        """The scale of the first channel; a float tensor counts as having scale 1."""
        return self.scales[0] if self.scales else 1.0

    def like(self, shape: Sequence[int]) -> "Tensor":
        """A new tensor with this one's type and quantization."""
        return Tensor(self.dtype, tuple(shape), self.scales, self.zero_point)

    def __str__(self) -> str:
        text = f"{self.dtype}{list(self.shape)}"
        if self.quantized:
            text += f"(scale {self.scale:.9g}, zero point {self.zero_point})"
        if self.data is not None and self.data.size <= 12:
            text += f"={self.data.tolist()}"
        return text


def constant(values: object, dtype: str = "int32") -> Tensor:
    """A constant without quantization, such as axes or paddings."""
    data = np.asarray(values, dtype)
    return Tensor(dtype, data.shape, data=data)


@dataclasses.dataclass
class Operator:
    """`options` are fields of the schema's table `options_table`, or a custom operator's map."""

    name: str
    inputs: Sequence[Tensor | None]
    outputs: Sequence[Tensor]
    options_table: str = ""
    options: dict[str, object] = dataclasses.field(default_factory=dict)
    intermediates: Sequence[Tensor] = ()  # They only carry the scales of an integer LSTM.
    raw_options: bytes = b""  # For a custom operator whose options are no map.

    @property
    def tensors(self) -> list[Tensor]:
        listed = [t for t in (*self.inputs, *self.outputs, *self.intermediates) if t is not None]
        return listed + [t.block_scales for t in listed if t.block_scales is not None]

    def __str__(self) -> str:
        inputs = " ".join(map(str, self.inputs))
        outputs = " ".join(map(str, self.outputs))
        return f"{self.name} {inputs} -> {outputs} {self.options}"


@dataclasses.dataclass
class Graph:
    """Operators in execution order."""

    inputs: list[Tensor] = dataclasses.field(default_factory=list)
    operators: list[Operator] = dataclasses.field(default_factory=list)
    # Results that are model outputs even if an operator reads them. Unread results always are.
    inner_outputs: list[Tensor] = dataclasses.field(default_factory=list)

    @property
    def results(self) -> list[Tensor]:
        return [tensor for operator in self.operators for tensor in operator.outputs]

    @property
    def outputs(self) -> list[Tensor]:
        read = {tensor for operator in self.operators for tensor in operator.inputs}
        return [
            tensor for tensor in self.results if tensor not in read or tensor in self.inner_outputs
        ]

    def __str__(self) -> str:
        return "\n".join(map(str, self.operators))

    def tables(self) -> Any:
        """The schema's ModelT. Tensors are numbered as they first appear; i has buffer i + 1."""
        operands = (t for op in self.operators for t in op.tensors)
        index = {tensor: i for i, tensor in enumerate(dict.fromkeys([*self.inputs, *operands]))}
        names = sorted({operator.name for operator in self.operators})

        subgraph = schema.SubGraphT()
        subgraph.tensors = [_tensor_table(tensor, index) for tensor in index]
        subgraph.inputs = [index[tensor] for tensor in self.inputs]
        subgraph.outputs = [index[tensor] for tensor in self.outputs]
        subgraph.operators = [_operator_table(op, names, index) for op in self.operators]

        model = schema.ModelT()
        model.version = 3
        model.operatorCodes = [_opcode_table(name) for name in names]
        model.subgraphs = [subgraph]
        model.buffers = [schema.BufferT(), *map(_buffer_table, index)]
        return model

    def serialize(self) -> bytes:
        """The graph as a .tflite file."""
        return pack(self.tables())


def pack(model: Any) -> bytes:
    """A ModelT as a .tflite file."""
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def type_code(dtype: str) -> int:
    """The schema's number for a NumPy type name."""
    return int(getattr(schema.TensorType, dtype.upper()))


def _tensor_table(tensor: Tensor, indices: dict[Tensor, int]) -> object:
    index = indices[tensor]
    table = schema.TensorT()
    table.name = f"t{index}"
    table.type = type_code(tensor.dtype)
    table.shape = list(tensor.shape)
    table.buffer = index + 1
    table.isVariable = tensor.variable
    if tensor.quantized:
        table.quantization = schema.QuantizationParametersT()
        table.quantization.scale = list(tensor.scales)
        table.quantization.zeroPoint = [tensor.zero_point] * len(tensor.scales)
        table.quantization.quantizedDimension = tensor.channel_axis
    if (scales := tensor.block_scales) is not None:
        blocks = schema.BlockwiseQuantizationT(
            scales=indices[scales], zeroPoints=-1, blockSize=tensor.shape[-1] // scales.shape[-1]
        )
        table.quantization = schema.QuantizationParametersT(
            detailsType=schema.QuantizationDetails.BlockwiseQuantization, details=blocks
        )
    return table


def _buffer_table(tensor: Tensor) -> object:
    table = schema.BufferT()
    if tensor.data is not None:
        table.data = np.frombuffer(tensor.data.tobytes(), np.uint8)
        if bits := _SMALL_TYPE_BITS.get(tensor.dtype):
            low_bits = np.unpackbits(table.data[:, None], axis=1, count=bits, bitorder="little")
            table.data = np.packbits(low_bits, bitorder="little")
    return table


def _is_custom(name: str) -> bool:
    return not hasattr(schema.BuiltinOperator, name)


def _opcode_table(name: str) -> object:
    table = schema.OperatorCodeT()
    if _is_custom(name):
        table.customCode, name = name, "CUSTOM"
    table.builtinCode = getattr(schema.BuiltinOperator, name)
    table.version = 2 if name == "BROADCAST_TO" else 1  # LiteRT has no version 1 of it.
    table.deprecatedBuiltinCode = min(table.builtinCode, _LAST_BYTE_OPCODE)
    return table


def _operator_table(operator: Operator, names: list[str], index: dict[Tensor, int]) -> object:
    table = schema.OperatorT()
    table.opcodeIndex = names.index(operator.name)
    table.inputs = [-1 if tensor is None else index[tensor] for tensor in operator.inputs]
    table.outputs = [index[tensor] for tensor in operator.outputs]
    table.intermediates = [index[tensor] for tensor in operator.intermediates]
    if _is_custom(operator.name):
        table.customOptions = list(operator.raw_options or flexbuffers.Dumps(operator.options))
    elif operator.options_table:
        table.builtinOptionsType = getattr(schema.BuiltinOptions, operator.options_table)
        table.builtinOptions = getattr(schema, operator.options_table + "T")(**operator.options)
    return table
