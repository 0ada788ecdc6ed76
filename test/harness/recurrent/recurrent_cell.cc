#include "src/kernels/recurrent/recurrent_cell.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

// The contract's formulas in double.
struct Reference {
  const CellParams& p;
  const std::vector<float>& from_input;
  const std::vector<float>& from_state;

  double Activate(double x) const {
    return p.uses_tanh ? std::tanh(x) : std::clamp<double>(x, p.activation_min, p.activation_max);
  }

  std::vector<double> GateOf(size_t gate, const float* cell) const {
    const size_t first = gate * p.stride;
    std::vector<double> values(p.cells);
    double mean = 0, variance = 0;
    for (size_t i = 0; i < p.cells; ++i) {
      values[i] = double{from_input[first + i]} + from_state[first + i];
      if (p.peepholes != nullptr && gate != kCandidateGate) {
        values[i] += double{p.peepholes[first + i]} * cell[i];
      }
      mean += values[i] / static_cast<double>(p.cells);
    }
    for (const double x : values)
      variance += (x - mean) * (x - mean) / static_cast<double>(p.cells);
    for (size_t i = 0; i < p.cells; ++i) {
      if (p.norm_scales != nullptr) {
        values[i] = (values[i] - mean) / std::sqrt(variance + 1e-8) * p.norm_scales[first + i];
      }
      values[i] += p.bias[first + i];
      values[i] = gate == kCandidateGate ? Activate(values[i]) : 1 / (1 + std::exp(-values[i]));
    }
    return values;
  }

  std::vector<double> Cell(const float* old_cell) const {
    std::vector<double> cell = GateOf(kCandidateGate, old_cell);
    const std::vector<double> forget = GateOf(kForgetGate, old_cell);
    const bool coupled = p.gates <= kInputGate;
    const std::vector<double> input = coupled ? forget : GateOf(kInputGate, old_cell);
    for (size_t i = 0; i < p.cells; ++i) {
      const double mixed = forget[i] * old_cell[i] + (coupled ? 1 - forget[i] : input[i]) * cell[i];
      cell[i] = std::clamp<double>(mixed, p.cell_min, p.cell_max);
    }
    return cell;
  }

  std::vector<double> Hidden(const float* new_cell) const {
    if (p.gates == 1) return GateOf(kCandidateGate, nullptr);
    std::vector<double> hidden = GateOf(kOutputGate, new_cell);
    for (size_t i = 0; i < p.cells; ++i) hidden[i] *= Activate(new_cell[i]);
    return hidden;
  }
};

void Check(const RecurrentCellKernel& kernel, size_t cells, Guard guard, Random& random) {
  const auto chance = [&] { return random.Int(0, 1) == 0; };
  const bool lstm = kernel.operation != CellOperation::kF32Rnn;
  const bool quantized = kernel.operation == CellOperation::kQuantizedLstm;
  const size_t stride = RoundUp(cells, kernel.lanes);
  const size_t gates = lstm ? random.Int<size_t>(3, 4) : 1;
  const size_t size = gates * stride;
  const GuardedBuffer<float> bias(random.Floats(size, -1, 1), guard);
  const GuardedBuffer<float> peepholes(random.Floats(size, -1, 1), guard);
  const GuardedBuffer<float> norm_scales(random.Floats(size, -2, 2), guard);
  const float clip = chance() ? 1.5f : INFINITY;
  const CellParams p = {.cells = cells,
                        .stride = stride,
                        .gates = gates,
                        .bias = bias.data(),
                        .peepholes = lstm && chance() ? peepholes.data() : nullptr,
                        .norm_scales = lstm && chance() ? norm_scales.data() : nullptr,
                        .uses_tanh = chance(),
                        .activation_min = -1,
                        .activation_max = 6,
                        .cell_min = -clip,
                        .cell_max = clip,
                        .cell_scale = 0x1p-13f,
                        .hidden_scale = 0.006f,
                        .hidden_zero_point = random.Int(-20, 20),
                        .hidden_min = -128,
                        .hidden_max = 127};
  SCOPED_TRACE(::testing::Message()
               << cells << " cells, " << gates << " gates, peepholes " << (p.peepholes != nullptr)
               << ", norm " << (p.norm_scales != nullptr));
  const float reach = chance() ? 2 : 20;
  const std::vector<float> from_input = random.Floats(size, -reach, reach);
  const std::vector<float> from_state = random.Floats(size, -2, 2);
  const std::vector<float> old_cell = random.Floats(stride, -4, 4);
  const GuardedBuffer<float> guarded_input(from_input, guard);
  const GuardedBuffer<float> guarded_state(from_state, guard);
  const GuardedBuffer<float> cell(old_cell, guard);
  const GuardedBuffer<float> hidden(stride, guard);
  const GuardedBuffer<int32_t> hidden_codes(stride, guard);
  kernel.run(p, guarded_input.data(), guarded_state.data(), lstm ? cell.data() : nullptr,
             quantized ? static_cast<void*>(hidden_codes.data()) : hidden.data());

  const Reference reference = {p, from_input, from_state};
  const std::vector<double> expected_cell =
      lstm ? reference.Cell(old_cell.data()) : std::vector<double>();
  for (size_t i = 0; i < expected_cell.size(); ++i) {
    if (quantized) {
      const double code = cell[i] / p.cell_scale;
      ASSERT_EQ(code, std::round(code)) << "cell " << i;
      ASSERT_NEAR(code, std::clamp(expected_cell[i] / p.cell_scale, -32768.0, 32767.0), 0.6)
          << "cell " << i;
    } else {
      ASSERT_NEAR(cell[i], expected_cell[i], 1e-5) << "cell " << i;
    }
  }
  const std::vector<double> expected = reference.Hidden(cell.data());
  for (size_t i = 0; i < cells; ++i) {
    if (quantized) {
      const double code = expected[i] / p.hidden_scale + p.hidden_zero_point;
      ASSERT_NEAR(hidden_codes[i], std::clamp(code, -128.0, 127.0), 0.51) << "hidden " << i;
    } else {
      ASSERT_NEAR(hidden[i], expected[i], 1e-5) << "hidden " << i;
    }
  }
}

}  // namespace

void CheckKernel(const RecurrentCellKernel& kernel) {
  Random random;
  for (size_t cells = 1; cells <= 50; ++cells) {
    for (const Guard guard : kBothGuards)
      ASSERT_NO_FATAL_FAILURE(Check(kernel, cells, guard, random));
  }
}

}  // namespace kernsmith::testing
