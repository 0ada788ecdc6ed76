#include "src/operators/gemm/weights.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/operators/gemm/blocking.h"
#include "src/operators/gemm/column_params.h"
#include "src/simd/soft_half.h"

namespace kernsmith {
namespace {

// How many more int8 values it takes to add up to `weight`.
int ExtraParts(int weight) {
  return weight > 0 ? (weight - 1) / INT8_MAX : (weight + 1) / INT8_MIN;
}

// The `part`th of the int8 values that add up to `weight`.
int8_t Part(int weight, int part) {
  const int rest =
      weight > 0 ? std::max(weight - part * INT8_MAX, 0) : std::min(weight - part * INT8_MIN, 0);
  return static_cast<int8_t>(std::clamp(rest, INT8_MIN, INT8_MAX));
}

// Calls `visit` with the index of each element that `is_odd` accepts, while it returns true. Such
// elements are rare, so whole chunks are first looked at in vectors.
template <class T, class IsOdd, class Visit>
void ForEachOdd(const T* elements, size_t count, IsOdd is_odd, Visit visit) {
  constexpr size_t kChunk = 256;
  for (size_t start = 0; start < count; start += kChunk) {
    const size_t end = std::min(count, start + kChunk);
    uint8_t any = 0;
    for (size_t i = start; i < end; ++i) any |= is_odd(elements[i]) ? 1 : 0;
    for (size_t i = start; i < end && any != 0; ++i) {
      if (is_odd(elements[i]) && !visit(i)) return;
    }
  }
}

auto LeavesInt8(const ConvolutionProblem& layer) {
  const auto low = static_cast<int8_t>(std::max(layer.weight_zero_point + INT8_MIN, INT8_MIN));
  const auto high = static_cast<int8_t>(std::min(layer.weight_zero_point + INT8_MAX, INT8_MAX));
  return [low, high](int8_t code) { return code < low || code > high; };
}

uint16_t ToHalf(float value) { return static_cast<uint16_t>(simd::FloatToHalf<uint32_t>(value)); }
uint16_t ToBfloat(float value) {
  return static_cast<uint16_t>(std::bit_cast<uint32_t>(value) >> 16);
}

// Turns the output channels of one panel into rows of the packed type, in the order of the steps.
class StepOrder {
 public:
  StepOrder(const GemmTile& tile, const ConvolutionProblem& layer) : tile_(tile), layer_(layer) {}

  size_t steps() const { return depth_.runs * steps_per_run_; }

  std::vector<uint32_t> FindRepeats(ItemRange channels) const {
    if (tile_.right != DataType::kInt8 || layer_.weight_zero_point == 0) return {};
    std::vector<int> extra_parts(steps());
    const int8_t* codes = Weights<int8_t>(channels.begin);
    ForEachOdd(codes, channels.size() * depth_.total(), LeavesInt8(layer_), [&](size_t i) {
      const size_t run = i / depth_.run_length % depth_.runs;
      int& parts = extra_parts[run * steps_per_run_ + i % depth_.run_length / tile_.depth];
      parts = std::max(parts, ExtraParts(codes[i] - layer_.weight_zero_point));
      return true;
    });
    std::vector<uint32_t> repeats;
    for (size_t step = 0; step < steps(); ++step) {
      repeats.insert(repeats.end(), extra_parts[step], static_cast<uint32_t>(step));
    }
    return repeats;
  }

  // `rows` has a row of `stride` elements for each channel, which were 0 before the first call.
  // Returns it, or the layer's own weights where they are the same.
  const void* Arrange(ItemRange channels, const std::vector<uint32_t>& repeats, size_t stride,
                      void* rows) const {
    const auto zero_point = static_cast<int16_t>(layer_.weight_zero_point);
    if (depth_.run_length % tile_.depth == 0 && zero_point == 0 &&
        (tile_.right == DataType::kFloat32 || tile_.right == DataType::kInt8)) {
      return Weights<std::byte>(channels.begin * ElementSize(tile_.right));
    }
    for (size_t i = 0; i < channels.size(); ++i) {
      const size_t channel = channels.begin + i;
      void* const row = static_cast<std::byte*>(rows) + i * stride * ElementSize(tile_.right);
      if (tile_.right == DataType::kFloat32) {
        Spread<float>(channel, row, [](float weight) { return weight; });
      } else if (tile_.right == DataType::kFloat16) {
        Spread<float>(channel, row, [](float weight) { return ToHalf(weight); });
      } else if (tile_.right == DataType::kBfloat16) {
        Spread<float>(channel, row, [](float weight) { return ToBfloat(weight); });
      } else if (tile_.right == DataType::kInt16) {
        Spread<int8_t>(channel, row, [zero_point](int8_t code) {
          return static_cast<int16_t>(code - zero_point);
        });
      } else {
        Spread<int8_t>(channel, row, [zero_point](int8_t code) {
          return static_cast<int8_t>(std::clamp(code - zero_point, INT8_MIN, INT8_MAX));
        });
        Repeat(channel, repeats, static_cast<int8_t*>(row) + steps() * tile_.depth);
      }
    }
    return rows;
  }

