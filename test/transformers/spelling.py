"""Writes a transformer's operators the way LiteRT's converter spells them."""

import dataclasses

import numpy as np

from tools.tflite_builder import Graph, Operator, Tensor, constant, pack
from tools.tflite_programs import add_signature, combine

EPSILON = 1e-5


@dataclasses.dataclass
class Weights:
    """A matrix as the file holds it, and the float64 numbers that it stands for."""

    tensor: Tensor
    values: np.ndarray

    @staticmethod
    def draw(random, shape, kind):
        """`kind` is a type, or "blocks" for int4 in blocks of 32."""
        size = shape[1] ** -0.5
        if kind == "float32":
            values = random.normal(0, size, shape).astype(np.float32)
            return Weights(constant(values, kind), values.astype(float))
        limit = {"int8": 127, "int4": 7, "int2": 1, "blocks": 7}[kind]
        codes = random.integers(-limit, limit + 1, shape, np.int8)
        count = shape[1] // 32 if kind == "blocks" else 1
        scales = (random.uniform(1, 2, (shape[0], count)) * size / limit).astype(np.float16)
        values = codes * scales.astype(float).repeat(shape[1] // count, axis=1)
        if kind == "blocks":
            halves = constant(scales, "float16")
            return Weights(Tensor("int4", shape, data=codes, block_scales=halves), values)
        return Weights(Tensor(kind, shape, scales.ravel().tolist(), data=codes), values)


def floats(values):
    return constant(values, "float32")


class Writer:
    """Collects operators. Each method returns its result."""

    def __init__(self, **inputs):
        self.inputs, self.operators = inputs, []

    def op(self, name, inputs, shape, table="", dtype="float32", **options):
        result = Tensor(dtype, tuple(shape))
        self.operators.append(Operator(name, inputs, [result], table, options))
        return result

    def unary(self, name, x):
        return self.op(name, [x], x.shape)

    def binary(self, name, a, b):
        return self.op(name, [a, b], np.broadcast_shapes(a.shape, b.shape))

    def reshape(self, x, *shape):
        return self.op("RESHAPE", [x, constant(shape)], shape, dtype=x.dtype)

    def transpose(self, x, *order):
        return self.op("TRANSPOSE", [x, constant(order)], [x.shape[axis] for axis in order])

    def slice_last(self, x, first, count):
        starts, shape = [0] * (len(x.shape) - 1) + [first], (*x.shape[:-1], count)
        return self.op("SLICE", [x, constant(starts), constant(shape)], shape, dtype=x.dtype)

    def concatenate(self, parts, axis):
        shape = list(parts[0].shape)
        shape[axis] *= len(parts)
        return self.op("CONCATENATION", parts, shape, "ConcatenationOptions", axis=axis)

    def mean(self, x):
        means = self.op("MEAN", [x, constant([len(x.shape) - 1])], x.shape[:-1], "ReducerOptions")
        return self.reshape(means, *means.shape, 1)

    def matmul(self, a, b, transposed=False):
        shape = (*a.shape[:-1], b.shape[-2 if transposed else -1])
        return self.op("BATCH_MATMUL", [a, b], shape, "BatchMatMulOptions", adjY=transposed)

    def linear(self, x, weights, bias=None):
        inputs = [x, weights.tensor, None if bias is None else floats(bias)]
        shape = (*x.shape[:-1], weights.tensor.shape[0])
        return self.op("FULLY_CONNECTED", inputs, shape, "FullyConnectedOptions", keepNumDims=True)

    def embed(self, tokens, table):
        count, width = tokens.shape[1], table.tensor.shape[1]
        ids = self.reshape(tokens, count)
        rows = self.op("EMBEDDING_LOOKUP", [ids, table.tensor], (count, width))
        return self.reshape(rows, 1, count, width)

    def split_heads(self, x, heads, order=(0, 2, 1, 3)):
        return self.transpose(self.reshape(x, *x.shape[:2], heads, x.shape[2] // heads), *order)

    def join_heads(self, x):
        _, heads, count, size = x.shape
        return self.reshape(self.transpose(x, 0, 2, 1, 3), 1, count, heads * size)

    def masked_softmax(self, scores, mask):
        masked = self.binary("ADD", scores, mask)
        return self.op("SOFTMAX", [masked], masked.shape, "SoftmaxOptions", beta=1.0)

    def _over_root(self, x, mean_square):
        root = self.unary("RSQRT", self.binary("ADD", mean_square, floats(EPSILON)))
        return self.binary("MUL", x, root)

    def rms_norm(self, x, gain):
        normal = self._over_root(x, self.mean(self.binary("MUL", x, x)))
        return self.binary("MUL", normal, floats(gain))

    def layer_norm(self, x, gain, bias):
        mean = self.mean(x)
        variance = self.mean(self.binary("SQUARED_DIFFERENCE", x, mean))
        normal = self._over_root(self.binary("SUB", x, mean), variance)
        return self.binary("ADD", self.binary("MUL", normal, floats(gain)), floats(bias))

    def rotate(self, x, cosines, sines):
        half = x.shape[-1] // 2
        low, high = self.slice_last(x, 0, half), self.slice_last(x, half, half)
        turned = self.concatenate([self.binary("MUL", high, floats(-1)), low], 3)
        return self.binary("ADD", self.binary("MUL", x, cosines), self.binary("MUL", turned, sines))

    def update(self, cache, values, position, axis):
        starts = [position if i == axis else constant(0) for i in range(4)]
        start = self.op("PACK", starts, (4,), "PackOptions", "int32", valuesCount=4)
        return self.op("DYNAMIC_UPDATE_SLICE", [cache, values, start], cache.shape)


def serialize(signatures):
    """{name: (writer, {name: output})} as one file, whose equal constants share a buffer."""
    graphs = [
        Graph(list(w.inputs.values()), w.operators, list(out.values()))
        for w, out in signatures.values()
    ]
    model = combine(*graphs)
    for i, (key, (writer, outputs)) in enumerate(signatures.items()):
        names = {tensor: name for name, tensor in outputs.items()}
        add_signature(model, key, i, list(writer.inputs), [names[t] for t in graphs[i].outputs])
    first_buffers = {}
    for tensor in (tensor for subgraph in model.subgraphs for tensor in subgraph.tensors):
        if (data := model.buffers[tensor.buffer].data) is not None:
            tensor.buffer = first_buffers.setdefault(bytes(data), tensor.buffer)
    return pack(model)
