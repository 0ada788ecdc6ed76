"""Random LSTMs, plain recurrent layers and SVDFs."""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

from tools.tflite_builder import Operator, Shape, Tensor, constant

from .agreement import Agreement
from .draw import Draw

_TANH = 4
_RELU = 1


@dataclasses.dataclass
class _Layer:
    """Makes one layer's operands: floats, floats with int8 weights, or codes throughout."""

    draw: Draw
    x: Tensor
    batch: int
    dynamic_range: bool

    @classmethod
    def reading(cls, draw: Draw, x: Tensor, batch: int) -> "_Layer":
        draw.reference_strays = True  # Its int16 gates saturate.
        return cls(draw, x, batch, not x.quantized and draw.chance(0.35))

    @property
    def agreement(self) -> Agreement:
        if self.x.quantized:
            return Agreement.EXACT
        # A last bit moves the state's quantization by a whole code, and the next step inherits it.
        return Agreement.HYBRID_NOISE if self.dynamic_range else Agreement.FLOAT_ROUNDING

    def options(self, **others: object) -> dict[str, object]:
        activation = _TANH if self.x.quantized else self.draw.choice((_TANH, _TANH, 0, 1, 2, 3))
        asymmetric = self.dynamic_range and self.draw.chance(0.5)
        return {
            "fusedActivationFunction": activation,
            "asymmetricQuantizeInputs": asymmetric,
        } | others

    def codes(self, dtype: str, shape: Shape, magnitude: float) -> Tensor:
        largest = np.iinfo(dtype).max
        scale = float(np.float32(magnitude * self.draw.uniform(0.5, 1) / largest))
        return Tensor(dtype, shape, [scale], data=self.draw.values(dtype, shape).clip(-largest))

    def weights(self, shape: Shape, magnitude: float, integer_type: str = "int8") -> Tensor:
        if self.x.quantized or self.dynamic_range:
            return self.codes(integer_type if self.x.quantized else "int8", shape, magnitude)
        return self.draw.fill(Tensor("float32", shape), magnitude)

    def input_weights(self, rows: int, x: Tensor) -> Tensor:
        values = 128 * x.scale if x.quantized else 4
        return self.weights((rows, x.shape[-1]), 2 / values / math.sqrt(x.shape[-1]))

    def state_weights(self, rows: int, size: int) -> Tensor:
        """Small enough that the state forgets its rounding."""
        return self.weights((rows, size), 0.4 / math.sqrt(size))

    def bias(self, size: int) -> Tensor:
        if self.x.quantized:
            return constant([self.draw.randint(-9000, 9000) for _ in range(size)])
        return self.draw.fill(Tensor("float32", (size,)), 1)

    def state(self, size: int, dtype: str, scale: float) -> Tensor:
        shape = (self.batch, size)
        if not self.x.quantized:
            return Tensor("float32", shape, variable=True)
        zero_point = self.draw.randint(-20, 20) if dtype == "int8" else 0
        return Tensor(dtype, shape, [scale], zero_point, variable=True)


