"""Norms, rotary embedding and attention are fused however they are spelt, and match float64."""

import dataclasses
import json

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant

REMOVED = -0.7 * float(np.finfo(np.float32).max)


@dataclasses.dataclass
class Value:
    """A tensor of a graph that is being built, and what it holds in float64."""

    builder: "Builder"
    tensor: Tensor
    truth: np.ndarray

    def apply(self, name, truth, *others, table="", **options):
        tensor = Tensor("float32", truth.shape)
        self.builder.graph.operators.append(
            Operator(name, [self.tensor, *others], [tensor], table, options)
        )
        return Value(self.builder, tensor, truth)

    def binary(self, name, function, other):
        other = other if isinstance(other, Value) else self.builder.constant(other)
        return self.apply(name, function(self.truth, other.truth), other.tensor)

    def __add__(self, other):
        return self.binary("ADD", np.add, other)

    def __sub__(self, other):
        return self.binary("SUB", np.subtract, other)

    def __mul__(self, other):
        return self.binary("MUL", np.multiply, other)

    def __truediv__(self, other):
        return self.binary("DIV", np.divide, other)

    def __pow__(self, other):
        return self.binary("POW", np.power, other)

    def __neg__(self):
        return self.apply("NEG", -self.truth)

    def squared_difference(self, other):
        return self.binary("SQUARED_DIFFERENCE", lambda a, b: (a - b) ** 2, other)

    def rsqrt(self):
        return self.apply("RSQRT", self.truth**-0.5)

    def sqrt(self):
        return self.apply("SQRT", self.truth**0.5)

    def reduce(self, name, axes, keep):
        truth = getattr(np, name.lower())(self.truth, axes, keepdims=keep)
        return self.apply(name, truth, constant(axes), table="ReducerOptions", keepDims=keep)

    def mean(self, *axes, keep=True):
        return self.reduce("MEAN", axes, keep)

    def reshape(self, *shape):
        return self.apply("RESHAPE", self.truth.reshape(shape), constant(shape))

    def transpose(self, *order):
        return self.apply("TRANSPOSE", self.truth.transpose(order), constant(order))

    def broadcast(self, *shape):
        return self.apply("BROADCAST_TO", np.broadcast_to(self.truth, shape), constant(shape))

    def join(self, *others, axis=-1):
        truth = np.concatenate([value.truth for value in (self, *others)], axis)
        tensors = [other.tensor for other in others]
        return self.apply("CONCATENATION", truth, *tensors, table="ConcatenationOptions", axis=axis)

    def halves(self):
        zeros, half = [0] * (self.truth.ndim - 1), self.truth.shape[-1] // 2
        return [
            self.apply("SLICE", part, constant([*zeros, side * half]), constant(part.shape))
            for side, part in enumerate(np.split(self.truth, 2, -1))
        ]

    def matmul(self, other, transposed=False):
        truth = self.truth @ (other.truth.swapaxes(-1, -2) if transposed else other.truth)
        return self.apply(
            "BATCH_MATMUL", truth, other.tensor, table="BatchMatMulOptions", adjY=transposed
        )

    def softmax(self, beta=1.0):
        weights = np.exp(beta * (self.truth - self.truth.max(-1, keepdims=True)))
        truth = weights / weights.sum(-1, keepdims=True)
        return self.apply("SOFTMAX", truth, table="SoftmaxOptions", beta=beta)

    def select(self, yes, no):
        truth = np.where(self.truth, yes.truth, no.truth)
        return self.apply("SELECT_V2", truth, yes.tensor, no.tensor)


class Builder:
    def __init__(self):
        self.graph, self.inputs, self.random = Graph(), [], np.random.default_rng(0)

    def feed(self, values):
        self.inputs.append(values if values.dtype == bool else values.astype(np.float32))
        self.graph.inputs.append(Tensor(self.inputs[-1].dtype.name, values.shape))
        return Value(self, self.graph.inputs[-1], self.inputs[-1].astype(np.float64))

    def input(self, *shape):
        return self.feed(self.random.normal(0.5, 1, shape))

    def constant(self, values):
        tensor = constant(values, "float32")
        return Value(self, tensor, tensor.data.astype(np.float64))

    def weights(self, *shape):
        return self.constant(self.random.normal(1, 0.5, shape))


