// LSTM and RNN: for one time step, for a sequence, and for a sequence in both directions.

#include <algorithm>
#include <cfloat>
#include <memory>
#include <utility>
#include <vector>

#include "src/runtime/operator.h"
#include "src/runtime/ops/recurrent_layer.h"

namespace kernsmith {
namespace {

using enum DataType;

// Where an operator has its inputs.
struct InputLayout {
  size_t least_inputs;
  size_t most_inputs;
  bool takes_sequences;
  std::vector<LayerInputs> directions;  // Forward, and perhaps backward.
  // Both directions add this input if they have weights for it; if not, the backward one reads it
  // in place of input 0.
  size_t second_input = kNoInput;
};

class Recurrent final : public Operator {
 public:
  explicit Recurrent(InputLayout layout) : layout_(std::move(layout)) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(ReadAttributes(node));
    const size_t outputs = merges_outputs_ ? 1 : layout_.directions.size();
    if (node.input_count() < layout_.least_inputs) return node.ExpectOperands(layout_.least_inputs);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1, layout_.most_inputs - 1, outputs));
    const bool may_be_quantized = is_lstm() && layout_.directions.size() == 1 && !common_.diagonal;
    KERNSMITH_RETURN_IF_ERROR(
        may_be_quantized ? node.ExpectType(node.input(), {kFloat32, kInt8, kInt16}, "its input")
                         : node.ExpectType(node.input(), {kFloat32}, "its input"));
    const DataType type = node.input().format.type;
    if (type == kInt16 && node.input().format.zero_point != 0)
      return Unsupported("its input is int16 with a zero point");
    if (node.has_input(layout_.second_input)) {
      KERNSMITH_RETURN_IF_ERROR(
          node.ExpectType(node.input(layout_.second_input), {type}, "its second input"));
    }
    for (size_t i = 0; i < outputs; ++i)
      KERNSMITH_RETURN_IF_ERROR(ExpectWritable(node.output(i), type, "its output"));
    for (LayerInputs& layer : layout_.directions)
      KERNSMITH_RETURN_IF_ERROR(CheckLayer(node, layer));
    return type == kFloat32 ? Status() : CheckQuantization(node);
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& shape = node.input().shape;
    if (shape.size() != (layout_.takes_sequences ? 3 : 2)) {
      return InvalidArgument("its input is ", shape, ", not of rank ",
                             layout_.takes_sequences ? 3 : 2);
    }
    const auto with_size = [&](size_t size) {
      Shape resized = shape;
      resized.back() = size;
      return resized;
    };
    const auto expect_size = [&](size_t position, size_t size) {
      if (node.has_input(position) && node.input(position).shape == with_size(size))
        return Status();
      return InvalidArgument("its weights need an input ", position, " of ", with_size(size));
    };
    const size_t batch = SequenceShapeOf(shape).batch;
    size_t merged_size = 0;
    for (size_t i = 0; i < layout_.directions.size(); ++i) {
      const LayerInputs& layer = layout_.directions[i];
      KERNSMITH_ASSIGN_OR_RETURN(const RecurrentParams params, ParamsOf(node, layer));
      KERNSMITH_RETURN_IF_ERROR(expect_size(InputOf(node, i), params.input_size));
      if (params.aux_size != 0)
        KERNSMITH_RETURN_IF_ERROR(expect_size(layout_.second_input, params.aux_size));
      KERNSMITH_RETURN_IF_ERROR(
          ExpectStateSize(node.input(layer.state), batch, params.output_size));
      if (is_lstm())
        KERNSMITH_RETURN_IF_ERROR(ExpectStateSize(node.input(layer.cell), batch, params.cells));
      merged_size += params.output_size;
      KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(
          with_size(merges_outputs_ ? merged_size : params.output_size), merges_outputs_ ? 0 : i));
    }
    return {};
  }

  Status Pack(const KernelContext& node) override {
    for (size_t i = 0; i < layout_.directions.size(); ++i) {
      const LayerInputs& layer = layout_.directions[i];
      KERNSMITH_ASSIGN_OR_RETURN(RecurrentParams params, ParamsOf(node, layer));
      params.expected_batch = node.input(layer.state).elements() / params.output_size;
      params.expected_steps = SequenceShapeOf(node.input().shape).steps;
      RecurrentPass& pass =
          passes_.emplace_back(RecurrentPass{.backward = i == 1,
                                             .input = InputOf(node, i),
                                             .aux = params.aux_size != 0 ? layout_.second_input : 0,
                                             .state = layer.state,
                                             .cell = is_lstm() ? layer.cell : layer.state,
                                             .output = merges_outputs_ ? 0 : i});
      KERNSMITH_ASSIGN_OR_RETURN(pass.layer, Recurrence::Pack(params, node.choice()));
    }
    return {};
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanRecurrence(SequenceShapeOf(node.input().shape), passes_);
  }

 private:
  bool is_lstm() const { return layout_.directions[0].gates.size() > 1; }

  Status ReadAttributes(CheckContext& node) {
    bool asymmetric = false;  // It changes nothing: float inputs are not quantized.
    bool basic = false;
    common_.uses_tanh = false;
    node.Read("tanh_activation", common_.uses_tanh);
    node.Read("activation", common_.activation);
    node.Read("asymmetric_inputs", asymmetric);
    if (layout_.takes_sequences) node.Read("time_major", time_major_);
    if (layout_.directions.size() > 1) node.Read("merge_outputs", merges_outputs_);
    if (is_lstm()) {
      node.Read("cell_clip", common_.cell_clip);
      node.Read("projection_clip", common_.projection_clip);
      node.Read("diagonal_recurrence", common_.diagonal);
      node.Read("basic_kernel", basic);
      node.Read("intermediate_scales", intermediate_scales_);
      node.Read("intermediate_zero_points", intermediate_zero_points_);
    }
    if (basic) return Unsupported("the BASIC form of LSTM is not supported");
    if (!(common_.cell_clip >= 0 && common_.projection_clip >= 0))
      return InvalidArgument("a clip is negative or NaN");
    return {};
  }

  Status CheckLayer(CheckContext& node, LayerInputs& layer) const {
    for (const size_t position : layer.constants()) {
      if (node.has_input(position))
        KERNSMITH_RETURN_IF_ERROR(node.TakeForPacking(position, "weights"));
    }
    const DataType type = node.input().format.type;
    KERNSMITH_RETURN_IF_ERROR(ExpectOwnVariable(node, layer.state));
    KERNSMITH_RETURN_IF_ERROR(ExpectWritable(node.input(layer.state), type, "its state"));
    if (!is_lstm()) return {};
    if (!node.has_input(layer.gates[kInputGate].input_weights)) layer.gates.pop_back();
    KERNSMITH_RETURN_IF_ERROR(ExpectOwnVariable(node, layer.cell));
    return ExpectWritable(node.input(layer.cell), type == kFloat32 ? kFloat32 : kInt16,
                          "its cell state");
  }

  // The intermediates are the four gates' sums, and the hidden state ahead of the projection.
  Status CheckQuantization(const CheckContext& node) {
    const LayerInputs& layer = layout_.directions[0];
    if (node.input(layer.state).format != node.output().format) {
      return Unsupported("its state and its output differ in scale or zero point");
    }
    const bool needs_intermediates = node.has_input(layer.projection_weights) ||
                                     node.has_input(layer.gates[kForgetGate].norm_scale);
    if (intermediate_scales_.empty() && !needs_intermediates) return {};
    if (intermediate_scales_.size() != kMostGates + 1 ||
        intermediate_zero_points_.size() != kMostGates + 1) {
      return Unsupported("a quantized LSTM needs 5 intermediates, and it has ",
                         intermediate_scales_.size());
    }
    const int64_t zero_point = intermediate_zero_points_.back();
    const auto is_scale = [](double scale) { return scale >= 0 && scale <= FLT_MAX; };
    const bool zero_point_fits = node.input().format.type == kInt8
                                     ? zero_point >= INT8_MIN && zero_point <= INT8_MAX
                                     : zero_point == 0;
    if (!std::ranges::all_of(intermediate_scales_, is_scale) ||
        static_cast<float>(intermediate_scales_.back()) == 0 || !zero_point_fits) {
      return InvalidArgument("an intermediate's scale or zero point is out of range");
    }
    return {};
  }

  Result<RecurrentParams> ParamsOf(const NodeView& node, const LayerInputs& layer) const {
    RecurrentParams params = common_;
    params.input = node.input().format;
    params.output = params.hidden = node.output().format;
    if (is_lstm()) params.cell = node.input(layer.cell).format;
    params.gates.resize(layer.gates.size());
    if (params.input.type != kFloat32 && !intermediate_scales_.empty()) {
      for (size_t i = 0; i < kGatesAsInputs.size(); ++i) {
        if (kGatesAsInputs[i] < params.gates.size())
          params.gates[kGatesAsInputs[i]].sum_scale = static_cast<float>(intermediate_scales_[i]);
      }
      params.hidden.scale = static_cast<float>(intermediate_scales_.back());
      params.hidden.zero_point = static_cast<int32_t>(intermediate_zero_points_.back());
    }
    return ReadLayer(node, layer, std::move(params));
  }

  size_t InputOf(const NodeView& node, size_t direction) const {
    const bool adds_second = node.has_input(layout_.directions[direction].gates[0].aux_weights);
    return direction == 1 && node.has_input(layout_.second_input) && !adds_second
               ? layout_.second_input
               : 0;
  }

  SequenceShape SequenceShapeOf(const Shape& input) const {
    if (input.size() != 3) return {.batch = input.empty() ? 1 : input[0]};
    return {.batch = input[time_major_ ? 1 : 0],
            .steps = input[time_major_ ? 0 : 1],
            .time_major = time_major_};
  }

  InputLayout layout_;
  RecurrentParams common_;  // The options.
  bool time_major_ = false;
  bool merges_outputs_ = false;
  std::vector<double> intermediate_scales_;
  std::vector<int64_t> intermediate_zero_points_;
  std::vector<RecurrentPass> passes_;
};

