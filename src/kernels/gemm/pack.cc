#include "src/kernels/gemm/pack.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/kernels/requantize/pack.h"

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

// Columns are packed this many at a time.
constexpr size_t kBundle = 4;
using Bundle = std::array<const std::byte*, kBundle>;

// Writes group i of each column side by side, at target + i * stride.
template <size_t kGroupBytes>
void Interleave(const Bundle& bundle, size_t groups, std::byte* target, size_t stride) {
  const Bundle columns = bundle;  // A copy that the stores cannot alias.
  size_t i = 0;
  if constexpr (kGroupBytes == sizeof(uint32_t)) {
    using Words [[gnu::vector_size(16)]] = uint32_t;
    for (; i + 4 <= groups; i += 4) {
      const auto load = [&](size_t column) {
        Words words;
        std::memcpy(&words, columns[column] + i * kGroupBytes, sizeof(words));
        return words;
      };
      const auto store = [&](size_t group, Words words) {
        std::memcpy(target + (i + group) * stride, &words, sizeof(words));
      };
      const Words low_01 = __builtin_shufflevector(load(0), load(1), 0, 4, 1, 5);
      const Words low_23 = __builtin_shufflevector(load(2), load(3), 0, 4, 1, 5);
      const Words high_01 = __builtin_shufflevector(load(0), load(1), 2, 6, 3, 7);
      const Words high_23 = __builtin_shufflevector(load(2), load(3), 2, 6, 3, 7);
      store(0, __builtin_shufflevector(low_01, low_23, 0, 1, 4, 5));
      store(1, __builtin_shufflevector(low_01, low_23, 2, 3, 6, 7));
      store(2, __builtin_shufflevector(high_01, high_23, 0, 1, 4, 5));
      store(3, __builtin_shufflevector(high_01, high_23, 2, 3, 6, 7));
    }
  }
  for (; i < groups; ++i) {
    for (size_t j = 0; j < kBundle; ++j) {
      std::memcpy(target + i * stride + j * kGroupBytes, columns[j] + i * kGroupBytes, kGroupBytes);
    }
  }
}

// The sum of the codes, modulo 2^32.
uint32_t Sum(const int8_t* codes, size_t count) {
  // Sums of this many fit in 16 bits, where vectors hold twice as many.
  constexpr size_t kChunk = 256;
  uint32_t sum = 0;
  for (size_t start = 0; start < count; start += kChunk) {
    int16_t chunk = 0;
    for (size_t i = start, end = std::min(count, start + kChunk); i < end; ++i) {
      chunk = static_cast<int16_t>(chunk + codes[i]);
    }
    sum += static_cast<uint32_t>(chunk);
  }
  return sum;
}

// Packs one panel at a time. `first` is the index of a panel's first column, and `count` says how
// many of its columns exist.
class PanelPacker {
 public:
  PanelPacker(const GemmTile& tile, const GemmWeights& weights)
      : tile_(tile), source_(weights), depth_(weights.depth) {}

  std::vector<uint32_t> FindRepeats(size_t first, size_t count) const {
    if (tile_.right != DataType::kInt8 || source_.weight_zero_point == 0) return {};
    constexpr size_t kChunk = 256;
    std::vector<int> extra_parts(steps_);
    const int8_t* codes = Codes(first);
    const size_t total = count * depth_.total();
    for (size_t start = 0; start < total; start += kChunk) {
      const size_t end = std::min(total, start + kChunk);
      if (FitInt8(codes + start, end - start)) continue;
      for (size_t i = start; i < end; ++i) {
        const int weight = codes[i] - source_.weight_zero_point;
        if (weight >= INT8_MIN && weight <= INT8_MAX) continue;
        const size_t run = i / depth_.run_length % depth_.runs;
        int& parts = extra_parts[run * steps_per_run_ + i % depth_.run_length / tile_.depth];
        parts = std::max(parts, ExtraParts(weight));
      }
    }
    std::vector<uint32_t> repeats;
    for (size_t step = 0; step < steps_; ++step) {
      repeats.insert(repeats.end(), extra_parts[step], static_cast<uint32_t>(step));
    }
    return repeats;
  }

  size_t PanelBytes(size_t repeats) const {
    size_t stage_bytes = source_.weight_scales != nullptr ? 2 * sizeof(float) : 0;
    if (source_.scales != nullptr) stage_bytes = PackedScaleBytes(source_.requantization);
    return SaturatingSum(SaturatingProduct({steps_ + repeats, StepBytes()}),
                         BiasBytes() + StageColumns() * stage_bytes);
  }