 private:
  template <class T>
  const T* Weights(size_t channel) const {
    return static_cast<const T*>(layer_.weights) + channel * depth_.total();
  }

  template <class Source, class Convert>
  void Spread(size_t channel, void* row, Convert convert) const {
    using Target = std::invoke_result_t<Convert, Source>;
    const Source* __restrict weights = Weights<Source>(channel);
    auto* __restrict spread = static_cast<Target*>(row);
    const size_t length = depth_.run_length;
    const size_t whole = length / tile_.depth * tile_.depth;
    const size_t overlap = whole - depth_.StepStart(tile_, whole / tile_.depth);
    for (size_t run = 0; run < depth_.runs; ++run) {
      for (size_t i = 0; i < whole; ++i) spread[i] = convert(weights[i]);
      for (size_t i = whole; i < length; ++i) spread[i + overlap] = convert(weights[i]);
      if constexpr (std::is_floating_point_v<Target>) {
        // A weight of 0 would turn an infinite input into NaN: each reading takes half instead.
        for (size_t i = whole - overlap; i < whole && whole < length; ++i) {
          spread[i + overlap] = spread[i] /= 2;
        }
      }
      weights += length;
      spread += steps_per_run_ * tile_.depth;
    }
  }

  // Writes what is left over of the weights that were clamped.
  void Repeat(size_t channel, const std::vector<uint32_t>& repeats, int8_t* target) const {
    int part = 0;
    for (size_t i = 0; i < repeats.size(); ++i) {
      part = i > 0 && repeats[i] == repeats[i - 1] ? part + 1 : 1;
      const size_t step = repeats[i] % steps_per_run_;
      const int8_t* run =
          Weights<int8_t>(channel) + repeats[i] / steps_per_run_ * depth_.run_length;
      for (size_t j = 0; j < tile_.depth; ++j) {
        const size_t at = depth_.StepStart(tile_, step) + j;
        const bool counts = at >= step * tile_.depth && at < depth_.run_length;
        *target++ = counts ? Part(run[at] - layer_.weight_zero_point, part) : int8_t{0};
      }
    }
  }