class _Lstm:
    """One direction's operands, in the order of the schema."""

    def __init__(self, layer: _Layer, cells: int, size: int, coupled: bool) -> None:
        draw, x = layer.draw, layer.x
        self.layer, self.cells, self.coupled = layer, cells, coupled
        self.projects = size != cells
        # LiteRT's integer peepholes take the size of the output for the number of cells.
        peeps = draw.chance(0.3) and not (x.quantized and self.projects)
        peepholes = self.each_gate(lambda: layer.weights((cells,), 0.3, "int16") if peeps else None)
        self.weights = [
            *self.each_gate(lambda: layer.input_weights(cells, x)),
            *self.each_gate(lambda: layer.state_weights(cells, size)),
            *peepholes[:2],
            peepholes[3],
            *self.each_gate(lambda: layer.bias(cells)),
            layer.state_weights(size, cells) if self.projects else None,
            layer.bias(size) if self.projects and draw.chance(0.7) else None,
        ]
        self.state = layer.state(size, "int8", draw.scale_near(1 / 128, 1))
        self.cell = layer.state(cells, "int16", 2.0 ** draw.randint(-15, -9))

    def each_gate(self, make: Callable[[], Tensor | None]) -> list[Tensor | None]:
        return [None if self.coupled else make(), make(), make(), make()]

    def norm_scales(self) -> list[Tensor | None]:
        layer, shape = self.layer, (self.cells,)
        # With few cells the deviation can be near 0, and dividing by it magnifies any rounding.
        if layer.draw.chance(0.7) or (self.cells < 8 and not layer.x.quantized):
            return [None] * 4
        if layer.x.quantized:
            return self.each_gate(lambda: layer.codes("int16", shape, 1))
        return self.each_gate(lambda: layer.draw.fill(Tensor("float32", shape), 0.5))

    def intermediates(self) -> list[Tensor]:
        draw = self.layer.draw
        if not self.layer.x.quantized:
            return []
        hidden = self.state.like((0,))
        if self.projects:
            hidden = Tensor("int8", (0,), [draw.scale_near(1 / 128, 1)], draw.randint(-9, 9))
        return [*(Tensor("int16", (0,), [draw.scale_near(3e-4, 1)]) for _ in range(4)), hidden]

    def output(self) -> Tensor:
        return self.state.like((*self.layer.x.shape[:-1], self.state.shape[1]))


def _lstm_layout(draw: Draw) -> tuple[int, int, bool]:
    """The cells, the size of the output, and whether the input gate is coupled."""
    cells = min(draw.size(), 48)
    return cells, draw.randint(1, cells) if draw.chance(0.3) else cells, draw.chance(0.3)


def _lstm_options(layer: _Layer, **others: object) -> dict[str, object]:
    options = layer.options(projClip=layer.draw.choice((0.0, 0.4)), **others)
    if options["fusedActivationFunction"] == 0:  # LiteRT then reads the wrong buffer for the cell.
        options["fusedActivationFunction"] = _RELU
    # Without tanh only the clip bounds the cell, and with it the rounding that builds up.
    bounded = options["fusedActivationFunction"] == _TANH
    return options | {"cellClip": layer.draw.choice((0.0, 0.7, 3.0, 10.0)) if bounded else 1.5}


def _add_lstm(name: str, table: str, layer: _Layer, **options: object) -> Operator:
    draw, x = layer.draw, layer.x
    lstm = _Lstm(layer, *_lstm_layout(draw))
    inputs = [x, *lstm.weights, lstm.state, lstm.cell]
    norm_scales = lstm.norm_scales()
    if any(norm_scales) or draw.chance(0.7):
        inputs += norm_scales
    options = _lstm_options(layer, **options)
    operator = Operator(name, inputs, [lstm.output()], table, options, lstm.intermediates())
    draw.add(operator, layer.agreement)
    return operator


def _sequence_layer(draw: Draw, x: Tensor) -> tuple[_Layer, bool]:
    time_major = draw.chance(0.5)
    return _Layer.reading(draw, x, x.shape[time_major]), time_major


def lstm(draw: Draw, x: Tensor) -> None:
    _add_lstm("LSTM", "LSTMOptions", _Layer.reading(draw, x, x.shape[0]))


def sequence_lstm(draw: Draw, x: Tensor) -> None:
    layer, time_major = _sequence_layer(draw, x)
    name, table = "UNIDIRECTIONAL_SEQUENCE_LSTM", "UnidirectionalSequenceLSTMOptions"
    operator = _add_lstm(name, table, layer, timeMajor=time_major)
    has_projection = operator.inputs[16] is not None
    # With int8 diagonals, LiteRT gives NaN.
    if not (x.quantized or layer.dynamic_range or has_projection) and draw.chance(0.2):
        operator.options["diagonalRecurrentTensors"] = True
        diagonals = [w and layer.weights(w.shape[:1], 0.5) for w in operator.inputs[5:9]]
        operator.inputs = [*operator.inputs[:5], *diagonals, *operator.inputs[9:]]


def _second_input(layer: _Layer, time_major: bool) -> tuple[Tensor | None, bool]:
    """Perhaps another input, and whether both directions have weights for it."""
    draw, x = layer.draw, layer.x
    # LiteRT's results with one differ between the layouts, and with int8 weights it can crash.
    if draw.chance(0.3) or layer.dynamic_range or not time_major:
        return None, False
    return draw.feed(x.like(x.shape)), draw.chance(0.5)


