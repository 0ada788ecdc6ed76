#include "src/operators/reduce/integer_reduction.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "src/configs/select.h"
#include "src/generated/reduce.h"
#include "src/kernels/requantize/fixed_point.h"
#include "src/operators/reduce/codes.h"
#include "src/operators/reduce/reduction_walk.h"

namespace kernsmith {
namespace {

// Stores value(i) for each of `count` elements, wrapping.
template <class Value>
void StoreIntegers(DataType type, size_t count, void* output, Value value) {
  WithIntegerType(type, [&]<class T>(T) {
    for (size_t i = 0; i < count; ++i) static_cast<T*>(output)[i] = static_cast<T>(value(i));
  });
}

// What every reduction of integers knows.
class IntegerReduction : public ReductionStep {
 public:
  IntegerReduction(Reduction reduction, const Shape& shape, std::span<const size_t> axes,
                   const TensorFormat& input, const TensorFormat& output,
                   const KernelChoice& choice)
      : ReductionStep(shape, axes, input.type, output.type),
        reduction_(reduction),
        input_(input),
        output_(output),
        copies_tflite_(choice.requantization == Requantization::kTflite) {
    if (ElementSize(input.type) == 1 && reduction != Reduction::kProduct) {
      const bool sums = reduction == Reduction::kSum || reduction == Reduction::kMean;
      kernel_ = &SelectOperation<ReduceKernel>(
          sums ? ReduceOperation::kSumBytes : ReduceOperation::kMaxBytes, choice);
    }
  }

  const KernelInfo* kernel() const override {
    return kernel_ == nullptr ? nullptr : &kernel_->info;
  }

 protected:
  // For the types that have no kernel.
  template <class Total, class Fold>
  void FoldPiece(const std::byte* input, size_t outputs, Total* totals, Fold fold) const {
    WithIntegerType(input_.type, [&]<class T>(T) {
      ForEachMatrix(input, outputs,
                    [&](const ReduceArgs& matrix) { FoldMatrix<T>(matrix, totals, fold); });
    });
  }

  double ScaleRatio() const { return double{input_.scale} / double{output_.scale}; }

  Reduction reduction_;
  TensorFormat input_;
  TensorFormat output_;
  bool copies_tflite_;
  const ReduceKernel* kernel_ = nullptr;  // For bytes.
};

class IntegerSum final : public IntegerReduction {
 public:
  using IntegerReduction::IntegerReduction;

 private:
  void ReducePiece(const std::byte* input, size_t outputs, void* output) const override {
    uint64_t sums[kLongestPiece];
    const int32_t zero_point = kernel_ != nullptr ? Recode(input_, DataType::kUint8).zero_point
                               : HasCodes(input_) ? input_.zero_point
                                                  : 0;
    std::fill_n(sums, outputs, -static_cast<uint64_t>(zero_point) * count());
    if (kernel_ == nullptr) {
      FoldPiece(input, outputs, sums,
                [](uint64_t sum, int64_t element) { return sum + static_cast<uint64_t>(element); });
    } else {
      ForEachMatrix(input, outputs, [&](ReduceArgs matrix) {
        uint32_t parts[kLongestPiece];
        matrix.output = parts;
        matrix.flip = FlipToUnsigned(input_.type);
        kernel_->run(matrix);
        for (size_t i = 0; i < outputs; ++i) sums[i] += parts[i];
      });
    }

    if (!HasCodes(input_)) {
      return StoreIntegers(output_.type, outputs, output, [&](size_t i) {
        return static_cast<int64_t>(sums[i]) / static_cast<int64_t>(divisor_);
      });
    }
    const CodeRange range = FullRange(output_.type);
    const TensorFormat format = output_;
    const FixedPoint multiplier = multiplier_;
    // Where TensorFlow Lite's formula does not overflow, it is within one code.
    const uint64_t safe = copies_tflite_ ? UINT64_MAX : UINT32_MAX;
    StoreIntegers(format.type, outputs, output, [&](size_t i) -> int64_t {
      if (sums[i] + 0x80000000 > safe) {
        const auto sum = static_cast<double>(static_cast<int64_t>(sums[i]));
        return CodeAt(sum * ScaleRatio() / static_cast<double>(divisor_), format);
      }
      const int64_t steps = ApplyFixedPoint(static_cast<int32_t>(sums[i]), multiplier);
      return std::clamp<int64_t>(steps + format.zero_point, range.min, range.max);
    });
  }

  // TensorFlow Lite folds the division into the multiplier, and does not renormalize it.
  FixedPoint Multiplier() const {
    if (!HasCodes(input_)) return {};
    const FixedPoint ratio = ToFixedPoint(ScaleRatio());
    const int shift =
        std::min({static_cast<int>(std::bit_width(divisor_)) - 1, 32, 31 + ratio.exponent});
    return {static_cast<int32_t>((static_cast<uint64_t>(ratio.multiplier) << shift) / divisor_),
            ratio.exponent - shift};
  }

  size_t divisor_ = reduction_ == Reduction::kMean ? std::max<size_t>(count(), 1) : 1;
  FixedPoint multiplier_ = Multiplier();
};

class IntegerExtreme final : public IntegerReduction {
 public:
  using IntegerReduction::IntegerReduction;