@pytest.fixture
def check(cli, tmp_path):
    def run(spelling, **options):
        """Compares the result with float64, and returns the names of the operators that ran."""
        builder, path = Builder(), tmp_path / "model.tflite"
        expected = spelling(builder).truth
        path.write_bytes(builder.graph.serialize())
        actual = kernsmith.Model(path, **options).run(*builder.inputs)[-1]
        np.testing.assert_allclose(actual, expected, rtol=2e-5, atol=2e-5)
        report = json.loads(cli("bench", path, "--per-layer", "--json", "--seconds", "0.001"))
        return [layer["op"] for layer in report["layers"]]

    return run


def pytorch_layer_norm(g):
    x = g.input(1, 7, 40)
    mean = x.mean(0, 2, keep=False)
    factor = (x.squared_difference(mean.reshape(1, 7, 1)).mean(0, 2, keep=False) + 1e-3).rsqrt()
    offset = g.constant(0) - factor * mean
    return (x * factor.reshape(1, 7, 1) + offset.reshape(1, 7, 1)) * g.weights(40) + g.weights(40)


def keras_layer_norm(g):
    x = g.input(2, 7, 40)
    mean = x.mean(-1)
    factor = (x.squared_difference(mean).mean(-1) + 1e-3).rsqrt() * g.weights(40)
    return x * factor + (g.weights(40) - mean * factor)


def flax_layer_norm(g):
    x = g.input(7, 40)
    mean = x.mean(1)
    variance = ((x * x).mean(1) - mean * mean).binary("MAXIMUM", np.maximum, 0)
    return (x - mean) * ((variance + 1e-2).rsqrt() * g.weights(1, 40))


def textbook_layer_norm(g):
    x = g.input(7, 40)
    centred = x + -x.mean(1)
    variance = (centred**2).reduce("SUM", (1,), keep=True) / 39
    return centred / (variance + 1e-2).sqrt() * 3 * g.weights(40)


def rms_norm(g):
    x = g.input(1, 7, 40)
    return x * ((x * x).mean(2, keep=False) + 1e-5).reshape(1, 7, 1).rsqrt() * g.weights(40)


def instance_norm(g):
    x = g.input(2, 5, 6, 19)
    mean = x.mean(1, 2)
    factor = (x.squared_difference(mean).mean(1, 2) + 1e-3).rsqrt() * g.weights(19)
    return x * factor + (g.weights(19) - mean * factor)


def rotary_of_whole_rows(g):
    x, cos, sin = g.input(1, 3, 5, 16), g.input(1, 5, 16), g.input(1, 5, 16)
    a, b = x.halves()
    return x * cos + (b * -1).join(a) * sin


def rotary_of_halves(g):
    (a, b), cos, sin = g.input(2, 5, 3, 10).halves(), g.input(5, 1, 5), g.input(5, 1, 5)
    return (a * cos - sin * b).join(a * sin + b * cos)


def encoder_attention(g):
    q, k, v = (g.input(1, 30, 24).reshape(1, 30, 3, 8) for _ in range(3))
    q = (q.transpose(0, 2, 1, 3) * 0.3).reshape(3, 30, 8)
    scores = q.matmul(k.transpose(0, 2, 3, 1).reshape(3, 8, 30))
    weights = (
        scores + g.feed(np.where(np.arange(30) < 21, 0, -np.inf)[None, None, None])
    ).softmax()
    heads = weights.reshape(3, 30, 30).matmul(v.transpose(0, 2, 1, 3).reshape(3, 30, 8))
    return heads.reshape(1, 3, 30, 8).transpose(0, 2, 1, 3).reshape(30, -1)


def cached_attention(g, positions=9):
    q, k, v = g.input(1, 6, positions, 8), g.input(1, 2, 300, 8), g.input(1, 2, 8, 300)
    mask = g.feed(np.where(np.tri(positions, 300, 70), 0, REMOVED)[None, None])
    scores = q.reshape(1, 2, -1, 8).matmul(k, transposed=True) / 3
    weights = (mask.join(mask, mask, axis=2) + scores).softmax()
    return weights.matmul(v, transposed=True).reshape(1, 6, positions, 8).transpose(0, 2, 1, 3)


