#include "src/operators/pooling/plain_pool.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace kernsmith {
namespace {

constexpr size_t kChannelBlock = 128;

template <class T>
void ReduceWindow(const PlainPool& pool, const PoolArgs& args, const T* input, size_t channels,
                  std::make_unsigned_t<T>* output) {
  int64_t totals[kChannelBlock];
  std::fill_n(totals, channels, pool.average ? 0 : INT16_MIN);
  for (size_t row = 0; row < args.rows; ++row) {
    for (size_t column = 0; column < args.columns; ++column) {
      const T* cell = input + row * args.row_stride + column * args.column_stride;
      for (size_t c = 0; c < channels; ++c) {
        totals[c] = pool.average ? totals[c] + cell[c] : std::max<int64_t>(totals[c], cell[c]);
      }
    }
  }
  const auto count = static_cast<int64_t>(pool.average ? args.rows * args.columns : 1);
  for (size_t c = 0; c < channels; ++c) {
    const auto centered = static_cast<double>(totals[c] - count * pool.input_zero_point);
    const double code =
        std::round(centered / static_cast<double>(count) * pool.gain) + pool.output_zero_point;
    output[c] = static_cast<std::make_unsigned_t<T>>(
        static_cast<int32_t>(std::clamp<double>(code, pool.range.min, pool.range.max)));
  }
}

template <class T>
void ReducePixels(const PlainPool& pool, const PoolArgs& args) {
  for (size_t pixel = 0; pixel < args.pixels; ++pixel) {
    const T* input = static_cast<const T*>(args.input) + pixel * args.pixel_stride;
    auto* output = static_cast<std::make_unsigned_t<T>*>(args.output) + pixel * args.channels;
    for (size_t c = 0; c < args.channels; c += kChannelBlock) {
      ReduceWindow(pool, args, input + c, std::min(kChannelBlock, args.channels - c), output + c);
    }
  }
}

}  // namespace

void PlainPool::Run(const PoolArgs& args) const {
  if (input_type == DataType::kInt16) return ReducePixels<int16_t>(*this, args);
  if (input_type == DataType::kInt8) return ReducePixels<int8_t>(*this, args);
  ReducePixels<uint8_t>(*this, args);
}

}  // namespace kernsmith
