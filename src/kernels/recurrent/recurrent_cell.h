// One time step of one sequence: from the sums of the gates to the new state.
//
//   RNN    hidden = activation(candidate)
//   LSTM   cell   = clip(logistic(forget) * cell + logistic(input) * activation(candidate))
//          hidden = logistic(output) * activation(cell)
//
// A gate is from_input + from_state, plus its peephole times the cell (the new cell, for the output
// gate); then, with layer normalization, standardized and multiplied by its scale; plus its bias.
#pragma once

#include "src/kernels/kernel_info.h"

namespace kernsmith {

enum class CellOperation : uint8_t {
  kF32Rnn,
  kF32Lstm,
  // Rounds the cell to a multiple of its scale, and writes the hidden state as int32 codes. The
  // results are the same bits on every ISA.
  kQuantizedLstm,
};

// An RNN has only the first gate. An LSTM whose input gate is 1 - forget lacks the last.
enum Gate : uint8_t { kCandidateGate, kForgetGate, kOutputGate, kInputGate, kMostGates };

// Every array has a row of `stride` elements for each gate, or one such row:
//
//   | candidate  ..  pad | forget  ..  pad | output  ..  pad | input  ..  pad |
//   |<- cells ->|
//   |<----- stride ----->|
//
// The padding is read and written, and affects nothing else.
struct CellParams {
  size_t cells;
  size_t stride;  // A multiple of the kernel's lanes.
  size_t gates;
  const float* bias;
  const float* peepholes;    // Or null. The candidate's row is not read.
  const float* norm_scales;  // Or null, for no layer normalization.

  bool uses_tanh;  // Otherwise the activation is this clamp.
  float activation_min;
  float activation_max;
  float cell_min;
  float cell_max;

  // For kQuantizedLstm. The cell saturates as an int16 code does.
  float cell_scale;
  float hidden_scale;
  int32_t hidden_zero_point;
  int32_t hidden_min;  // Codes.
  int32_t hidden_max;
};

struct RecurrentCellKernel {
  // Overwrites `from_state` and updates `cell`, which an RNN lacks.
  using Function = void(const CellParams& params, const float* from_input, float* from_state,
                        float* cell, void* hidden);
  static constexpr char kFamily[] = "recurrent_cell";

  KernelInfo info;
  Function* run;
  CellOperation operation;
  size_t lanes;
};

}  // namespace kernsmith
