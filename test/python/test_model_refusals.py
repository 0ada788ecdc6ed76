"""Models whose pooling, unary or movement operators are wrong, and what each error says."""

import kernsmith
import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant

IMAGE = Tensor("float32", (1, 4, 6, 2))
CODES = Tensor("int8", (1, 4, 6, 2), [0.5])
FLOATS = Tensor("float32", ())  # A result without sizes agrees with any shape.
WINDOW = {"filterHeight": 2, "filterWidth": 2, "strideH": 1, "strideW": 1, "padding": 1}


def op(name, *inputs, output=FLOATS, table="", **options):
    operands = [x if isinstance(x, Tensor) else constant(x) for x in inputs]
    return Operator(name, operands, [output], table, options)


def pool(x=IMAGE, **options):
    return op("MAX_POOL_2D", x, table="Pool2DOptions", **WINDOW | options)


def strided_slice(*bounds, **masks):
    return op("STRIDED_SLICE", IMAGE, *bounds, table="StridedSliceOptions", **masks)


def split(axis, count):
    parts = [FLOATS.like(()) for _ in range(4)]
    return Operator("SPLIT", [constant(axis), IMAGE], parts, "SplitOptions", {"numSplits": count})


BOTH_ALIGNMENTS = {"table": "ResizeBilinearOptions", "alignCorners": True, "halfPixelCenters": True}
CASES = [
    (pool(strideH=0), "stride_height is 0"),
    (pool(filterHeight=5), "does not fit"),
    (pool(IMAGE.like((4, 6))), "not NHWC"),
    (pool(CODES), "input is int8 and output is float32"),
    (op("MEAN", IMAGE, [4]), "axis 4 is out of range"),
    (op("ARG_MAX", IMAGE, [1, 2], output=Tensor("int32", ())), "one axis, not 2"),
    (op("ARG_MAX", IMAGE, [1]), "must be int32 or int64"),
    (op("SOFTMAX", IMAGE, table="SoftmaxOptions", beta=-1.0), "beta is -1"),
    (op("SOFTMAX", CODES, output=CODES.like(())), "scale 1/256"),
    (op("RESIZE_BILINEAR", IMAGE, [0, 3]), "side of 0"),
    (op("RESIZE_BILINEAR", IMAGE, [2**30, 2**30]), "past the limit"),
    (op("RESIZE_BILINEAR", IMAGE, [3, 3], **BOTH_ALIGNMENTS), "both align_corners"),
    (op("QUANTIZE", IMAGE, output=Tensor("int8", (), [0.0])), "scale is 0"),
    (op("PAD", IMAGE, [[0, 0], [-1, 0], [0, 0], [0, 0]]), "paddings cannot hold -1"),
    (op("PAD", IMAGE, [[0, 0]]), "do not suit"),
    (op("CONCATENATION", IMAGE, IMAGE.like((1, 4, 5, 2))), "cannot join"),
    (split(2, 4), "no 4 equal parts"),
    (split(1, 2), "4 outputs, but gives 2"),
    (op("TRANSPOSE", IMAGE, [0, 1, 1, 3]), "not a permutation"),
    (op("TRANSPOSE", CODES, [0, 1, 2, 3]), "cannot turn int8 into float32"),
    (strided_slice([0], [1], [0]), "stride 0 is 0"),
    (strided_slice([0, 4], [1, 5], [1, 1], shrinkAxisMask=2), "index 4 is outside"),
    (strided_slice([0, 0], [1, 1], [1, 1], ellipsisMask=3), "2 ellipses"),
]


@pytest.mark.parametrize(("operator", "cause"), CASES, ids=[cause for _, cause in CASES])
def test_the_error_names_the_operator_and_the_cause(operator, cause):
    graph = Graph([x for x in operator.inputs if x.data is None], [operator])
    with pytest.raises(kernsmith.Error, match=rf"operator 0 \({operator.name}\): .*{cause}"):
        kernsmith.Model(graph.serialize())
