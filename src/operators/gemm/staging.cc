#include "src/operators/gemm/staging.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// Fewer elements are not worth a packer's call.
constexpr size_t kLeastPackedRun = 64;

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
        Fill(staged + row * row_size, row_size);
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
    Fill(staged, before * channels);
    Convert(source, inside * channels, staged + before * channels);
    Fill(staged + (before + inside) * channels, (pixels - before - inside) * channels);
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
          Fill(staged, channels);
        }
      }
    }
  }

  void Fill(Staged* staged, size_t count) const {
    if (count != 0) std::fill_n(staged, count, zero_);  // Often 0, and filling is a call.
  }

  void Convert(const Source* __restrict source, size_t count, Staged* __restrict staged) const {
    if (sizeof(Staged) > sizeof(Source) && count >= kLeastPackedRun) {
      const OperandLayout from = {.type = DataType::kUint8, .stride = count};
      const OperandLayout to = {.type = DataType::kInt16, .stride = count};
      return staging_.widen->run({1, count, source, &from, staged, &to});
    }
    std::copy_n(source, count, staged);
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
  if (staging.widen != nullptr) {
    StageAs<uint8_t, int16_t>(staging, band, staged);
  } else if (staging.staged_type == DataType::kFloat32) {
    StageAs<float, float>(staging, band, staged);
  } else if (staging.staged_type == DataType::kInt16) {
    StageAs<int16_t, int16_t>(staging, band, staged);
  } else {
    StageAs<uint8_t, uint8_t>(staging, band, staged);  // Or int8, which is copied alike.
  }
}

}  // namespace kernsmith
