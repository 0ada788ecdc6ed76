// One direction of an LSTM or an RNN: from a node's inputs to the parameters of a Recurrence.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "src/operators/recurrent/recurrence.h"
#include "src/runtime/operator.h"
#include "src/runtime/ops/recurrent_operands.h"

namespace kernsmith {

// The order in which a node lists its gates.
inline constexpr std::array kGatesAsInputs = {kInputGate, kForgetGate, kCandidateGate, kOutputGate};

// Positions among a node's inputs.
struct GateInputs {
  size_t input_weights = kNoInput;
  size_t aux_weights = kNoInput;
  size_t state_weights = kNoInput;
  size_t bias = kNoInput;
  size_t peephole = kNoInput;
  size_t norm_scale = kNoInput;
};

struct LayerInputs {
  std::vector<GateInputs> gates;  // In the order of Gate.
  size_t projection_weights = kNoInput;
  size_t projection_bias = kNoInput;
  size_t state = kNoInput;
  size_t cell = kNoInput;

  std::vector<size_t> constants() const;
};

// An LSTM has 17 constants in a row; 2 variables; and, where these are not kNoInput, 4 scales for
// layer normalization and 4 matrices for a second input.
LayerInputs LstmInputs(size_t constants, size_t variables, size_t norm_scales, size_t aux_weights);

// An RNN has input weights, state weights, a bias and a variable in a row.
LayerInputs RnnInputs(size_t first, size_t aux_weights);

// Fills in the sizes and the constants. `params` has the formats, the options and the gates.
Result<RecurrentParams> ReadLayer(const NodeView& node, const LayerInputs& inputs,
                                  RecurrentParams params);

}  // namespace kernsmith