  const GemmTile& tile_;
  const ConvolutionProblem& layer_;
  GemmDepth depth_ = DepthOf(layer_);
  size_t steps_per_run_ = depth_.StepsPerRun(tile_);
};

size_t PanelCount(const GemmTile& tile, const ConvolutionProblem& layer) {
  return layer.groups * DivideRoundUp(layer.output_channels / layer.groups, tile.columns);
}

ItemRange PanelChannels(const GemmTile& tile, const ConvolutionProblem& layer, size_t panel) {
  const size_t columns = layer.output_channels / layer.groups;
  const size_t group_panels = DivideRoundUp(columns, tile.columns);
  const size_t group_start = panel / group_panels * columns;
  const size_t first = panel % group_panels * tile.columns;
  return {group_start + first, group_start + std::min(first + tile.columns, columns)};
}

}  // namespace

GemmDepth DepthOf(const ConvolutionProblem& layer) {
  if (layer.groups == 1 && layer.dilation_width == 1) {
    return {layer.window_height, layer.window_width * layer.input_channels};
  }
  return {layer.window_height * layer.window_width, layer.input_channels / layer.groups};
}

bool WeightsFit(const ConvolutionProblem& layer, DataType stored) {
  const size_t count = layer.output_channels * DepthOf(layer).total();
  // A step has about 64 weights, so with this many too large, one step in four is repeated.
  const size_t allowed = stored == DataType::kInt8 ? count / 256 : 0;
  size_t misfits = 0;
  const auto note = [&](size_t) { return ++misfits <= allowed; };
  const auto* floats = static_cast<const float*>(layer.weights);
  if (stored == DataType::kFloat16) {
    const auto is_finer = [](float weight) {
      return std::bit_cast<uint32_t>(simd::HalfToFloat<float>(uint32_t{ToHalf(weight)})) !=
             std::bit_cast<uint32_t>(weight);
    };
    ForEachOdd(floats, count, is_finer, note);
  } else if (stored == DataType::kBfloat16) {
    const auto is_finer = [](float weight) {
      return (std::bit_cast<uint32_t>(weight) & 0xFFFF) != 0;
    };
    ForEachOdd(floats, count, is_finer, note);
  } else if (layer.weight_zero_point != 0) {
    ForEachOdd(static_cast<const int8_t*>(layer.weights), count, LeavesInt8(layer), note);
  }
  return misfits <= allowed;
}

size_t PackedWeights::MostBytes(const AnyGemmKernel& kernel, const ConvolutionProblem& layer) {
  const GemmTile& tile = *kernel.tile;
  const bool repeats = tile.right == DataType::kInt8 && layer.weight_zero_point != 0;
  // A step has up to three parts, and the last block of the depth is stored as a whole one.
  const size_t parts = repeats ? 3 : 1;
  const size_t steps = SaturatingProduct({StepOrder(tile, layer).steps(), parts});
  const size_t panel_bytes =
      SaturatingProduct({SaturatingSum(steps, CanAccumulate(tile) ? steps / 2 : 0), tile.depth,
                         tile.columns, ElementSize(tile.right)});
  return SaturatingProduct(
      {PanelCount(tile, layer), SaturatingSum(panel_bytes, ColumnParamsBytes(kernel))});
}

Result<PackedWeights> PackedWeights::Pack(const AnyGemmKernel& kernel,
                                          const ConvolutionProblem& layer,
                                          const KernelChoice& choice) {
  const GemmTile& tile = *kernel.tile;
  const StepOrder order(tile, layer);
  const size_t panels = PanelCount(tile, layer);
  PackedWeights packed;
  packed.tile_ = &tile;
  packed.depth_ = DepthOf(layer);
  packed.epilogue_ = EpilogueOf(layer, choice.requantization);
  for (size_t panel = 0; panel < panels; ++panel) {
    packed.repeats_.push_back(order.FindRepeats(PanelChannels(tile, layer, panel)));
    packed.most_repeats_ = std::max(packed.most_repeats_, packed.repeats_.back().size());
  }
  const size_t depth = (order.steps() + packed.most_repeats_) * tile.depth;
  packed.problem_ = {
      .rows = 1,
      .columns = panels * tile.columns,
      .depth = {.run_length = depth},
      .left = {.layout = {.type = tile.left}},
      .right = {.layout = {.type = tile.right, .stride = depth}, .is_constant = true}};
  packed.panels_ = Operand(kernel, Side::kRight, packed.problem_, packed.problem_.columns,
                           ChooseBlocks(tile, packed.problem_, choice.cpu).depth, choice);

  const size_t params_bytes = ColumnParamsBytes(kernel);
  KERNSMITH_ASSIGN_OR_RETURN(packed.column_params_,
                             Buffer::Allocate(SaturatingProduct({panels, params_bytes})));
  const size_t row_count = std::min<size_t>(layer.output_channels, tile.columns);
  KERNSMITH_ASSIGN_OR_RETURN(
      Buffer rows,
      Buffer::AllocateZeroed(SaturatingProduct({row_count, depth, ElementSize(tile.right)})));
  for (size_t panel = 0; panel < panels; ++panel) {
    const ItemRange channels = PanelChannels(tile, layer, panel);
    const size_t column = panel * tile.columns;
    KERNSMITH_RETURN_IF_ERROR(packed.panels_.PackConstant(
        order.Arrange(channels, packed.repeats_[panel], depth, rows.data()),
        {column, column + channels.size()}));
    PackColumnParams(tile, layer, choice.requantization, channels,
                     packed.column_params_.data() + panel * params_bytes);
  }
  return packed;
}

GemmSteps PackedWeights::MakeSteps(std::span<const size_t> run_offsets) const {
  const size_t steps_per_run = depth_.StepsPerRun(*tile_);
  const size_t steps = run_offsets.size() * steps_per_run;
  const size_t block_steps = panels_.block_depth() / tile_->depth;
  std::vector<uint32_t> common;
  common.reserve(steps + DivideRoundUp(steps, block_steps));
  size_t taken = 0;
  size_t block_end = 0;
  for (const size_t run : run_offsets) {
    for (size_t step = 0; step < steps_per_run; ++step, ++taken) {
      if (taken == block_end) {
        block_end = std::min(taken + block_steps, steps);
        common.push_back(static_cast<uint32_t>(block_end - taken));
      }
      common.push_back(static_cast<uint32_t>(run + depth_.StepStart(*tile_, step)));
    }
  }
  if (most_repeats_ == 0) return {.table = std::move(common)};

  // Only integers repeat steps, and their depth is one block.
  const size_t stride = common.size() + most_repeats_;
  std::vector<uint32_t> table(stride * repeats_.size());
  for (size_t panel = 0; panel < repeats_.size(); ++panel) {
    uint32_t* offset = std::copy(common.begin(), common.end(), table.data() + panel * stride);
    for (const uint32_t step : repeats_[panel]) *offset++ = common[1 + step];
    table[panel * stride] += static_cast<uint32_t>(repeats_[panel].size());
  }
  return {.table = std::move(table), .stride = stride};
}

}  // namespace kernsmith
