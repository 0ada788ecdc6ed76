#include "src/operators/recurrent/fixed_point_lstm.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "src/base/errors.h"
#include "src/operators/recurrent/fixed_point_curves.h"

namespace kernsmith {
namespace {

template <class Code>
Code Saturate(int64_t value) {
  return static_cast<Code>(std::clamp<int64_t>(value, std::numeric_limits<Code>::min(),
                                               std::numeric_limits<Code>::max()));
}

int32_t WrappingSum(int64_t a, int64_t b) { return static_cast<int32_t>(a + b); }

// The codes of a bias or the like; zeros if it is absent.
std::vector<int32_t> CodesOf(const ConstantArray& array, size_t count) {
  std::vector<int32_t> codes(count);
  for (size_t i = 0; i < count && array; ++i) codes[i] = static_cast<int32_t>(array.stored(i));
  return codes;
}

// A clip as a number of codes, or one that no code reaches.
template <class Code>
int32_t BoundInCodes(float clip, float scale) {
  const auto codes = static_cast<int32_t>(
      std::min<float>(clip > 0 ? clip / scale : 0, std::numeric_limits<Code>::max()));
  return codes > 0 ? codes : INT32_MAX;
}

struct FixedPointGate {
  FixedPoint input_factor{}, state_factor{}, peephole_factor{}, norm_factor{};
  std::vector<int32_t> bias, peephole, norm_scale;  // The last two may be empty.
  int32_t least_variance = 0;

  FixedPointGate(const RecurrentParams& params, const GateParams& gate)
      : bias(CodesOf(gate.bias, params.cells)) {
    const float sum_scale = gate.norm_scale ? gate.sum_scale : 0x1p-12f;
    input_factor =
        FactorOf(static_cast<float>(gate.input_weights.scale) * params.input.scale / sum_scale);
    state_factor =
        FactorOf(static_cast<float>(gate.state_weights.scale) * params.output.scale / sum_scale);
    if (gate.peephole) {
      peephole = CodesOf(gate.peephole, params.cells);
      peephole_factor =
          FactorOf(static_cast<float>(gate.peephole.scale) * params.cell.scale / sum_scale);
    }
    if (gate.norm_scale) {
      norm_scale = CodesOf(gate.norm_scale, params.cells);
      const auto scale = static_cast<float>(gate.norm_scale.scale);
      norm_factor = FactorOf(scale * 0x1p12f);
      least_variance = static_cast<int32_t>(std::clamp(10000 * scale, 1.0f, 0x1p30f));
    }
  }

  // Standardizes with 10 fractional bits, and then scales and shifts to Q3.
  void Normalize(int16_t* sums) const {
    const auto count = static_cast<int64_t>(bias.size());
    int64_t total = 0, squares = 0;
    for (int64_t i = 0; i < count; ++i) {
      total += sums[i];
      squares += int64_t{sums[i]} * sums[i];
    }
    const int64_t mean = total * 1024 / count;
    const auto variance =
        static_cast<int32_t>((squares * ((1 << 20) / count) - mean * mean) / (1 << 20));
    const FixedPoint inverse_deviation =
        FixedPointInverseRoot(variance < 1 ? least_variance : variance);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t standard =
          ApplyFixedPoint(static_cast<int32_t>(int64_t{sums[i]} * 1024 - mean), inverse_deviation);
      const int64_t shifted = standard * norm_scale[i] + bias[i];
      const auto rounded = static_cast<int32_t>((shifted + (shifted > 0 ? 512 : -512)) / 1024);
      sums[i] = Saturate<int16_t>(ApplyFixedPoint(rounded, norm_factor));
    }
  }
};

class FixedPointLstm final : public Recurrence {
 public:
  FixedPointLstm(const RecurrentParams& params, int cell_integer_bits)
      : Recurrence(params),
        cells_(params.cells),
        columns_(params.gates.size() * params.cells),
        cell_integer_bits_(cell_integer_bits),
        cell_bound_(BoundInCodes<int16_t>(params.cell_clip, params.cell.scale)),
        hidden_factor_(FactorOf(0x1p-30f / params.hidden.scale)),
        // Ahead of a projection the reference negates the zero point, and so saturates elsewhere.
        hidden_zero_point_(params.projection_weights ? -params.hidden.zero_point
                                                     : params.hidden.zero_point),
        output_zero_point_(params.output.zero_point) {
    for (const GateParams& gate : params.gates) gates_.emplace_back(params, gate);
  }

