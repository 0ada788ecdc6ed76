#include "src/kernels/winograd/pack.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/kernels/requantize/pack.h"

namespace kernsmith {
namespace {

template <class T>
using MatrixRow = std::array<T, 3>;

// The row of G for the point p, whose distances from the other finite points multiply to `product`.
constexpr MatrixRow<float> RowAt(double p, double product) {
  return {static_cast<float>(1 / product), static_cast<float>(p / product),
          static_cast<float>(p * p / product)};
}

constexpr MatrixRow<float> kFloatG2[] = {{1, 0, 0}, RowAt(1, 2), RowAt(-1, 2), {0, 0, 1}};

constexpr double kNear = 0.75;
constexpr double kFar = 1.5;
constexpr double kGap = kFar * kFar - kNear * kNear;
constexpr MatrixRow<float> kFloatG4[] = {
    RowAt(0, (kNear * kFar) * (kNear * kFar)),  RowAt(kNear, -2 * kGap * (kNear * kNear)),
    RowAt(-kNear, -2 * kGap * (kNear * kNear)), RowAt(kFar, 2 * kGap * (kFar * kFar)),
    RowAt(-kFar, 2 * kGap * (kFar * kFar)),     {0, 0, 1},
};

// 2 G and 24 G. The last row of 24 G would leave int16, so the output transform supplies 4 of it.
constexpr MatrixRow<int16_t> kIntegerG2[] = {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};
constexpr MatrixRow<int16_t> kIntegerG4[] = {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4},
                                             {1, 2, 4}, {1, -2, 4},   {0, 0, 6}};

template <class T, class Source>
void Transform(std::span<const MatrixRow<T>> matrix, const Source* filter, T zero_point,
               size_t channels, T* target, size_t position_stride) {
  constexpr size_t kChunk = 128;  // Channels at a time, so that the loops are long and simple.
  for (size_t first = 0; first < channels; first += kChunk) {
    const size_t count = std::min(kChunk, channels - first);
    for (size_t i = 0; i < matrix.size(); ++i) {
      const auto [top, middle, bottom] = matrix[i];
      T half[3][kChunk];  // A row of G g.
      for (size_t x = 0; x < 3; ++x) {
        const Source* taps = filter + x * channels + first;
        for (size_t c = 0; c < count; ++c) {
          half[x][c] = static_cast<T>(top * (taps[c] - zero_point) +
                                      middle * (taps[3 * channels + c] - zero_point) +
                                      bottom * (taps[6 * channels + c] - zero_point));
        }
      }
      for (size_t j = 0; j < matrix.size(); ++j) {
        const auto [left, center, right] = matrix[j];
        T* row = target + (i * matrix.size() + j) * position_stride + first;
        for (size_t c = 0; c < count; ++c) {
          row[c] = static_cast<T>(left * half[0][c] + center * half[1][c] + right * half[2][c]);
        }
      }
    }
  }
}

}  // namespace

void TransformFilter(size_t tile, const float* filter, size_t channels, float* target,
                     size_t position_stride) {
  using Matrix = std::span<const MatrixRow<float>>;
  Transform(tile == 2 ? Matrix(kFloatG2) : Matrix(kFloatG4), filter, 0.0f, channels, target,
            position_stride);
}

void TransformFilter(size_t tile, const int8_t* filter, int32_t zero_point, size_t channels,
                     int16_t* target, size_t position_stride) {
  using Matrix = std::span<const MatrixRow<int16_t>>;
  Transform(tile == 2 ? Matrix(kIntegerG2) : Matrix(kIntegerG4), filter,
            static_cast<int16_t>(zero_point), channels, target, position_stride);
}

size_t PlaneBytesPerChannel(const WinogradOutputKernel& kernel) {
  if (kernel.epilogue == WinogradEpilogue::kClamp) return sizeof(float);
  if (kernel.epilogue == WinogradEpilogue::kDequantize) return 2 * sizeof(float);
  return sizeof(int32_t) + PackedScaleBytes(kernel.info.requantization);
}

Result<Buffer> PackPlanes(const WinogradOutputKernel& kernel, const WinogradChannels& channels) {
  constexpr size_t kWord = sizeof(float);
  const size_t step = kernel.channels;
  const size_t channel_bytes = PlaneBytesPerChannel(kernel);
  KERNSMITH_ASSIGN_OR_RETURN(
      Buffer planes,
      Buffer::AllocateZeroed(SaturatingProduct({RoundUp(channels.count, step), channel_bytes})));
  for (size_t first = 0; first < channels.count; first += step) {
    const size_t count = std::min(step, channels.count - first);
    std::byte* biases = planes.data() + first * channel_bytes;
    std::byte* scales = biases + step * kWord;
    std::memcpy(biases, static_cast<const std::byte*>(channels.bias) + first * kWord,
                count * kWord);
    if (kernel.epilogue == WinogradEpilogue::kDequantize) {
      std::memcpy(scales, channels.weight_scales + first, count * kWord);
    } else if (kernel.epilogue == WinogradEpilogue::kRequantize) {
      PackScales(kernel.info.requantization, channels.scales + first, count, step, scales);
    }
  }
  return planes;
}

}  // namespace kernsmith
