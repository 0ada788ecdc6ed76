"""An encoder like BERT and a decoder like Llama: each as a file, and as plain float64."""

import math
from types import SimpleNamespace

import numpy as np

from tools.tflite_builder import Tensor

from .spelling import EPSILON, Weights, Writer, floats, serialize

VOCABULARY, WIDTH, HIDDEN, LAYERS = 75, 96, 160, 2
HEADS, CACHE_HEADS, HEAD_SIZE = 6, 2, 16
CAPACITY = 80
MASKED = -0.7 * np.finfo(np.float32).max
_FREQUENCIES = (1e4 ** -np.arange(0, 1, 2 / HEAD_SIZE)).astype(np.float32)


def _draw_layer(random, kind, cache_width):
    shapes = {
        "query": (WIDTH, WIDTH),
        "key": (cache_width, WIDTH),
        "value": (cache_width, WIDTH),
        "output": (WIDTH, WIDTH),
        "gate": (HIDDEN, WIDTH),
        "up": (HIDDEN, WIDTH),
        "down": (WIDTH, HIDDEN),
    }
    return SimpleNamespace(
        gains=random.uniform(0.5, 1.5, (2, WIDTH)).astype(np.float32),
        biases=random.normal(0, 0.2, (3, WIDTH)).astype(np.float32),
        **{name: Weights.draw(random, shape, kind) for name, shape in shapes.items()},
    )


def _heads(x):
    return x.reshape(len(x), -1, HEAD_SIZE).swapaxes(0, 1)


