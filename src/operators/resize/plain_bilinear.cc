#include "src/operators/resize/plain_bilinear.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "src/base/quantization.h"

namespace kernsmith {
namespace {

// The four input codes round an output pixel, and how far it lies down and across between them.
template <class Number>
struct Square {
  Number top_left, bottom_left, top_right, bottom_right, down, across;

  // `one` is the fraction that stands for a whole pixel. With floats, the order matters.
  Number Interpolate(Number one) const {
    return top_left * (one - down) * (one - across) + bottom_left * down * (one - across) +
           top_right * (one - down) * across + bottom_right * down * across;
  }
};

// Reads codes as T once `input_flip` is XORed in, and writes finish(their interpolation).
template <class T, class Number, class Finish>
void RunTile(const ResizeArgs& args, int input_flip, int output_flip, Number one, Finish finish) {
  const size_t channels = args.channels;
  for (size_t y = 0; y < args.row_count; ++y) {
    const ResizeTap row = args.rows[y];
    const T *top = static_cast<const T*>(args.input) + row.low,
            *bottom = top + (row.high - row.low);
    T* __restrict output = static_cast<T*>(args.output) + y * args.output_stride;
    for (size_t x = 0; x < args.column_count; ++x, output += channels) {
      const ResizeTap column = args.columns[x];
      const auto down = static_cast<Number>(row.fraction * static_cast<float>(one));
      const auto across = static_cast<Number>(column.fraction * static_cast<float>(one));
      for (size_t c = 0; c < channels; ++c) {
        const auto at = [&](const T* start, size_t offset) {
          return static_cast<Number>(static_cast<T>(start[offset + c] ^ input_flip));
        };
        const Square<Number> square = {at(top, column.low),
                                       at(bottom, column.low),
                                       at(top, column.high),
                                       at(bottom, column.high),
                                       down,
                                       across};
        output[c] = static_cast<T>(finish(square.Interpolate(one)) ^ output_flip);
      }
    }
  }
}

template <class Integer>
int32_t RoundFixed(Integer value) {
  constexpr Integer kHalf = 1 << 19;
  return static_cast<int32_t>((value + kHalf - (value < 0 ? 1 : 0)) >> 20);
}

}  // namespace

void PlainBilinear::Run(const ResizeArgs& args) const {
  const bool shorts = input.type == DataType::kInt16;
  if (formula == Formula::kTfliteFloat) {
    return RunTile<uint8_t>(args, args.input_flip, args.output_flip, 1.0f, [](float value) {
      const float half_up = value + 0.5f;  // Never negative, so the conversion rounds down.
      return static_cast<int32_t>(half_up);
    });
  }
  if (formula == Formula::kTfliteFixed) {
    if (shorts)
      return RunTile<int16_t>(args, 0, 0, int64_t{1024}, [](int64_t v) { return RoundFixed(v); });
    return RunTile<int8_t>(args, args.input_flip ^ 0x80, args.output_flip ^ 0x80, int32_t{1024},
                           [](int32_t v) { return RoundFixed(v); });
  }
  const double gain = double{input.scale} / output.scale;
  const CodeRange range = FullRange(output.type);
  const auto rescale = [&](double value) {
    const double code = std::round((value - input.zero_point) * gain) + output.zero_point;
    return static_cast<int32_t>(std::clamp<double>(code, range.min, range.max));
  };
  if (shorts) return RunTile<int16_t>(args, 0, 0, 1.0, rescale);
  if (input.type == DataType::kInt8) return RunTile<int8_t>(args, 0, 0, 1.0, rescale);
  RunTile<uint8_t>(args, 0, 0, 1.0, rescale);
}

}  // namespace kernsmith
