#include "src/operators/gemm/staging.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// The input position of a staged one. Padding, on either side, gives axis.input or more.
size_t SourceOf(const StagedAxis& axis, size_t first_output, size_t staged) {
  const size_t start = first_output * axis.stride - axis.pad;
  if (!axis.gathered) return start + staged;
  return start + staged / axis.window * axis.stride + staged % axis.window * axis.dilation;
}

template <typename Source, typename Staged>
class Stager {
 public:
  Stager(const Staging& staging, const StagedBand& band)
      : staging_(staging), band_(band), zero_(static_cast<Staged>(staging.zero_point)) {}

  void Run(Staged* staged) const {
    const StagedAxis& height = staging_.height;
    const StagedAxis& width = staging_.width;
    const size_t rows = height.Extent(band_.rows);
    const size_t pixels = width.Extent(width.output);
    const size_t row_size = pixels * staging_.channels;
    const bool rows_adjoin =
        !height.gathered && !width.gathered && width.pad == 0 && pixels == width.input;
    for (size_t row = 0; row < rows; ++row) {
      const size_t y = SourceOf(height, band_.row_begin, row);
      if (y >= height.input) {
        std::fill_n(staged + row * row_size, row_size, zero_);
        continue;
      }
      const Source* source = static_cast<const Source*>(band_.input) +
                             (y - band_.first_input_row) * width.input * staging_.channels;
      if (rows_adjoin) {
        const size_t adjoining = std::min(rows - row, height.input - y);
        Convert(source, adjoining * row_size, staged + row * row_size);
        row += adjoining - 1;
      } else if (width.gathered) {
        GatherRow(source, staged + row * row_size);
      } else {
        PadRow(source, pixels, staged + row * row_size);
      }
    }
  }

 private:
  void PadRow(const Source* source, size_t pixels, Staged* staged) const {
    const size_t channels = staging_.channels;
    const size_t before = std::min(staging_.width.pad, pixels);
    const size_t inside = std::min(staging_.width.input, pixels - before);
    std::fill_n(staged, before * channels, zero_);
    Convert(source, inside * channels, staged + before * channels);
    std::fill_n(staged + (before + inside) * channels, (pixels - before - inside) * channels,
                zero_);
  }

  void GatherRow(const Source* source, Staged* staged) const {
    const StagedAxis& width = staging_.width;
    const size_t channels = staging_.channels;
    for (size_t output = 0; output < width.output; ++output) {
      for (size_t tap = 0; tap < width.window; ++tap, staged += channels) {
        const size_t x = output * width.stride + tap * width.dilation - width.pad;
        if (x < width.input) {
          Convert(source + x * channels, channels, staged);
        } else {
          std::fill_n(staged, channels, zero_);
        }
      }
    }
  }

  void Convert(const Source* __restrict source, size_t count, Staged* __restrict staged) const {
    if constexpr (std::is_same_v<Source, Staged>) {
      std::memcpy(staged, source, count * sizeof(Staged));
    } else if constexpr (std::is_same_v<Source, float>) {
      const float factor = band_.quantize_factor;
      const int32_t zero_point = staging_.zero_point;
      for (size_t i = 0; i < count; ++i) {
        // In this order the clamp also replaces NaN. Adding just under a half and truncating
        // rounds ties away from zero.
        const float value = std::min(127.0F, std::max(-127.0F, source[i] * factor));
        const auto code = static_cast<int32_t>(value + std::copysign(0x1.fffffep-2F, value));
        staged[i] = static_cast<Staged>(code + zero_point);
      }
    } else {
      std::copy_n(source, count, staged);
    }
  }

  const Staging& staging_;
  const StagedBand& band_;
  Staged zero_;
};

template <typename Source, typename Staged>
void StageAs(const Staging& staging, const StagedBand& band, void* staged) {
  Stager<Source, Staged>(staging, band).Run(static_cast<Staged*>(staged));
}

}  // namespace

size_t StagedAxis::Extent(size_t outputs) const {
  return SaturatingSum(SaturatingProduct({outputs - 1, staged_stride()}),
                       SaturatingSum(SaturatingProduct({window - 1, staged_dilation()}), 1));
}

void StagedAxis::ChooseLayout(size_t outputs) {
  gathered = false;
  gathered = SaturatingProduct({outputs, window}) < Extent(outputs);
}

void Stage(const Staging& staging, const StagedBand& band, void* staged) {
  // int8 and uint8 are copied alike, and only uint8 is ever widened.
  const bool from_float = staging.source_type == DataType::kFloat32;
  if (staging.staged_type == DataType::kFloat32) {
    StageAs<float, float>(staging, band, staged);
  } else if (staging.staged_type == DataType::kInt16) {
    (from_float ? StageAs<float, int16_t> : StageAs<uint8_t, int16_t>)(staging, band, staged);
  } else {
    (from_float ? StageAs<float, uint8_t> : StageAs<uint8_t, uint8_t>)(staging, band, staged);
  }
}

float LargestMagnitude(const float* values, size_t count) {
  // Magnitudes are ordered as their bits are, and compilers vectorize a maximum of integers.
  int32_t largest = 0;
  for (size_t i = 0; i < count; ++i) {
    largest = std::max(largest, std::bit_cast<int32_t>(values[i]) & INT32_MAX);
  }
  return std::bit_cast<float>(largest);
}

}  // namespace kernsmith
