#include "src/kernels/gemm/pack.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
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

template <size_t kBytes>
void Scatter(const void* source, size_t count, void* target, size_t stride) {
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(static_cast<std::byte*>(target) + i * stride,
                static_cast<const std::byte*>(source) + i * kBytes, kBytes);
  }
}

// Packs one panel at a time. `first` is the index of a panel's first column, and `count` says how
// many of its columns exist.
class PanelPacker {
 public:
  PanelPacker(const GemmTile& tile, const GemmWeights& weights)
      : tile_(tile),
        source_(weights),
        depth_(weights.depth),
        steps_(depth_.runs * depth_.StepsPerRun(tile)) {}

  std::vector<uint32_t> FindRepeats(size_t first, size_t count) {
    if (tile_.right != DataType::kInt8 || source_.weight_zero_point == 0) return {};
    std::vector<int> extra_parts(steps_);
    for (size_t column = first; column < first + count; ++column) {
      if (FitsInt8(column)) continue;
      const int16_t* row = SpreadCodes(column, wide_row_);
      for (size_t i = 0; i < steps_ * tile_.depth; ++i) {
        if (row[i] >= INT8_MIN && row[i] <= INT8_MAX) continue;
        int& parts = extra_parts[i / tile_.depth];
        parts = std::max(parts, ExtraParts(row[i]));
      }
    }
    std::vector<uint32_t> repeats;
    for (size_t step = 0; step < steps_; ++step) {
      for (int part = 0; part < extra_parts[step]; ++part)
        repeats.push_back(static_cast<uint32_t>(step));
    }
    return repeats;
  }

  size_t PanelBytes(size_t repeats) const {
    size_t stage_bytes = source_.weight_scales != nullptr ? 2 * sizeof(float) : 0;
    if (source_.scales != nullptr) stage_bytes = PackedScaleBytes(source_.requantization);
    const size_t weight_bytes =
        SaturatingProduct({steps_ + repeats, tile_.depth, ElementSize(tile_.right)});
    return SaturatingProduct(
        {SaturatingSum(weight_bytes, sizeof(int32_t) + stage_bytes), tile_.columns});
  }

  void Pack(size_t first, size_t count, const std::vector<uint32_t>& repeats, std::byte* panel) {
    if (count < tile_.columns || !repeats.empty())
      std::memset(panel, 0, PanelBytes(repeats.size()));
    std::byte* weights = panel + tile_.columns * sizeof(int32_t);
    for (size_t i = 0; i < count; ++i) {
      PackBias(first + i, panel + i * sizeof(int32_t));
      PackColumn(first + i, repeats, weights + i * GroupBytes());
    }
    PackStage(first, count, weights + (steps_ + repeats.size()) * StepBytes());
  }

 private:
  size_t GroupBytes() const { return tile_.group * right_bytes_; }
  size_t StepBytes() const { return size_t{tile_.depth} * tile_.columns * right_bytes_; }

  const int8_t* Codes(size_t column) const {
    return static_cast<const int8_t*>(source_.weights) + column * depth_.total();
  }

  bool FitsInt8(size_t column) const {
    if (source_.weight_zero_point == 0) return true;
    const int8_t* codes = Codes(column);
    int16_t low = 0;
    int16_t high = 0;
    for (size_t i = 0, end = depth_.total(); i < end; ++i) {
      const auto weight = static_cast<int16_t>(codes[i] - source_.weight_zero_point);
      low = std::min(low, weight);
      high = std::max(high, weight);
    }
    return low >= INT8_MIN && high <= INT8_MAX;
  }

  // A column's weights less their zero point, in the order in which the steps meet them.
  template <typename T>
  const T* SpreadCodes(size_t column, std::vector<T>& row) const {
    row.resize(steps_ * tile_.depth);
    const size_t length = depth_.run_length;
    const size_t whole = length / tile_.depth * tile_.depth;
    const size_t overlap = whole - depth_.StepStart(tile_, whole / tile_.depth);
    const int32_t zero_point = source_.weight_zero_point;
    const int8_t* codes = Codes(column);
    T* spread = row.data();
    for (size_t run = 0; run < depth_.runs;
         ++run, codes += length, spread += RoundUp(length, tile_.depth)) {
      for (size_t i = 0; i < whole; ++i) spread[i] = static_cast<T>(codes[i] - zero_point);
      for (size_t i = whole; i < length; ++i)
        spread[i + overlap] = static_cast<T>(codes[i] - zero_point);
    }
    return row.data();
  }