def decoding_attention(g):
    return cached_attention(g, positions=1)


def attention_with_repeated_heads(g):
    k, v = (g.input(2, 2, 1, 11, 4).broadcast(2, 2, 3, 11, 4).reshape(2, 6, 11, 4) for _ in "kv")
    return g.input(2, 6, 5, 4).matmul(k.transpose(0, 1, 3, 2)).softmax(beta=0.5).matmul(v)


def attention_with_channels_first(g):
    q, k, v = (g.input(2, 6, 20) for _ in range(3))
    weights = q.transpose(0, 2, 1).matmul(k).softmax()
    return weights.matmul(v, transposed=True).transpose(0, 2, 1)


def attention_with_a_bias_and_a_boolean_mask(g):
    q, k, v = (g.input(2, 3, 20, 4) for _ in range(3))
    is_kept = g.feed(np.tri(20, k=-1, dtype=bool))  # The first row has no key left.
    scores = q.matmul(k, transposed=True) + g.weights(3, 20, 20)
    return is_kept.select(scores, g.constant(REMOVED)).softmax().matmul(v)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("spelling", "operators"),
    [
        (pytorch_layer_norm, ["NORM"]),
        (keras_layer_norm, ["NORM"]),
        (flax_layer_norm, ["NORM"]),
        (textbook_layer_norm, ["NORM"]),
        (rms_norm, ["NORM"]),
        (instance_norm, ["NORM"]),
        (rotary_of_whole_rows, ["ROTARY_EMBEDDING"]),
        (rotary_of_halves, ["ROTARY_EMBEDDING"]),
        (encoder_attention, ["ATTENTION"]),
        (cached_attention, ["ATTENTION"]),
        (decoding_attention, ["ATTENTION"]),
        (attention_with_repeated_heads, ["ATTENTION"]),
        (attention_with_channels_first, ["ATTENTION"]),
        (attention_with_a_bias_and_a_boolean_mask, ["SELECT_V2", "ATTENTION"]),
    ],
)
def test_is_fused(check, spelling, operators, threads):
    assert check(spelling, threads=threads) == operators


def statistics_along_the_wrong_axis(g):
    x = g.input(9, 9)
    return x * ((x * x).mean(1, keep=False) + 1e-3).rsqrt()


def epsilon_outside_the_root(g):
    x = g.input(7, 40)
    return x / ((x * x).mean(1).sqrt() + 0.1)


def centred_but_over_the_mean_square(g):
    x = g.input(7, 40)
    return (x - x.mean(1)) * ((x * x).mean(1) + 1e-3).rsqrt()


def mean_and_variance_over_other_axes(g):
    x = g.input(9, 9)
    mean = x.mean(0)
    return (x + mean) * (x.squared_difference(mean).mean(1) + 1e-3).rsqrt()


def rotation_the_other_way(g):
    x, cos, sin = g.input(5, 16), g.input(5, 16), g.input(5, 16)
    a, b = x.halves()
    return x * cos + b.join(-a) * sin


def softmax_over_regrouped_scores(g):
    q, k, v = (g.input(2, 8, 4) for _ in range(3))
    return q.matmul(k, transposed=True).reshape(2, 4, 16).softmax().reshape(2, 8, 8).matmul(v)


def weights_that_are_an_output_too(g):
    q, k, v = (g.input(2, 8, 4) for _ in range(3))
    weights = q.matmul(k, transposed=True).softmax()
    g.graph.inner_outputs.append(weights.tensor)
    return weights.matmul(v)


def mask_that_spreads_the_scores(g):
    q, k, v = (g.input(1, 8, 4) for _ in range(3))
    return (q.matmul(k, transposed=True) + g.input(3, 8, 8)).softmax().matmul(v)


@pytest.mark.parametrize(
    "spelling",
    [
        statistics_along_the_wrong_axis,
        epsilon_outside_the_root,
        centred_but_over_the_mean_square,
        mean_and_variance_over_other_axes,
        rotation_the_other_way,
        softmax_over_regrouped_scores,
        weights_that_are_an_output_too,
        mask_that_spreads_the_scores,
    ],
)
def test_a_near_miss_is_left_alone(check, spelling):
    assert not {"NORM", "ROTARY_EMBEDDING", "ATTENTION"} & set(check(spelling))