def _attend(query, key, value, visible):
    key, value = (part.repeat(HEADS // len(part), axis=0) for part in (key, value))
    weights = np.exp(query @ key.swapaxes(1, 2) / math.sqrt(HEAD_SIZE)) * visible
    mixed = weights / weights.sum(-1, keepdims=True) @ value
    return mixed.swapaxes(0, 1).reshape(-1, WIDTH)


def _over_rms(x):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + EPSILON)


class Encoder:
    """One signature, "encode", of `tokens` and an additive `mask` to `states`."""

    def __init__(self, kind, count):
        random = np.random.default_rng(1)
        self.count = count
        self.table = Weights.draw(random, (VOCABULARY, WIDTH), kind)
        self.layers = [_draw_layer(random, kind, WIDTH) for _ in range(LAYERS)]

    def file(self):
        tokens, mask = Tensor("int32", (1, self.count)), Tensor("float32", (1, 1, 1, self.count))
        w = Writer(tokens=tokens, mask=mask)
        x = w.embed(tokens, self.table)
        for layer in self.layers:
            query = w.split_heads(w.linear(x, layer.query, layer.biases[2]), HEADS)
            key = w.split_heads(w.linear(x, layer.key), HEADS, (0, 2, 3, 1))
            value = w.split_heads(w.linear(x, layer.value), HEADS)
            scores = w.binary("MUL", w.matmul(query, key), floats(HEAD_SIZE**-0.5))
            mixed = w.join_heads(w.matmul(w.masked_softmax(scores, mask), value))
            x = w.binary("ADD", w.linear(mixed, layer.output), x)
            x = w.layer_norm(x, layer.gains[0], layer.biases[0])
            x = w.binary("ADD", w.linear(w.unary("GELU", w.linear(x, layer.up)), layer.down), x)
            x = w.layer_norm(x, layer.gains[1], layer.biases[1])
        return serialize({"encode": (w, {"states": x})})

    def states(self, tokens, visible):
        x = self.table.values[tokens]
        for layer in self.layers:
            query = _heads(x @ layer.query.values.T + layer.biases[2])
            key, value = _heads(x @ layer.key.values.T), _heads(x @ layer.value.values.T)
            x = x + _attend(query, key, value, visible) @ layer.output.values.T
            x = _over_rms(x - x.mean(-1, keepdims=True)) * layer.gains[0] + layer.biases[0]
            up = x @ layer.up.values.T
            x = x + up * (1 + np.vectorize(math.erf)(up / math.sqrt(2))) / 2 @ layer.down.values.T
            x = _over_rms(x - x.mean(-1, keepdims=True)) * layer.gains[1] + layer.biases[1]
        return x


class Decoder:
    """The signatures "prefill_N" and "decode", as the exporter of language models writes them."""

    CACHES = {
        f"kv_cache_{side}_{layer}": (1, CACHE_HEADS, *shape)
        for layer in range(LAYERS)
        for side, shape in (("k", (CAPACITY, HEAD_SIZE)), ("v", (HEAD_SIZE, CAPACITY)))
    }

    def __init__(self, kind, prefill):
        random = np.random.default_rng(2)
        self.prefill = prefill
        self.table = Weights.draw(random, (VOCABULARY, WIDTH), kind)
        self.layers = [_draw_layer(random, kind, CACHE_HEADS * HEAD_SIZE) for _ in range(LAYERS)]

    def file(self):
        return serialize(
            {f"prefill_{self.prefill}": self._write(self.prefill), "decode": self._write(1)}
        )

    def _write(self, count):
        tokens, positions = Tensor("int32", (1, count)), Tensor("int32", (count,))
        mask = Tensor("float32", (1, 1, count, CAPACITY))
        caches = {name: Tensor("float32", shape) for name, shape in self.CACHES.items()}
        w = Writer(tokens=tokens, input_pos=positions, mask=mask, **caches)
        x = w.embed(tokens, self.table)
        angles = w.binary(
            "MUL", w.reshape(w.unary("CAST", positions), 1, count, 1), floats(_FREQUENCIES)
        )
        angles = w.concatenate([angles, angles], 2)
        rotation = w.unary("COS", angles), w.unary("SIN", angles)
        first = w.reshape(w.slice_last(positions, 0, 1))
        group = HEADS // CACHE_HEADS
        for i, layer in enumerate(self.layers):
            normal = w.rms_norm(x, layer.gains[0])
            query = w.rotate(w.split_heads(w.linear(normal, layer.query), HEADS), *rotation)
            key = w.rotate(w.split_heads(w.linear(normal, layer.key), CACHE_HEADS), *rotation)
            value = w.split_heads(w.linear(normal, layer.value), CACHE_HEADS, (0, 2, 3, 1))
            keys = caches[f"kv_cache_k_{i}"] = w.update(caches[f"kv_cache_k_{i}"], key, first, 2)
            values = caches[f"kv_cache_v_{i}"] = w.update(
                caches[f"kv_cache_v_{i}"], value, first, 3
            )
            query = w.binary("MUL", query, floats(HEAD_SIZE**-0.5))
            query = w.reshape(query, 1, CACHE_HEADS, group * count, HEAD_SIZE)
            shares = w.masked_softmax(w.matmul(query, keys, True), w.concatenate([mask] * group, 2))
            mixed = w.reshape(w.matmul(shares, values, True), 1, HEADS, count, HEAD_SIZE)
            x = w.binary("ADD", x, w.linear(w.join_heads(mixed), layer.output))
            normal = w.rms_norm(x, layer.gains[1])
            gate = w.linear(normal, layer.gate)
            gate = w.binary("MUL", gate, w.unary("LOGISTIC", gate))
            hidden = w.binary("MUL", gate, w.linear(normal, layer.up))
            x = w.binary("ADD", x, w.linear(hidden, layer.down))
        return w, caches | {"logits": w.linear(x, self.table)}

    def logits(self, tokens):
        """Of every position at once, with no cache."""
        turns = np.exp(1j * np.outer(np.arange(len(tokens)), _FREQUENCIES))

        def rotate(x):
            turned = (x[..., : HEAD_SIZE // 2] + 1j * x[..., HEAD_SIZE // 2 :]) * turns
            return np.concatenate([turned.real, turned.imag], -1)

        x = self.table.values[tokens]
        for layer in self.layers:
            normal = _over_rms(x) * layer.gains[0]
            query, key, value = (
                _heads(normal @ w.values.T) for w in (layer.query, layer.key, layer.value)
            )
            mixed = _attend(rotate(query), rotate(key), value, np.tri(len(tokens)))
            x = x + mixed @ layer.output.values.T
            normal = _over_rms(x) * layer.gains[1]
            gate = normal @ layer.gate.values.T
            x = x + gate / (1 + np.exp(-gate)) * (normal @ layer.up.values.T) @ layer.down.values.T
        return x @ self.table.values.T