  void PlaceSteps(const void* row, size_t steps, std::byte* target) const {
    auto* scatter = Scatter<4>;
    if (GroupBytes() == 2) scatter = Scatter<2>;
    if (GroupBytes() == 8) scatter = Scatter<8>;
    scatter(row, steps * (tile_.depth / tile_.group), target, tile_.columns * GroupBytes());
  }

  void PackColumn(size_t column, const std::vector<uint32_t>& repeats, std::byte* target) {
    if (tile_.right == DataType::kFloat32) {
      PlaceSteps(static_cast<const float*>(source_.weights) + column * depth_.total(), steps_,
                 target);
    } else if (tile_.right == DataType::kInt16) {
      PlaceSteps(SpreadCodes(column, wide_row_), steps_, target);
    } else if (repeats.empty() || FitsInt8(column)) {
      PlaceSteps(SpreadCodes(column, row_), steps_, target);
    } else {
      PackInParts(column, repeats, target);
    }
  }

  void PackInParts(size_t column, const std::vector<uint32_t>& repeats, std::byte* target) {
    const int16_t* wide = SpreadCodes(column, wide_row_);
    std::vector<int8_t> parts((steps_ + repeats.size()) * tile_.depth);
    int8_t* next = std::transform(wide, wide + wide_row_.size(), parts.data(),
                                  [](int16_t weight) { return Part(weight, 0); });
    int part = 0;
    for (size_t i = 0; i < repeats.size(); ++i) {
      part = i > 0 && repeats[i] == repeats[i - 1] ? part + 1 : 1;
      for (size_t j = 0; j < tile_.depth; ++j)
        *next++ = Part(wide[size_t{repeats[i]} * tile_.depth + j], part);
    }
    PlaceSteps(parts.data(), steps_ + repeats.size(), target);
  }

  // Integer sums start from bias - input zero point * sum of the weights, modulo 2^32.
  void PackBias(size_t column, std::byte* target) const {
    uint32_t bias = 0;
    if (source_.weight_scales == nullptr) {
      std::memcpy(&bias, static_cast<const std::byte*>(source_.bias) + column * sizeof(bias),
                  sizeof(bias));
    }
    if (source_.input_zero_point != 0) {
      const int8_t* codes = Codes(column);
      uint32_t sum = 0;  // Of unsigned codes, which every ISA adds faster.
      for (size_t i = 0, end = depth_.total(); i < end; ++i)
        sum += static_cast<uint8_t>(codes[i] ^ INT8_MIN);
      sum -= static_cast<uint32_t>(depth_.total()) *
             static_cast<uint32_t>(source_.weight_zero_point - INT8_MIN);
      bias -= sum * static_cast<uint32_t>(source_.input_zero_point);
    }
    std::memcpy(target, &bias, sizeof(bias));
  }

  void PackStage(size_t first, size_t count, std::byte* target) const {
    for (size_t i = 0; i < tile_.columns; i += tile_.lanes) {
      const size_t column = first + std::min(i, count);
      const size_t present = std::min<size_t>(first + count - column, tile_.lanes);
      if (source_.scales != nullptr) {
        target = PackScales(source_.requantization, source_.scales + column, present, tile_.lanes,
                            target);
      } else if (source_.weight_scales != nullptr) {
        for (const float* plane :
             {source_.weight_scales, static_cast<const float*>(source_.bias)}) {
          std::memcpy(target, plane + column, present * sizeof(float));
          target += tile_.lanes * sizeof(float);
        }
      }
    }
  }

  const GemmTile& tile_;
  const GemmWeights& source_;
  GemmDepth depth_;
  size_t steps_;
  size_t right_bytes_ = ElementSize(tile_.right);
  std::vector<int8_t> row_;
  std::vector<int16_t> wide_row_;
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