 private:
  void ReducePiece(const std::byte* input, size_t outputs, void* output) const override {
    const bool is_min = reduction_ == Reduction::kMin;
    const auto better = [is_min](int64_t a, int64_t b) { return is_min == (a < b) ? a : b; };
    int64_t extremes[kLongestPiece];
    std::fill_n(extremes, outputs, Identity());
    if (kernel_ == nullptr) {
      FoldPiece(input, outputs, extremes, better);
    } else {
      const auto reduce = [&](ReduceArgs matrix) {
        matrix.output = output;
        matrix.flip = FlipToUnsigned(input_.type) ^ (is_min ? 0xFF : 0);
        kernel_->run(matrix);
      };
      if (is_one_matrix() && input_ == output_) return reduce(Matrix(input, outputs, count()));
      ForEachMatrix(input, outputs, [&](const ReduceArgs& matrix) {
        reduce(matrix);
        for (size_t i = 0; i < outputs; ++i) {
          const uint8_t byte = static_cast<const uint8_t*>(output)[i];
          const int code = (byte ^ FlipToUnsigned(input_.type)) - FlipToUnsigned(input_.type);
          extremes[i] = better(extremes[i], code);
        }
      });
    }
    StoreIntegers(output_.type, outputs, output, [&](size_t i) -> int64_t {
      if (input_ == output_ || !HasCodes(input_)) return extremes[i];
      return CodeAt(static_cast<double>(extremes[i] - input_.zero_point) * ScaleRatio(), output_);
    });
  }

  int64_t Identity() const {
    const bool is_min = reduction_ == Reduction::kMin;
    if (input_.type == DataType::kBool) return is_min ? 1 : 0;
    return WithIntegerType(input_.type, [&]<class T>(T) -> int64_t {
      return is_min ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
    });
  }
};

class IntegerProduct final : public IntegerReduction {
 public:
  using IntegerReduction::IntegerReduction;

 private:
  void ReducePiece(const std::byte* input, size_t outputs, void* output) const override {
    if (HasCodes(input_) && !(copies_tflite_ && count() > 0)) {
      return MultiplyRealNumbers(input, outputs, output);
    }
    if (HasCodes(input_)) return MultiplyAsTflite(input, outputs, output);
    uint64_t products[kLongestPiece];
    std::fill_n(products, outputs, 1);
    FoldPiece(input, outputs, products, [](uint64_t product, int64_t element) {
      return product * static_cast<uint64_t>(element);
    });
    StoreIntegers(output_.type, outputs, output, [&](size_t i) { return products[i]; });
  }

  // The exponent is kept apart, since the first factors alone could leave the range of a double.
  void MultiplyRealNumbers(const std::byte* input, size_t outputs, void* output) const {
    struct Product {
      double fraction = 1;
      int64_t exponent = 0;
    } products[kLongestPiece];
    FoldPiece(input, outputs, products, [&](Product product, int64_t code) {
      const double factor = static_cast<double>(code - input_.zero_point) * input_.scale;
      int exponent = 0;
      const double fraction = std::frexp(product.fraction * factor, &exponent);
      return Product{fraction, product.exponent + exponent};
    });
    StoreIntegers(output_.type, outputs, output, [&](size_t i) {
      const auto exponent = static_cast<int>(std::clamp<int64_t>(products[i].exponent, -500, 500));
      return CodeAt(std::ldexp(products[i].fraction, exponent) / output_.scale, output_);
    });
  }

  // The reference rescales after every factor, by the count-th root of the whole change of scale,
  // with a 16-bit multiplier.
  void MultiplyAsTflite(const std::byte* input, size_t outputs, void* output) const {
    constexpr int64_t kNoFactorYet = INT64_MIN;
    const double root = std::pow(double{output_.scale}, 1 / static_cast<double>(count()));
    const FixedPoint scale = ToFixedPoint(static_cast<float>(std::min(input_.scale / root, 1e30)));
    const int64_t multiplier =
        std::min<int64_t>((scale.multiplier + int64_t{0x8000}) >> 16, 0x7FFF);
    const int shift = std::max(15 - scale.exponent, 1);
    const auto rescale = [&](int64_t value) {
      return static_cast<int32_t>((value * multiplier + (int64_t{1} << (shift - 1))) >> shift);
    };
    int64_t products[kLongestPiece];
    std::fill_n(products, outputs, kNoFactorYet);
    FoldPiece(input, outputs, products, [&](int64_t product, int64_t code) -> int64_t {
      const int64_t factor = code - input_.zero_point;
      return product == kNoFactorYet ? factor : rescale(product * factor);
    });
    StoreIntegers(output_.type, outputs, output,
                  [&](size_t i) { return CodeAt(rescale(products[i]), output_); });
  }
};

}  // namespace

StepResult PlanIntegerReduction(Reduction reduction, const Shape& shape,
                                std::span<const size_t> axes, const TensorFormat& input,
                                const TensorFormat& output, const KernelChoice& choice) {
  if (reduction == Reduction::kProduct) {
    return MakeStep<IntegerProduct>(reduction, shape, axes, input, output, choice);
  }
  if (reduction == Reduction::kMax || reduction == Reduction::kMin) {
    return MakeStep<IntegerExtreme>(reduction, shape, axes, input, output, choice);
  }
  return MakeStep<IntegerSum>(reduction, shape, axes, input, output, choice);
}

}  // namespace kernsmith