  Status Prepare(const RecurrentParams& params, const KernelChoice& choice) {
    size_t product_bytes = 0;
    const auto pack = [&](const RowProductParams& product, CodeProduct& packed) -> Status {
      KERNSMITH_RETURN_IF_ERROR(packed.Pack(product, 0, product.depth, choice));
      product_bytes = std::max(product_bytes, packed.scratch_bytes());
      return {};
    };
    KERNSMITH_RETURN_IF_ERROR(
        pack(GateProduct(params, &GateParams::input_weights, cells_), of_input_));
    KERNSMITH_RETURN_IF_ERROR(
        pack(GateProduct(params, &GateParams::state_weights, cells_), of_state_));
    if (params.projection_weights) {
      RowProductParams projection = Projection(params);
      projection.input.zero_point = hidden_zero_point_;
      KERNSMITH_RETURN_IF_ERROR(pack(projection, projection_));
      projection_bias_ = CodesOf(params.projection_bias, params.output_size);
      projection_factor_ = FactorOf(static_cast<float>(params.projection_weights.scale) *
                                    params.hidden.scale / params.output.scale);
      projection_bound_ = BoundInCodes<int8_t>(params.projection_clip, params.output.scale);
      hidden_ = layout_.Add<int8_t>({most_items_, cells_});
      projected_ = layout_.Add<int32_t>({most_items_, params.output_size});
    }
    from_input_ = layout_.Add<int32_t>({most_rows_, columns_});
    from_state_ = layout_.Add<int32_t>({most_items_, columns_});
    gate_values_ = layout_.Add<int16_t>({columns_});
    product_scratch_ = layout_.Add<std::byte>({product_bytes});
    return {};
  }

 private:
  void MultiplyInputs(size_t rows, const void* input, const void* /*aux*/,
                      std::byte* scratch) const override {
    of_input_.Run(rows, input, from_input_.in(scratch), product_scratch_.in(scratch));
  }

  void Advance(const Group& group, size_t first_row, std::byte* scratch) const override {
    auto* const state = reinterpret_cast<int8_t*>(group.state);
    int8_t* const hidden = projection_bias_.empty() ? state : hidden_.in(scratch);
    of_state_.Run(group.items, state, from_state_.in(scratch), product_scratch_.in(scratch));
    for (size_t item = 0; item < group.items; ++item) {
      AdvanceItem(from_input_.in(scratch) + (first_row + item) * columns_,
                  from_state_.in(scratch) + item * columns_,
                  reinterpret_cast<int16_t*>(group.cell) + item * cells_, hidden + item * cells_,
                  gate_values_.in(scratch));
    }
    if (!projection_bias_.empty()) Project(group.items, hidden, state, scratch);
  }

  // A gate ahead of its curve, in Q3. Each term saturates as it is added.
  const int16_t* SumGate(Gate index, const int32_t* from_input, const int32_t* from_state,
                         const int16_t* cell, int16_t* gate_values) const {
    const FixedPointGate& gate = gates_[index];
    const size_t first = index * cells_;
    int16_t* const sums = gate_values + first;
    for (size_t i = 0, at = first; i < cells_; ++i, ++at) {
      const int64_t bias = gate.norm_scale.empty() ? gate.bias[i] : 0;
      const int32_t input_sum = WrappingSum(from_input[at], of_input_.offsets()[at] + bias);
      const int32_t state_sum = WrappingSum(from_state[at], of_state_.offsets()[at]);
      int64_t sum = Saturate<int16_t>(ApplyFixedPoint(input_sum, gate.input_factor));
      sum = Saturate<int16_t>(sum + ApplyFixedPoint(state_sum, gate.state_factor));
      if (!gate.peephole.empty())
        sum += ApplyFixedPoint(gate.peephole[i] * cell[i], gate.peephole_factor);
      sums[i] = Saturate<int16_t>(sum);
    }
    if (!gate.norm_scale.empty()) gate.Normalize(sums);
    return sums;
  }