  void Pack(size_t first, size_t count, const std::vector<uint32_t>& repeats, std::byte* panel) {
    std::memset(panel, 0, count < tile_.columns ? PanelBytes(repeats.size()) : BiasBytes());
    std::byte* weights = panel + BiasBytes();
    auto* interleave = Interleave<4>;
    if (GroupBytes() == 2) interleave = Interleave<2>;
    if (GroupBytes() == 8) interleave = Interleave<8>;
    for (size_t i = 0; i < count; i += kBundle) {
      Bundle bundle;
      for (size_t j = 0; j < kBundle; ++j) {
        // A column that does not exist is never stored, so it may as well repeat another.
        if (i + j >= count) {
          bundle[j] = bundle[0];
          continue;
        }
        PackBias(first + i + j, panel + (i + j) * sizeof(int32_t));
        bundle[j] = InStepOrder(first + i + j, j);
      }
      interleave(bundle, steps_ * (tile_.depth / tile_.group), weights + i * GroupBytes(),
                 tile_.columns * GroupBytes());
    }
    PackRepeats(first, count, repeats, weights + steps_ * StepBytes());
    PackStage(first, count, weights + (steps_ + repeats.size()) * StepBytes());
  }

 private:
  size_t GroupBytes() const { return tile_.group * right_bytes_; }
  size_t StepBytes() const { return size_t{tile_.depth} * tile_.columns * right_bytes_; }
  size_t BiasBytes() const { return RoundUp(tile_.columns, tile_.lanes) * sizeof(int32_t); }
  size_t StageColumns() const { return std::lcm<size_t, size_t>(tile_.columns, tile_.lanes); }

  const int8_t* Codes(size_t column) const {
    return static_cast<const int8_t*>(source_.weights) + column * depth_.total();
  }

  // Whether all these codes, less the zero point, are int8 values.
  bool FitInt8(const int8_t* codes, size_t count) const {
    uint8_t low = UINT8_MAX;  // Unsigned, which every ISA compares in vectors.
    uint8_t high = 0;
    for (size_t i = 0; i < count; ++i) {
      const auto code = static_cast<uint8_t>(codes[i] ^ INT8_MIN);
      low = std::min(low, code);
      high = std::max(high, code);
    }
    return low - source_.weight_zero_point >= 0 && high - source_.weight_zero_point <= UINT8_MAX;
  }

  // A column's weights as the steps meet them. `slot` is its place in the bundle.
  const std::byte* InStepOrder(size_t column, size_t slot) {
    const bool whole_steps = depth_.run_length % tile_.depth == 0;
    const auto zero_point = static_cast<int16_t>(source_.weight_zero_point);
    const void* spread = nullptr;
    if (tile_.right == DataType::kFloat32) {
      const float* weights = static_cast<const float*>(source_.weights) + column * depth_.total();
      spread = whole_steps ? weights : Spread(weights, floats_[slot], std::identity());
    } else if (tile_.right == DataType::kInt16) {
      spread = Spread(Codes(column), words_[slot], [zero_point](int8_t code) {
        return static_cast<int16_t>(code - zero_point);
      });
    } else if (whole_steps && zero_point == 0) {
      spread = Codes(column);
    } else {
      spread = Spread(Codes(column), bytes_[slot], [zero_point](int8_t code) {
        return static_cast<int8_t>(std::clamp(code - zero_point, INT8_MIN, INT8_MAX));
      });
    }
    return static_cast<const std::byte*>(spread);
  }

  template <typename Source, typename T, class Convert>
  const T* Spread(const Source* __restrict weights, std::vector<T>& row, Convert convert) const {
    row.resize(steps_ * tile_.depth);
    const size_t length = depth_.run_length;
    const size_t whole = length / tile_.depth * tile_.depth;
    const size_t overlap = whole - depth_.StepStart(tile_, whole / tile_.depth);
    T* __restrict spread = row.data();
    for (size_t run = 0; run < depth_.runs; ++run) {
      for (size_t i = 0; i < whole; ++i) spread[i] = convert(weights[i]);
      for (size_t i = whole; i < length; ++i) spread[i + overlap] = convert(weights[i]);
      if constexpr (std::is_floating_point_v<T>) {
        // A weight of 0 would turn an infinite input into NaN: each reading takes half instead.
        for (size_t i = whole - overlap; i < whole; ++i) spread[i + overlap] = spread[i] /= 2;
      }
      weights += length;
      spread += steps_per_run_ * tile_.depth;
    }
    return row.data();
  }

  // Writes what is left over of the int8 weights that Spread clamped.
  void PackRepeats(size_t first, size_t count, const std::vector<uint32_t>& repeats,
                   std::byte* target) const {
    int part = 0;
    for (size_t i = 0; i < repeats.size(); ++i, target += StepBytes()) {
      part = i > 0 && repeats[i] == repeats[i - 1] ? part + 1 : 1;
      const size_t step = repeats[i] % steps_per_run_;
      const size_t run_start = repeats[i] / steps_per_run_ * depth_.run_length;
      std::memset(target, 0, StepBytes());
      for (size_t j = 0; j < tile_.depth; ++j) {
        const size_t at = depth_.StepStart(tile_, step) + j;
        if (at < step * tile_.depth || at >= depth_.run_length) continue;
        std::byte* group = target + j / tile_.group * tile_.group * tile_.columns + j % tile_.group;
        for (size_t column = 0; column < count; ++column) {
          const int weight = Codes(first + column)[run_start + at] - source_.weight_zero_point;
          group[column * tile_.group] = static_cast<std::byte>(Part(weight, part));
        }
      }
    }
  }

