#include "src/operators/unary/softmax.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/configs/unary_config.h"
#include "src/kernels/requantize/fixed_point.h"

namespace kernsmith {
namespace {

// Qi.f below is a signed fixed-point number with i integer bits and f = 31 - i fractional ones.

// e^x in Q0.31, for x <= 0 in Q5.26.
int32_t FixedExp(int32_t x) {
  constexpr int32_t kQuarter = 1 << 24;
  constexpr int32_t kOneThird = 715827883;
  constexpr int32_t kExpOfMinusEighth = 1895147668;
  // e^(-1/4), e^(-1/2), ... e^-16.
  constexpr int32_t kFactors[] = {1672461947, 1302514674, 790015084, 290630308,
                                  39332535,   720401,     242};
  if (x == 0) return INT32_MAX;

  // A Taylor series about -1/8 covers [-1/4, 0), and each bit of the rest is one factor.
  const int32_t remainder = (x & (kQuarter - 1)) - kQuarter;
  const int32_t t = 32 * remainder + (1 << 28);
  const int32_t t2 = RoundedHighProduct(t, t);
  const int32_t t3 = RoundedHighProduct(t2, t);
  const int32_t t4 = RoundedHighProduct(t2, t2);
  const int32_t higher_terms =
      RoundedShiftRight(RoundedHighProduct(RoundedShiftRight(t4, 2) + t3, kOneThird) + t2, 1);
  int32_t result = kExpOfMinusEighth + RoundedHighProduct(kExpOfMinusEighth, t + higher_terms);
  int32_t quarters = (remainder - x) / kQuarter;
  for (const int32_t factor : kFactors) {
    if ((quarters & 1) != 0) result = RoundedHighProduct(result, factor);
    quarters >>= 1;
  }
  return result;
}

// 1 / (2 * half) in Q0.31, for `half` in [1/2, 1) in Q0.31: Newton's method from 48/17 - 32/17 x.
int32_t FixedReciprocal(int32_t half) {
  int32_t estimate = 1515870810 + RoundedHighProduct(half, -1010580540);  // Q2.29
  for (int step = 0; step < 3; ++step) {
    estimate += 4 * RoundedHighProduct(estimate, (1 << 29) - RoundedHighProduct(half, estimate));
  }
  return SaturatingShiftLeft(estimate, 1);
}

// Turns a row's exponentials into 256ths of their sum.
class Normalizer {
 public:
  // The sum has 19 fractional bits, and is at least 1.
  explicit Normalizer(uint64_t sum) {
    const int bits = static_cast<int>(std::bit_width(sum));
    reciprocal_ = FixedReciprocal(static_cast<int32_t>(sum << (64 - bits) >> 33));
    shift_ = bits + 3;
  }

  uint8_t operator()(int32_t exponential) const {
    const int32_t share = RoundedShiftRight(RoundedHighProduct(reciprocal_, exponential), shift_);
    return static_cast<uint8_t>(std::min<int32_t>(share, UINT8_MAX));
  }

 private:
  int32_t reciprocal_;
  int shift_;
};

class CodeSoftmax final : public PlannedLayer {
 public:
  CodeSoftmax(const Shape& shape, float beta, const TensorFormat& input, DataType output,
              const KernelChoice& choice)
      : PlannedLayer(shape),
        view_(ViewFromAxis(shape, shape.size() - 1)),
        input_flip_(FlipToUnsigned(input.type)),
        output_flip_(FlipToUnsigned(output)),
        lookup_(SelectUnaryKernel(UnaryOperation::kLookup, choice)) {
    const FixedPoint step =
        ToFixedPoint(std::min(double{beta} * double{input.scale} * 0x1p26, double{INT32_MAX}));
    // Beyond this, the argument could leave Q5.26; its exponential counts as 0.
    const int32_t reach = (31 << 26) >> std::max(step.exponent, 0);
    for (int32_t below = 0; below <= std::min<int32_t>(reach, UINT8_MAX); ++below) {
      exponentials_[below] = FixedExp(ApplyFixedPoint(-below, step));
      summands_[below] = static_cast<uint32_t>(RoundedShiftRight(exponentials_[below], 12));
    }
  }