std::unique_ptr<Operator> MakeRecurrent(InputLayout layout) {
  return std::make_unique<Recurrent>(std::move(layout));
}

}  // namespace

std::unique_ptr<Operator> MakeLstm() {
  return MakeRecurrent({20, 24, false, {LstmInputs(1, 18, 20, kNoInput)}});
}
std::unique_ptr<Operator> MakeUnidirectionalSequenceLstm() {
  return MakeRecurrent({20, 24, true, {LstmInputs(1, 18, 20, kNoInput)}});
}
std::unique_ptr<Operator> MakeBidirectionalSequenceLstm() {
  return MakeRecurrent(
      {39, 48, true, {LstmInputs(1, 35, kNoInput, 40), LstmInputs(18, 37, kNoInput, 44)}, 39});
}

std::unique_ptr<Operator> MakeRnn() {
  return MakeRecurrent({5, 5, false, {RnnInputs(1, kNoInput)}});
}
std::unique_ptr<Operator> MakeUnidirectionalSequenceRnn() {
  return MakeRecurrent({5, 5, true, {RnnInputs(1, kNoInput)}});
}
std::unique_ptr<Operator> MakeBidirectionalSequenceRnn() {
  return MakeRecurrent({9, 12, true, {RnnInputs(1, 10), RnnInputs(5, 11)}, 9});
}

}  // namespace kernsmith
