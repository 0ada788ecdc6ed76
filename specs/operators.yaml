# Every operator, one row each. The row NAME_2D needs the function MakeName2d in src/runtime/ops.
#
#   types       For the manual: the types that it takes.
#   attributes  For the manual: those that it reads, and anything else that a user should know.
#   tflite      How close its 8-bit results are to LiteRT's reference kernels, in `tflite` mode.
#   traits      What passes may assume of it. OperatorTraits in src/runtime/graph.h explains each.
#   own         It is not an operator of .tflite files, and so has no recipe in the differential test.
format: 1
operators:
  Convolutions and products:
    BATCH_MATMUL: {types: "f32, f16, 8-bit, int16", attributes: "`transpose_left`, `transpose_right`. Batch axes broadcast. `left_axes`, `right_axes` and `output_axes` hold transposes that were folded in", tflite: ±1, traits: [any_sign]}
    CONV_2D: {types: "f32, 8-bit, int16, hybrid", attributes: "`stride_*`, `dilation_*`, `padding`, `pads`, `activation`. Groups follow from the shapes", tflite: exact, traits: [any_sign, product, clamps, takes_empty]}
    CONVOLUTION_2D_TRANSPOSE_BIAS: {types: f32, attributes: "MediaPipe's. `stride_*`, `padding`"}
    DEPTHWISE_CONV_2D: {types: "f32, 8-bit, int16, hybrid", attributes: "As CONV_2D. The depth multiplier follows from the shapes", tflite: exact, traits: [any_sign, product, clamps, takes_empty]}
    FULLY_CONNECTED: {types: "f32, 8-bit, int16, hybrid", attributes: "`keep_dims`, `asymmetric_inputs`, `activation`. Any input rank", tflite: ±1, traits: [any_sign, product, clamps, takes_empty]}
    TRANSPOSE_CONV: {types: "f32, 8-bit, int16, hybrid", attributes: "`stride_*`, `padding`, `activation`", tflite: exact}
    TRANSPOSED_CONV_2D: {types: "f32, 8-bit, int16, hybrid", attributes: "TRANSPOSE_CONV with the operands of CONV_2D, and then optionally the output's shape", own: true, traits: [any_sign, product, clamps]}
    VARIABLE_FULLY_CONNECTED: {types: "f32, f16, 8-bit, int16", attributes: "`keep_dims`, `activation`. What FULLY_CONNECTED becomes if its weights or bias are computed", own: true, traits: [any_sign, clamps]}
    LOWBIT_BATCH_MATMUL: {types: "f32 by constant int8, int4 or int2", attributes: "As BATCH_MATMUL, which becomes this with such weights", own: true}
    LOWBIT_FULLY_CONNECTED: {types: "f32 by constant int8, int4 or int2", attributes: "As FULLY_CONNECTED, which becomes this with such weights. int4 may be in blocks", own: true, traits: [clamps]}

  Elementwise:
    ABS: {types: "floats, 8-bit, int16, integers", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    ADD: {types: "floats, 8-bit, int16, integers", attributes: "`activation`", tflite: exact, traits: [sign_blind, clamps, takes_empty, elementwise]}
    ADD_N: {types: "floats, 8-bit, int16, integers", traits: [takes_empty, elementwise]}
    ATAN2: {types: "floats", traits: [takes_empty, elementwise]}
    BITWISE_XOR: {types: "integers", tflite: exact, traits: [takes_empty, elementwise]}
    CAST: {types: "any, to any", attributes: "Ignores scales. Floats saturate, integers wrap", tflite: exact, traits: [takes_empty, elementwise]}
    CEIL: {types: "floats", traits: [takes_empty, elementwise]}
    COMPLEX_ABS: {types: "complex64, to f32", traits: [takes_empty, elementwise]}
    COS: {types: "floats, 8-bit, int16", traits: [sign_blind, takes_empty, elementwise]}
    DEQUANTIZE: {types: "floats, 8-bit, int16, int4 or int2, to floats", attributes: "A constant may have a scale and a zero point for each channel or block", tflite: exact, traits: [any_sign, takes_empty]}
    DIV: {types: "floats, 8-bit, int16, integers", attributes: "`activation`. Integers are cut toward zero; a divisor of 0 is an error", tflite: ±1, traits: [sign_blind, takes_empty, elementwise]}
    ELU: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    EQUAL: {types: "floats, 8-bit, int16, integers or bool, to bool", tflite: exact, traits: [takes_empty, elementwise]}
    EXP: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    FAKE_QUANT: {types: "f32", attributes: "`min`, `max`, `bits`, `narrow_range`", traits: [takes_empty, elementwise]}
    FLOOR: {types: "floats", traits: [takes_empty, elementwise]}
    FLOOR_DIV: {types: "floats, 8-bit, int16, integers", attributes: "An integer divisor of 0 is an error", tflite: exact, traits: [takes_empty, elementwise]}
    FLOOR_MOD: {types: "floats, 8-bit, int16, integers", attributes: "An integer divisor of 0 is an error", tflite: exact, traits: [takes_empty, elementwise]}
    GELU: {types: "floats, 8-bit, int16", attributes: "`approximate`, for the form with tanh", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    GREATER: {types: "floats, 8-bit, int16, integers or bool, to bool", tflite: exact, traits: [takes_empty, elementwise]}
    GREATER_EQUAL: {types: "floats, 8-bit, int16, integers or bool, to bool", tflite: exact, traits: [takes_empty, elementwise]}
    HARD_SWISH: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    IMAG: {types: "complex64, to f32", traits: [takes_empty, elementwise]}
    LEAKY_RELU: {types: "floats, 8-bit, int16", attributes: "`alpha`", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    LESS: {types: "floats, 8-bit, int16, integers or bool, to bool", tflite: exact, traits: [takes_empty, elementwise]}
    LESS_EQUAL: {types: "floats, 8-bit, int16, integers or bool, to bool", tflite: exact, traits: [takes_empty, elementwise]}
    LOG: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    LOGICAL_AND: {types: "bool", traits: [takes_empty, elementwise]}
    LOGICAL_NOT: {types: "bool", traits: [takes_empty, elementwise]}
    LOGICAL_OR: {types: "bool", traits: [takes_empty, elementwise]}
    LOGISTIC: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    MAXIMUM: {types: "floats, 8-bit, int16, integers", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    MINIMUM: {types: "floats, 8-bit, int16, integers", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    MUL: {types: "floats, 8-bit, int16, integers", attributes: "`activation`", tflite: exact, traits: [sign_blind, clamps, takes_empty, elementwise]}
    NEG: {types: "floats, 8-bit, int16, integers", tflite: exact, traits: [takes_empty, elementwise]}
    NOT_EQUAL: {types: "floats, 8-bit, int16, integers or bool, to bool", tflite: exact, traits: [takes_empty, elementwise]}
    POW: {types: "floats, integers", attributes: "A negative exponent of an integer is an error", traits: [takes_empty, elementwise]}
    PRELU: {types: "floats, 8-bit, int16", attributes: "The slopes of int16 may be int8", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    QUANTIZE: {types: "floats, 8-bit or int16, to 8-bit or int16", tflite: exact, traits: [any_sign, takes_empty, elementwise]}
    REAL: {types: "complex64, to f32", traits: [takes_empty, elementwise]}
    RELU: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    RELU6: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    RELU_0_TO_1: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    RELU_N1_TO_1: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    RIGHT_SHIFT: {types: "integers", tflite: exact, traits: [takes_empty, elementwise]}
    ROUND: {types: "floats", traits: [takes_empty, elementwise]}
    RSQRT: {types: "floats, 8-bit, int16", tflite: ±1, traits: [sign_blind, takes_empty, elementwise]}
    SELECT: {types: "any", attributes: "The condition has the values' shape, or is one bool, or one for each index of axis 0", tflite: exact, traits: [takes_empty]}
    SELECT_V2: {types: "any", tflite: exact, traits: [takes_empty, elementwise]}
    SIGN: {types: "floats, 8-bit, int16, integers", traits: [sign_blind, takes_empty, elementwise]}
    SIN: {types: "floats, 8-bit, int16", traits: [sign_blind, takes_empty, elementwise]}
    SQRT: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    SQUARE: {types: "floats, 8-bit, int16, integers", traits: [sign_blind, takes_empty, elementwise]}
    SQUARED_DIFFERENCE: {types: "floats, 8-bit, int16, integers", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}
    SUB: {types: "floats, 8-bit, int16, integers", attributes: "`activation`", tflite: exact, traits: [sign_blind, clamps, takes_empty, elementwise]}
    SWISH: {types: "floats, 8-bit, int16", attributes: "x · logistic(`linear` · x + `cubic` · x³). By default SiLU", own: true, traits: [sign_blind, takes_empty, elementwise]}
    TANH: {types: "floats, 8-bit, int16", tflite: exact, traits: [sign_blind, takes_empty, elementwise]}

  Reductions and norms:
    ARG_MAX: {types: "f32, f16, 8-bit, int16, int32, int64, bool; to int32 or int64", tflite: exact, traits: [sign_blind, takes_empty]}
    ARG_MIN: {types: As ARG_MAX, tflite: exact, traits: [sign_blind, takes_empty]}
    ATTENTION: {types: f32, attributes: "`scale`, `keys_transposed`, `values_transposed`. Takes Q, K as [..., depth, keys], V and an optional additive mask", own: true}
    CUMSUM: {types: "f32, f16, int32, int64", attributes: "`exclusive`, `reverse`", traits: [takes_empty]}
    L2_NORMALIZATION: {types: "f32, f16, 8-bit", tflite: exact, traits: [takes_empty]}
    LOCAL_RESPONSE_NORMALIZATION: {types: "f32, f16, 8-bit", attributes: "`radius`, `bias`, `alpha`, `beta`"}
    LOG_SOFTMAX: {types: "f32, f16, 8-bit, int16", tflite: "±1, but LiteRT cuts the few lowest codes to the very lowest", traits: [sign_blind, takes_empty]}
    MEAN: {types: "f32, f16, 8-bit, int16, int32, int64", attributes: "`keep_dims`", tflite: exact, traits: [sign_blind, takes_empty]}
    NORM: {types: f32, attributes: "`axes`, `centers`, `epsilon`, `variance_factor`, `activation`. Takes x and an optional scale and shift", own: true, traits: [takes_empty]}
    REDUCE_ALL: {types: bool, attributes: "`keep_dims`", traits: [takes_empty]}
    REDUCE_ANY: {types: bool, attributes: "`keep_dims`", traits: [takes_empty]}
    REDUCE_MAX: {types: "f32, f16, 8-bit, int16, int32, int64, bool", attributes: "`keep_dims`", tflite: exact, traits: [sign_blind, takes_empty]}
    REDUCE_MIN: {types: As REDUCE_MAX, attributes: "`keep_dims`", tflite: exact, traits: [sign_blind, takes_empty]}
    REDUCE_PROD: {types: As MEAN, attributes: "`keep_dims`", tflite: exact, traits: [sign_blind, takes_empty]}
    ROTARY_EMBEDDING: {types: f32, attributes: "Takes x, cosines and sines, and turns pairs that lie half a row apart", own: true, traits: [takes_empty]}
    SEGMENT_SUM: {types: "f32, int32", attributes: As many segments as the largest number needs}
    SOFTMAX: {types: "f32, f16, 8-bit, int16", attributes: "`beta`. An 8-bit output has scale 1/256, and the lowest code as its zero point", tflite: exact, traits: [sign_blind, takes_empty]}
    SUM: {types: As MEAN, attributes: "`keep_dims`", tflite: exact, traits: [sign_blind, takes_empty]}
    UNSORTED_SEGMENT_MAX: {types: "f32, int32", traits: [takes_empty]}
    UNSORTED_SEGMENT_MIN: {types: "f32, int32", traits: [takes_empty]}
    UNSORTED_SEGMENT_PROD: {types: "f32, int32", traits: [takes_empty]}
    UNSORTED_SEGMENT_SUM: {types: "f32, int32", attributes: A negative segment leaves its row out, traits: [takes_empty]}
    WINDOW_SUM: {types: f32, attributes: "`radius`, along the last axis", own: true, traits: [takes_empty]}

  Pooling and resizing:
    AVERAGE_POOL_2D: {types: "f32, f16, 8-bit, int16", attributes: "`window_*`, `stride_*`, `padding`, `activation`", tflite: exact, traits: [sign_blind, takes_empty]}
    L2_POOL_2D: {types: "f32; others through f32", attributes: As AVERAGE_POOL_2D}
    MAX_POOLING_WITH_ARGMAX_2D: {types: f32, attributes: "As AVERAGE_POOL_2D. MediaPipe's MaxPoolingWithArgmax2D: output 1 has each maximum's place in its window, row by row", traits: [takes_empty]}
    MAX_POOL_2D: {types: "f32, f16, 8-bit, int16", attributes: "As AVERAGE_POOL_2D", tflite: exact, traits: [sign_blind, takes_empty]}
    MAX_UNPOOLING_2D: {types: f32, attributes: "`window_*`, and `stride_*` of the same sizes. MediaPipe's MaxUnpooling2D", traits: [takes_empty]}
    RESIZE_BILINEAR: {types: "f32, f16, 8-bit, int16", attributes: "`align_corners` or `half_pixel_centers`", tflite: exact, traits: [sign_blind, takes_empty]}
    RESIZE_NEAREST_NEIGHBOR: {types: any, attributes: "`align_corners`, `half_pixel_centers`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}

  Shapes and movement:
    BATCH_TO_SPACE_ND: {types: any, attributes: "Up to four spatial axes", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    BITCAST: {types: any, attributes: "The output is not bool", tflite: exact, traits: [takes_empty]}
    BROADCAST_ARGS: {types: "int32, int64"}
    BROADCAST_TO: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    CONCATENATION: {types: any, attributes: "`axis`, `activation`. Inputs may differ in quantization", tflite: exact; ±1 if it requantizes, traits: [sign_blind, takes_empty]}
    DEPTH_TO_SPACE: {types: any, attributes: "`block_size`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    DYNAMIC_UPDATE_SLICE: {types: any, attributes: "The start is clamped so that the update fits. Works in place where it can", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    EMBEDDING_LOOKUP: {types: "any; 8-bit, int4 or int2 to f32", attributes: "The ids come first, and one out of range is an error. The table may have a scale for each row or block", tflite: exact}
    EXPAND_DIMS: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    FILL: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    GATHER: {types: any, attributes: "`axis`, `batch_dims`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    GATHER_ND: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    IDENTITY: {types: any, own: true, traits: [sign_blind, moves_codes, takes_empty]}
    MATRIX_DIAG: {types: any, tflite: exact, traits: [moves_codes, takes_empty]}
    MATRIX_SET_DIAG: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    MIRROR_PAD: {types: any, attributes: "`symmetric`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    ONE_HOT: {types: any, attributes: "`axis`. An index out of range marks nothing", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    PACK: {types: any, attributes: "`axis`", tflite: exact, traits: [sign_blind, takes_empty]}
    PAD: {types: any, attributes: Fills with 0 or the zero point, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    PADV2: {types: any, attributes: "Fills with input 2", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    RANGE: {types: "f32, int32, int64"}
    RANK: {types: "any, to int32 or int64", traits: [any_sign]}
    RESHAPE: {types: any, attributes: "`shape`, unless input 1 gives it. One size may be −1", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    REVERSE_SEQUENCE: {types: any, attributes: "`batch_axis`, `sequence_axis`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    REVERSE_V2: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    SCATTER_ND: {types: any, attributes: "Updates at the same index add up", tflite: exact, traits: [takes_empty]}
    SHAPE: {types: "any, to int32 or int64", traits: [any_sign]}
    SLICE: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    SPACE_TO_BATCH_ND: {types: any, attributes: "Up to four spatial axes", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    SPACE_TO_DEPTH: {types: any, attributes: "`block_size`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    SPARSE_TO_DENSE: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    SPLIT: {types: any, attributes: "`count`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    SPLIT_V: {types: any, attributes: "`count`. One size may be −1", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    SQUEEZE: {types: any, attributes: "`axes`; by default all of size 1", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    STRIDED_SLICE: {types: any, attributes: "`begin_mask`, `end_mask`, `ellipsis_mask`, `new_axis_mask`, `shrink_axis_mask`, `end_is_offset`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    TILE: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    TRANSPOSE: {types: any, tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    UNIQUE: {types: any but complex64, tflite: exact, traits: [moves_codes]}
    UNPACK: {types: any, attributes: "`axis`, `count`", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}
    WHERE: {types: "any but complex64, to int32 or int64", tflite: exact}
    ZEROS_LIKE: {types: any, attributes: "Codes become the zero point", tflite: exact, traits: [sign_blind]}

  Recurrent layers:
    BIDIRECTIONAL_SEQUENCE_LSTM: {types: "f32, hybrid", attributes: "As UNIDIRECTIONAL_SEQUENCE_LSTM, and `merge_outputs`"}
    BIDIRECTIONAL_SEQUENCE_RNN: {types: "f32, hybrid", attributes: "As RNN, and `time_major`, `merge_outputs`"}
    LSTM: {types: "f32, hybrid, int8, int16", attributes: "As RNN, and `cell_clip`, `projection_clip`, `diagonal_recurrence`, `intermediate_scales`, `intermediate_zero_points`", tflite: exact}
    RNN: {types: "f32, hybrid", attributes: "`activation` or `tanh_activation`, `asymmetric_inputs`. See [Recurrent layers](families/recurrent.md)"}
    SVDF: {types: "f32, hybrid, int8", attributes: "`rank`, `activation`, `asymmetric_inputs`", tflite: exact}
    UNIDIRECTIONAL_SEQUENCE_LSTM: {types: "f32, hybrid, int8, int16", attributes: "As LSTM, and `time_major`", tflite: exact}
    UNIDIRECTIONAL_SEQUENCE_RNN: {types: "f32, hybrid", attributes: "As RNN, and `time_major`"}

  Detection and audio:
    DETECTION_POST_PROCESS: {types: "f32 or 8-bit, to f32", attributes: "`num_classes`, `max_detections`, `max_classes_per_detection`, `use_regular_nms`, `detections_per_class`, `nms_*_threshold`, `y_scale`, `x_scale`, `h_scale`, `w_scale`. It is a file's TFLite_Detection_PostProcess", traits: [any_sign]}
    NON_MAX_SUPPRESSION_V4: {types: f32, attributes: "See [Detection](families/detection.md)", traits: [takes_empty]}
    NON_MAX_SUPPRESSION_V5: {types: f32, traits: [takes_empty]}
    RFFT2D: {types: "f32, to complex64", attributes: Lengths are powers of two}
    TOPK_V2: {types: "f32, 8-bit, int16, int32, int64", tflite: exact, traits: [sign_blind, moves_codes, takes_empty]}

  State and control:
    ASSIGN_VARIABLE: {types: any, attributes: "Takes a variable and a value of its shape, and has no output", tflite: exact, traits: [takes_empty]}
    CALL: {types: any, attributes: "`graph`, whose nodes take its place. It is a file's STABLEHLO_COMPOSITE", own: true}
    IF: {types: any, attributes: "`then_graph`, `else_graph`. Input 0 is the condition", tflite: exact}
    READ_VARIABLE: {types: any, tflite: exact, traits: [takes_empty]}
    WHILE: {types: any, attributes: "`condition_graph`, `body_graph`. Shapes may change from turn to turn", tflite: exact}