  const KernelInfo* kernel() const override { return UsesTable() ? &lookup_.info : nullptr; }

  void RunShare(const void* input, void* output, Share share) const override {
    if (view_.size == 0) return;
    const ItemRange rows = share.Of(view_.outer);
    for (size_t row = rows.first; row < rows.end; ++row) {
      RunRow(static_cast<const uint8_t*>(input) + row * view_.size,
             static_cast<uint8_t*>(output) + row * view_.size);
    }
  }

 private:
  // A long row has fewer distinct codes than elements.
  bool UsesTable() const { return view_.size > kByteValues; }

  void RunRow(const uint8_t* input, uint8_t* output) const {
    const size_t size = view_.size;
    const uint8_t input_flip = input_flip_;
    const uint8_t output_flip = output_flip_;
    uint8_t largest = 0;
    for (size_t i = 0; i < size; ++i) largest = std::max<uint8_t>(largest, input[i] ^ input_flip);
    // Modulo 256 the flips cancel in a difference, so raw bytes can be subtracted.
    const auto top = static_cast<uint8_t>(largest ^ input_flip);
    const auto below_top = [top](uint8_t byte) { return static_cast<uint8_t>(top - byte); };

    uint64_t sum = 0;
    for (size_t i = 0; i < size; ++i) sum += summands_[below_top(input[i])];
    const Normalizer normalize(sum);

    if (!UsesTable()) {
      for (size_t i = 0; i < size; ++i) {
        output[i] = normalize(exponentials_[below_top(input[i])]) ^ output_flip;
      }
      return;
    }
    UnaryParams params{};
    for (size_t below = 0; below <= largest; ++below) {
      params.table[static_cast<uint8_t>(top - below)] =
          normalize(exponentials_[below]) ^ output_flip;
    }
    lookup_.run({input, output, size, &params});
  }

  AxisView view_;
  uint8_t input_flip_;
  uint8_t output_flip_;
  const UnaryKernel& lookup_;
  // By how far a code lies below its row's largest.
  int32_t exponentials_[kByteValues] = {};
  uint32_t summands_[kByteValues] = {};
};

class FloatSoftmax final : public PlannedLayer {
 public:
  FloatSoftmax(const Shape& shape, float beta, const KernelChoice& choice)
      : PlannedLayer(shape),
        view_(ViewFromAxis(shape, shape.size() - 1)),
        kernel_(SelectUnaryKernel(UnaryOperation::kSoftmax, choice)) {
    params_.scale = beta;
  }

  const KernelInfo* kernel() const override { return &kernel_.info; }

  void RunShare(const void* input, void* output, Share share) const override {
    if (view_.size == 0) return;
    const ItemRange rows = share.Of(view_.outer);
    for (size_t row = rows.first; row < rows.end; ++row) {
      kernel_.run({static_cast<const float*>(input) + row * view_.size,
                   static_cast<float*>(output) + row * view_.size, view_.size, &params_});
    }
  }

 private:
  AxisView view_;
  const UnaryKernel& kernel_;
  UnaryParams params_{};
};

}  // namespace

TensorFormat SoftmaxOutputFormat(DataType type) {
  if (!IsQuantized(type)) return {.type = type};
  return {type, 1.0f / 256, FullRange(type).min};
}

LayerResult PlanSoftmax(const Shape& shape, float beta, const TensorFormat& input,
                        const TensorFormat& output, const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckLayerFormats(input, output));
  if (shape.empty()) return InvalidArgument("the input is a scalar; softmax needs an axis");
  if (!std::isfinite(beta) || beta < 0) {
    return InvalidArgument("beta is ", beta, "; it must be finite and not negative");
  }
  if (!IsQuantized(input.type)) return MakeLayer<FloatSoftmax>(shape, beta, choice);

  // Old converters wrote the scale only roughly.
  const TensorFormat wanted = SoftmaxOutputFormat(output.type);
  if (output.zero_point != wanted.zero_point ||
      std::fabs(output.scale / wanted.scale - 1) > 1e-2f) {
    return Unsupported("the output must have scale 1/256 and the lowest code as its zero point");
  }
  return MakeLayer<CodeSoftmax>(shape, beta, input, output.type, choice);
}

}  // namespace kernsmith