def _both_outputs(x: Tensor, sizes: list[int], merged: bool) -> list[Tensor]:
    return [x.like((*x.shape[:2], size)) for size in ([sum(sizes)] if merged else sizes)]


def bidirectional_lstm(draw: Draw, x: Tensor) -> None:
    layer, time_major = _sequence_layer(draw, x)
    aux, adds_aux = _second_input(layer, time_major)
    cells, size, coupled = _lstm_layout(draw)
    merged = time_major and draw.chance(0.5)  # Otherwise LiteRT steps past the end of its state.
    both = [_Lstm(layer, cells, size, coupled) for _ in range(2)]
    inputs = [x, *both[0].weights, *both[1].weights]
    inputs += [both[0].state, both[0].cell, both[1].state, both[1].cell, aux]
    for one in both:
        inputs += one.each_gate(lambda: layer.input_weights(cells, x) if adds_aux else None)
    outputs = _both_outputs(x, [size, size], merged)
    options = _lstm_options(layer, timeMajor=time_major, mergeOutputs=merged)
    name, table = "BIDIRECTIONAL_SEQUENCE_LSTM", "BidirectionalSequenceLSTMOptions"
    draw.add(Operator(name, inputs, outputs, table, options), layer.agreement)


def _rnn_operands(layer: _Layer, cells: int) -> list[Tensor]:
    weights = [layer.input_weights(cells, layer.x), layer.state_weights(cells, cells)]
    return [*weights, layer.bias(cells), layer.state(cells, "float32", 1)]


def _add_rnn(name: str, table: str, layer: _Layer, **options: object) -> None:
    x, cells = layer.x, min(layer.draw.size(), 65)
    inputs, y = [x, *_rnn_operands(layer, cells)], x.like((*x.shape[:-1], cells))
    layer.draw.add(Operator(name, inputs, [y], table, layer.options(**options)), layer.agreement)


def rnn(draw: Draw, x: Tensor) -> None:
    _add_rnn("RNN", "RNNOptions", _Layer.reading(draw, x, x.shape[0]))


def sequence_rnn(draw: Draw, x: Tensor) -> None:
    layer, time_major = _sequence_layer(draw, x)
    _add_rnn("UNIDIRECTIONAL_SEQUENCE_RNN", "SequenceRNNOptions", layer, timeMajor=time_major)


def bidirectional_rnn(draw: Draw, x: Tensor) -> None:
    layer, time_major = _sequence_layer(draw, x)
    layer.dynamic_range = False  # LiteRT crashes on some.
    aux, adds_aux = _second_input(layer, time_major)
    sizes, merged = [min(draw.size(), 33) for _ in range(2)], draw.chance(0.5)
    inputs = [x, *_rnn_operands(layer, sizes[0]), *_rnn_operands(layer, sizes[1]), aux]
    inputs += [layer.input_weights(size, x) if adds_aux else None for size in sizes]
    options = layer.options(timeMajor=time_major, mergeOutputs=merged)
    name, table = "BIDIRECTIONAL_SEQUENCE_RNN", "BidirectionalSequenceRNNOptions"
    operator = Operator(name, inputs, _both_outputs(x, sizes, merged), table, options)
    draw.add(operator, layer.agreement)


def svdf(draw: Draw, x: Tensor) -> None:
    layer = _Layer.reading(draw, x, x.shape[0])
    units, rank, memory = min(draw.size(), 33), draw.randint(1, 3), draw.randint(1, 12)
    inputs = [
        x,
        layer.input_weights(units * rank, x),
        layer.weights((units * rank, memory), 0.5, "int16"),
        layer.bias(units) if draw.chance(0.8) else None,
        layer.state(units * rank * memory, "int16", draw.scale_near(1e-4, 1)),
    ]
    y = draw.tensor(x.dtype, (x.shape[0], units), draw.scale_near(0.01, 1))
    options = layer.options(rank=rank)
    options["fusedActivationFunction"] = _RELU if x.quantized else draw.activation()
    draw.add(Operator("SVDF", inputs, [y], "SVDFOptions", options), layer.agreement)
