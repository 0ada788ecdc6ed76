#include "src/runtime/ops/recurrent_layer.h"

namespace kernsmith {
namespace {

using enum DataType;

// A quantized bias has the scale of the sum that it is added to, whatever the file says.
Result<ConstantArray> ReadRecurrentBias(const NodeView& node, size_t position, size_t size,
                                        double scale) {
  const DataType type = node.input().format.type;
  if (type == kFloat32) return ReadConstant(node, position, {size}, {kFloat32}, "a bias");
  KERNSMITH_ASSIGN_OR_RETURN(
      ConstantArray bias, type == kInt8
                              ? ReadConstant(node, position, {size}, {kInt32}, "a bias")
                              : ReadConstant(node, position, {size}, {kInt32, kInt64}, "a bias"));
  bias.scale = scale;
  return bias;
}

// The parts that `like`, the candidate or the forget gate, has say which parts every gate must
// have.
Status ReadGate(const NodeView& node, const GateInputs& inputs, const GateInputs& like,
                const RecurrentParams& params, GateParams& gate) {
  const size_t cells = params.cells;
  const bool quantized = params.input.type != kFloat32;
  KERNSMITH_ASSIGN_OR_RETURN(gate.input_weights,
                             ReadWeights(node, inputs.input_weights, {cells, params.input_size},
                                         "a gate's input weights"));
  const Shape state_shape = params.diagonal ? Shape{cells} : Shape{cells, params.output_size};
  KERNSMITH_ASSIGN_OR_RETURN(
      gate.state_weights,
      ReadWeights(node, inputs.state_weights, state_shape, "a gate's recurrent weights"));
  if (params.aux_size != 0) {
    KERNSMITH_ASSIGN_OR_RETURN(gate.aux_weights,
                               ReadWeights(node, inputs.aux_weights, {cells, params.aux_size},
                                           "a gate's auxiliary weights"));
  }
  if (inputs.peephole != kNoInput &&
      (node.has_input(inputs.peephole) || node.has_input(like.peephole))) {
    KERNSMITH_ASSIGN_OR_RETURN(
        gate.peephole, quantized
                           ? ReadConstant(node, inputs.peephole, {cells}, {kInt16}, "a peephole")
                           : ReadWeights(node, inputs.peephole, {cells}, "a peephole"));
  }
  double bias_scale = gate.input_weights.scale * params.input.scale;
  if (node.has_input(like.norm_scale)) {
    KERNSMITH_ASSIGN_OR_RETURN(
        gate.norm_scale, ReadConstant(node, inputs.norm_scale, {cells},
                                      {quantized ? kInt16 : kFloat32}, "a normalization's scale"));
    bias_scale = gate.norm_scale.scale / 1024;
  }
  KERNSMITH_ASSIGN_OR_RETURN(gate.bias, ReadRecurrentBias(node, inputs.bias, cells, bias_scale));
  return {};
}

Status ReadLayerSizes(const NodeView& node, const LayerInputs& inputs, RecurrentParams& params) {
  const GateInputs& first = inputs.gates[0];
  KERNSMITH_ASSIGN_OR_RETURN(Shape shape,
                             MatrixShape(node, first.input_weights, "a gate's input weights"));
  params.cells = params.output_size = shape[0];
  params.input_size = shape[1];
  if (node.has_input(first.aux_weights)) {
    KERNSMITH_ASSIGN_OR_RETURN(shape,
                               MatrixShape(node, first.aux_weights, "a gate's auxiliary weights"));
    params.aux_size = shape[1];
  }
  if (node.has_input(inputs.projection_weights)) {
    KERNSMITH_ASSIGN_OR_RETURN(shape,
                               MatrixShape(node, inputs.projection_weights, "the projection"));
    params.output_size = shape[0];
  }
  if (params.diagonal && params.output_size != params.cells) {
    return InvalidArgument("diagonal weights cannot take ", params.output_size, " outputs to ",
                           params.cells, " cells");
  }
  return {};
}

}  // namespace

std::vector<size_t> LayerInputs::constants() const {
  std::vector<size_t> positions = {projection_weights, projection_bias};
  for (const GateInputs& gate : gates) {
    positions.insert(positions.end(), {gate.input_weights, gate.aux_weights, gate.state_weights,
                                       gate.bias, gate.peephole, gate.norm_scale});
  }
  return positions;
}

LayerInputs LstmInputs(size_t constants, size_t variables, size_t norm_scales, size_t aux_weights) {
  LayerInputs layer = {.gates = std::vector<GateInputs>(kMostGates),
                       .projection_weights = constants + 15,
                       .projection_bias = constants + 16,
                       .state = variables,
                       .cell = variables + 1};
  size_t next_peephole = constants + 8;
  for (size_t i = 0; i < kGatesAsInputs.size(); ++i) {
    layer.gates[kGatesAsInputs[i]] = {
        .input_weights = constants + i,
        .aux_weights = aux_weights == kNoInput ? kNoInput : aux_weights + i,
        .state_weights = constants + 4 + i,
        .bias = constants + 11 + i,
        .peephole = kGatesAsInputs[i] == kCandidateGate ? kNoInput : next_peephole++,
        .norm_scale = norm_scales == kNoInput ? kNoInput : norm_scales + i};
  }
  return layer;
}

LayerInputs RnnInputs(size_t first, size_t aux_weights) {
  return {.gates = {{.input_weights = first,
                     .aux_weights = aux_weights,
                     .state_weights = first + 1,
                     .bias = first + 2}},
          .state = first + 3};
}

Result<RecurrentParams> ReadLayer(const NodeView& node, const LayerInputs& inputs,
                                  RecurrentParams params) {
  KERNSMITH_RETURN_IF_ERROR(ReadLayerSizes(node, inputs, params));
  const GateInputs& like =
      inputs.gates[inputs.gates.size() > kForgetGate ? kForgetGate : kCandidateGate];
  for (size_t i = 0; i < params.gates.size(); ++i) {
    GateParams& gate = params.gates[i];
    KERNSMITH_RETURN_IF_ERROR(ReadGate(node, inputs.gates[i], like, params, gate));
    for (const auto matrix :
         {&GateParams::input_weights, &GateParams::aux_weights, &GateParams::state_weights}) {
      if ((gate.*matrix).type != (params.gates[0].*matrix).type)
        return Unsupported("its gates' weights differ in type");
    }
  }
  if (!node.has_input(inputs.projection_weights)) return params;
  KERNSMITH_ASSIGN_OR_RETURN(params.projection_weights,
                             ReadWeights(node, inputs.projection_weights,
                                         {params.output_size, params.cells}, "the projection"));
  if (node.has_input(inputs.projection_bias)) {
    KERNSMITH_ASSIGN_OR_RETURN(
        params.projection_bias,
        ReadRecurrentBias(node, inputs.projection_bias, params.output_size,
                          params.projection_weights.scale * params.hidden.scale));
  }
  return params;
}

}  // namespace kernsmith