  void AdvanceItem(const int32_t* from_input, const int32_t* from_state, int16_t* cell,
                   int8_t* hidden, int16_t* gate_values) const {
    const auto sum_gate = [&](Gate gate) {
      return SumGate(gate, from_input, from_state, cell, gate_values);
    };
    const int16_t* candidates = sum_gate(kCandidateGate);
    const int16_t* forgets = sum_gate(kForgetGate);
    const int16_t* inputs = gates_.size() > kInputGate ? sum_gate(kInputGate) : nullptr;
    for (size_t i = 0; i < cells_; ++i) {
      const int32_t forget = FixedPointLogistic(forgets[i]);
      const int32_t input = inputs != nullptr ? FixedPointLogistic(inputs[i]) : INT16_MAX - forget;
      const int32_t kept = RoundedShiftRight(forget * cell[i], 15);
      const int32_t added =
          RoundedShiftRight(input * FixedPointTanh(candidates[i], 3), 15 + cell_integer_bits_);
      cell[i] = Saturate<int16_t>(std::clamp(kept + added, -cell_bound_, cell_bound_));
    }
    const int16_t* outputs = sum_gate(kOutputGate);
    for (size_t i = 0; i < cells_; ++i) {
      const int32_t shown =
          FixedPointLogistic(outputs[i]) * FixedPointTanh(cell[i], cell_integer_bits_);
      hidden[i] =
          Saturate<int8_t>(int64_t{ApplyFixedPoint(shown, hidden_factor_)} + hidden_zero_point_);
    }
  }

  void Project(size_t items, const int8_t* hidden, int8_t* state, std::byte* scratch) const {
    int32_t* sums = projected_.in(scratch);
    projection_.Run(items, hidden, sums, product_scratch_.in(scratch));
    for (size_t item = 0; item < items; ++item) {
      for (size_t i = 0; i < projection_bias_.size(); ++i) {
        const int32_t sum =
            WrappingSum(*sums++, int64_t{projection_.offsets()[i]} + projection_bias_[i]);
        const int64_t code = int64_t{ApplyFixedPoint(sum, projection_factor_)} + output_zero_point_;
        // The reference clips the code, zero point and all.
        *state++ =
            Saturate<int8_t>(std::clamp<int64_t>(code, -projection_bound_, projection_bound_));
      }
    }
  }

  size_t cells_;
  size_t columns_;
  int cell_integer_bits_;
  int32_t cell_bound_;
  FixedPoint hidden_factor_;
  int32_t hidden_zero_point_;
  int32_t output_zero_point_;
  std::vector<FixedPointGate> gates_;
  CodeProduct of_input_, of_state_, projection_;
  std::vector<int32_t> projection_bias_;  // Empty without a projection.
  FixedPoint projection_factor_{};
  int32_t projection_bound_ = 0;

  ScratchArray<int32_t> from_input_, from_state_, projected_;
  ScratchArray<int16_t> gate_values_;
  ScratchArray<int8_t> hidden_;
  ScratchArray<std::byte> product_scratch_;
};

}  // namespace

[[gnu::cold]] Result<std::shared_ptr<const Recurrence>> PackFixedPointLstm(
    const RecurrentParams& params, const KernelChoice& choice) {
  int exponent = 0;
  const bool power_of_two = std::frexp(params.cell.scale, &exponent) == 0.5f;
  const int integer_bits = exponent + 14;
  if (!power_of_two || integer_bits < 0 || integer_bits > 6) {
    return Unsupported(
        "in tflite mode the cell state's scale must be a power of two from 2^-15 to 2^-9");
  }
  if (!params.uses_tanh)
    return Unsupported("in tflite mode an int8 LSTM's activation must be tanh");
  if (std::ranges::any_of(params.gates, [](const GateParams& gate) {
        return gate.norm_scale && gate.sum_scale == 0;
      })) {
    return InvalidArgument("a gate with layer normalization has no intermediate scale");
  }
  auto layer = std::make_shared<FixedPointLstm>(params, integer_bits);
  KERNSMITH_RETURN_IF_ERROR(layer->Prepare(params, choice));
  return std::shared_ptr<const Recurrence>(std::move(layer));
}

}  // namespace kernsmith