  // Integer sums start from bias - input zero point * sum of the weights, modulo 2^32.
  void PackBias(size_t column, std::byte* target) const {
    uint32_t bias = 0;
    if (source_.weight_scales == nullptr) {
      std::memcpy(&bias, static_cast<const std::byte*>(source_.bias) + column * sizeof(bias),
                  sizeof(bias));
    }
    if (source_.input_zero_point != 0) {
      const uint32_t sum =
          Sum(Codes(column), depth_.total()) -
          static_cast<uint32_t>(depth_.total()) * static_cast<uint32_t>(source_.weight_zero_point);
      bias -= sum * static_cast<uint32_t>(source_.input_zero_point);
    }
    std::memcpy(target, &bias, sizeof(bias));
  }

  // The stage takes the tile a vector at a time, so where rows do not fill whole vectors the
  // columns go round until they do.
  void PackStage(size_t first, size_t count, std::byte* target) {
    const auto column = [&](size_t i) { return first + std::min(i % tile_.columns, count - 1); };
    for (size_t start = 0; start < StageColumns(); start += tile_.lanes) {
      if (source_.scales != nullptr) {
        scales_.resize(tile_.lanes);
        for (size_t i = 0; i < tile_.lanes; ++i) scales_[i] = source_.scales[column(start + i)];
        target =
            PackScales(source_.requantization, scales_.data(), tile_.lanes, tile_.lanes, target);
      } else if (source_.weight_scales != nullptr) {
        for (const float* plane :
             {source_.weight_scales, static_cast<const float*>(source_.bias)}) {
          for (size_t i = 0; i < tile_.lanes; ++i, target += sizeof(float)) {
            std::memcpy(target, plane + column(start + i), sizeof(float));
          }
        }
      }
    }
  }

  const GemmTile& tile_;
  const GemmWeights& source_;
  GemmDepth depth_;
  size_t steps_per_run_ = depth_.StepsPerRun(tile_);
  size_t steps_ = depth_.runs * steps_per_run_;
  size_t right_bytes_ = ElementSize(tile_.right);
  std::array<std::vector<int8_t>, kBundle> bytes_;
  std::array<std::vector<int16_t>, kBundle> words_;
  std::array<std::vector<float>, kBundle> floats_;
  std::vector<ChannelScale> scales_;
};

}  // namespace

Result<GemmPanels> GemmPanels::Pack(const GemmTile& tile, const GemmWeights& weights) {
  const auto for_each_panel = [&](auto visit) {
    for (size_t group = 0; group < weights.groups; ++group) {
      for (size_t column = 0; column < weights.columns; column += tile.columns) {
        visit(group * weights.columns + column,
              std::min<size_t>(weights.columns - column, tile.columns));
      }
    }
  };
  GemmPanels panels;
  panels.tile_ = tile;
  panels.depth_ = weights.depth;
  PanelPacker packer(tile, weights);
  size_t bytes = 0;
  for_each_panel([&](size_t first, size_t count) {
    panels.starts_.push_back(bytes);
    panels.repeats_.push_back(packer.FindRepeats(first, count));
    bytes = SaturatingSum(bytes, packer.PanelBytes(panels.repeats_.back().size()));
  });
  KERNSMITH_ASSIGN_OR_RETURN(panels.data_, Buffer::Allocate(bytes));
  size_t index = 0;
  for_each_panel([&](size_t first, size_t count) {
    packer.Pack(first, count, panels.repeats_[index], panels.data_.data() + panels.starts_[index]);
    ++index;
  });
  return panels;
}

GemmSteps GemmPanels::MakeSteps(const std::vector<size_t>& run_offsets) const {
  std::vector<uint32_t> common(1 + run_offsets.size() * depth_.StepsPerRun(tile_));
  common[0] = static_cast<uint32_t>(common.size() - 1);
  uint32_t* offset = common.data();
  for (const size_t run : run_offsets) {
    for (size_t step = 0, end = depth_.StepsPerRun(tile_); step < end; ++step) {
      *++offset = static_cast<uint32_t>(run + depth_.StepStart(tile_, step));
    }
  }
  size_t most_repeats = 0;
  for (const auto& repeats : repeats_) most_repeats = std::max(most_repeats, repeats.size());
  if (most_repeats == 0) return {.table = std::move(common), .stride = 0};

  const size_t stride = common.size() + most_repeats;
  std::vector<uint32_t> table(stride * repeats_.size());
  for (size_t panel = 0; panel < repeats_.size(); ++panel) {
    offset = std::copy(common.begin(), common.end(), table.data() + panel * stride);
    for (const uint32_t step : repeats_[panel]) *offset++ = common[1 + step];
    table[panel * stride] += static_cast<uint32_t>(repeats_[panel].size());
  }
  return {.table = std::move(table), .stride = stride};
}

}  // namespace kernsmith
