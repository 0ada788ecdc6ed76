#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "kernsmith/lowbit.h"
#include "src/base/errors.h"
#include "src/operators/lowbit/product.h"
#include "src/simd/soft_half.h"

namespace kernsmith {
namespace {

constexpr float kLargestHalf = 65504;

// The smallest scale that clips nothing. There is one more negative code than positive, so the
// scale's sign gives it to the side that reaches further. int8 leaves it out, as converters do.
float ScaleOf(std::span<const float> weights, size_t bits) {
  const auto [low, high] = std::ranges::minmax(weights);
  const float far = std::max(-low, high), near = std::min(-low, high);
  if (bits == 8) return far / INT8_MAX;
  const auto negative_codes = static_cast<float>(1 << (bits - 1));
  const float scale = std::max(far / negative_codes, near / (negative_codes - 1));
  return high > -low ? -scale : scale;
}

float RoundAwayFromZeroToHalf(float value) {
  const uint32_t nearest = simd::FloatToHalf<uint32_t>(value);
  const bool fell_short = std::abs(simd::HalfToFloat<float>(nearest)) < std::abs(value);
  return simd::HalfToFloat<float>(nearest + (fell_short ? 1 : 0));
}

// `codes` starts as zeros.
void WriteCodes(std::span<const float> weights, float scale, size_t bits, size_t first,
                uint8_t* codes) {
  if (scale == 0) return;
  const auto limit = static_cast<float>(1 << (bits - 1));
  uint64_t bit = uint64_t{first} * bits;
  for (const float weight : weights) {
    const auto code =
        static_cast<int32_t>(std::rint(std::clamp(weight / scale, -limit, limit - 1)));
    codes[bit / 8] |= (code & ((1 << bits) - 1)) << (bit % 8);
    bit += bits;
  }
}

}  // namespace

Status QuantizeWeights(const LowbitFormat& format, const float* weights, void* codes,
                       float* scales) {
  const DefaultFloatEnvironment environment;
  KERNSMITH_RETURN_IF_ERROR(CheckLowbitSizes(
      {.type = format.type, .columns = format.n, .depth = format.k, .block = format.block}));
  if (weights == nullptr || codes == nullptr || scales == nullptr) {
    return InvalidArgument("the weights, the codes or the scales are null");
  }
  const std::span all(weights, format.n * format.k);
  if (!std::ranges::all_of(all, [](float weight) { return std::isfinite(weight); })) {
    return InvalidArgument("a weight is not finite");
  }
  std::memset(codes, 0, ByteSize(format.type, all.size()));
  const size_t bits = ByteSize(format.type, 8), run = format.block != 0 ? format.block : format.k;
  for (size_t i = 0; i < all.size() / run; ++i) {
    const std::span part = all.subspan(i * run, run);
    const float scale = ScaleOf(part, bits);
    if (format.block != 0 && std::abs(scale) > kLargestHalf) {
      return InvalidArgument("a block needs the scale ", scale, ", which is too large for float16");
    }
    scales[i] = format.block != 0 ? RoundAwayFromZeroToHalf(scale) : scale;
    WriteCodes(part, scales[i], bits, i * run, static_cast<uint8_t*>(codes));
  }
  return {};
}

}  // namespace kernsmith
