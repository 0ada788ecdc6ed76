"""Random rankings, suppressions, detector heads and Fourier transforms."""

from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from tools.tflite_builder import Graph, Operator, Shape, Tensor, constant

from .agreement import Agreement
from .draw import Draw


def top_k(draw: Draw, x: Tensor) -> None:
    k = draw.choice((1, x.shape[-1], draw.randint(1, x.shape[-1])))
    shape = (*x.shape[:-1], k)
    outputs = [x.like(shape), Tensor(draw.choice(("int32", "int32", "int16")), shape)]
    inputs = [x, constant(k, draw.choice(("int32", "int32", "int16")))]
    draw.add(Operator("TOPK_V2", inputs, outputs, "TopKV2Options"))


def _distinct_scores(draw: Draw, count: int) -> Tensor:
    """An input with no ties, whose order LiteRT leaves to its standard library."""
    scores = draw.feed(Tensor("float32", (count,)))
    draw.input_values[scores] = np.array(draw.sample(range(1, 10_000), count), "float32") / 10_000
    return scores


def non_max_suppression(version: int, draw: Draw, x: Tensor) -> None:
    """Takes only its number of boxes from x."""
    count, most = x.shape[0], draw.choice((1, 5, 20, 300))
    boxes = draw.feed(Tensor("float32", (count, 4)))
    # LiteRT takes a box without area again and again.
    draw.input_values[boxes] += np.array([0, 0, 0.01, 0.01], "float32")
    thresholds = [draw.uniform(0.05, 1), draw.choice((-1, 0.3))]
    outputs = [Tensor("int32", (most,)), Tensor("int32", ())]
    if version == 5:
        thresholds.append(draw.choice((0, 0.1, 0.5)))
        outputs.insert(1, Tensor("float32", (most,)))
    inputs = [boxes, _distinct_scores(draw, count), constant(most)]
    inputs += [constant(value, "float32") for value in thresholds]
    name, table = f"NON_MAX_SUPPRESSION_V{version}", f"NonMaxSuppressionV{version}Options"
    draw.add(Operator(name, inputs, outputs, table))
    if version == 5:
        draw.agreement[outputs[1]] = Agreement.FLOAT_ROUNDING


def _detector_head(inputs: list[Tensor], options: dict[str, Any]) -> Operator:
    slots = options["max_detections"] * options["max_classes_per_detection"]
    outputs = [Tensor("float32", shape) for shape in ((1, slots, 4), (1, slots), (1, slots), (1,))]
    return Operator("TFLite_Detection_PostProcess", inputs, outputs, options=options)


def _count_detections(draw: Draw, head: Operator) -> int:
    graph = Graph([tensor for tensor in head.tensors if tensor in draw.input_values], [head])
    interpreter = Interpreter(model_content=graph.serialize())
    interpreter.allocate_tensors()
    for index, tensor in enumerate(graph.inputs):
        interpreter.set_tensor(index, draw.input_values[tensor])
    interpreter.invoke()
    return int(interpreter.get_tensor(interpreter.get_output_details()[3]["index"])[0])


def detection_post_process(draw: Draw, x: Tensor) -> None:
    """Takes only its type and its number of anchors from x."""
    count, classes, by_class = x.shape[0], draw.randint(1, 40), draw.chance(0.5)

    def operand(shape: Shape, scale: float, zero_point: int = 0) -> Tensor:
        return Tensor(x.dtype, shape, [scale] if x.quantized else (), zero_point)

    encodings = draw.feed(operand((1, count, draw.choice((4, 4, 6))), 0.03, 128 * x.quantized))
    scores = draw.feed(operand((1, count, classes + draw.randint(0, 1)), 1 / 256), 1)
    anchors = operand((count, 4), 1 / 256)
    anchors.data = abs(draw.values(x.dtype, anchors.shape, 1))
    # LiteRT orders an anchor's tied classes as its standard library happens to.
    per_detection = 1 if x.quantized or by_class else draw.randint(1, min(classes, 3))
    if per_detection > 1:
        draw.input_values[scores] = draw.values("int32", scores.shape).astype("float32") / 2**32
        draw.input_values[scores] += np.linspace(0, 1e-3, scores.shape[2], dtype="float32")
    options: dict[str, Any] = {
        "max_detections": draw.choice((1, 10, 40)),
        "max_classes_per_detection": per_detection,
        "detections_per_class": draw.choice((1, 3, 100)),
        "use_regular_nms": by_class,
        "nms_score_threshold": draw.choice((0.0, 0.25, 0.9)),
        "nms_iou_threshold": draw.uniform(0.1, 1),
        "num_classes": classes,
        **{f"{axis}_scale": draw.choice((5.0, 10.0)) for axis in "yxhw"},
    }
    inputs = [encodings, scores, anchors]
    if not by_class:  # LiteRT then leaves unwritten whatever follows the last detection.
        found = _count_detections(draw, _detector_head(inputs, options))
        options |= (
            {"max_detections": found}
            if found
            else {"use_regular_nms": True, "max_classes_per_detection": 1}
        )
    draw.add(_detector_head(inputs, options), Agreement.FLOAT_ROUNDING)


def real_fft(draw: Draw, x: Tensor) -> None:
    if x not in draw.input_values:  # Each result's error follows the largest input.
        x = draw.add(Operator("RELU_N1_TO_1", [x], [x.like(x.shape)]))
    height, width = (2 ** draw.randint(0, size.bit_length()) for size in x.shape[-2:])
    width = max(width, 2)  # LiteRT's FFT writes out of bounds otherwise.
    y = Tensor("complex64", (*x.shape[:-2], height, width // 2 + 1))
    operator = Operator("RFFT2D", [x, constant([height, width])], [y], "Rfft2dOptions")
    draw.add(operator, Agreement.FLOAT_ROUNDING)
