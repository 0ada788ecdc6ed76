#include "src/operators/reduce/softmax.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/softmax.h"
#include "src/operators/reduce/codes.h"
#include "src/operators/reduce/fixed_point_softmax.h"
#include "src/operators/reduce/row_step.h"
#include "src/operators/unary/portable_exp.h"

namespace kernsmith {
namespace {

// A few codes cost less than setting up vectors for them, so they take the kernel of least
// priority.
const SoftmaxKernel& SelectSoftmax(SoftmaxOperation operation, const Shape& shape,
                                   const KernelChoice& choice) {
  constexpr size_t kFewCodes = 8;
  const bool is_tiny =
      operation == SoftmaxOperation::kCodes && SaturatingProduct(shape) < kFewCodes;
  return *SelectKernel<SoftmaxKernel>(
      choice, [&](const SoftmaxKernel& kernel) { return kernel.operation == operation; },
      [&](const SoftmaxKernel& kernel) {
        return is_tiny ? 1.0 + kernel.info.priority - INT16_MIN : 0.0;
      });
}

class KernelSoftmax final : public RowStep {
 public:
  KernelSoftmax(SoftmaxOperation operation, const Shape& shape, float beta,
                const TensorFormat& input, DataType output, const KernelChoice& choice)
      : RowStep(shape, input.type, output, /*element_cost=*/1),
        kernel_(SelectSoftmax(operation, shape, choice)),
        beta_(beta),
        input_flip_(FlipToUnsigned(input.type)),
        output_flip_(FlipToUnsigned(output)) {
    if (operation == SoftmaxOperation::kCodes) {
      exponentials_ = FixedPointExponentials(double{beta} * double{input.scale});
    }
  }

  const KernelInfo* kernel() const override { return &kernel_.info; }

 private:
  void RunRows(const void* input, void* output, size_t rows) const override {
    kernel_.run(
        {input, output, rows, columns(), beta_, exponentials_.data(), input_flip_, output_flip_});
  }

  const SoftmaxKernel& kernel_;
  float beta_;
  uint8_t input_flip_;
  uint8_t output_flip_;
  ByteExponentials exponentials_ = {};
};

// The reference's sum loses small terms, which matters in a long row or to an int16 output. Outside
// kTflite mode, its result gives way to the real one wherever it is more than one code off.
template <class Output>
class CheckedSoftmax final : public RowStep {
 public:
  CheckedSoftmax(const Shape& shape, float beta, const TensorFormat& input,
                 const TensorFormat& output, const KernelChoice& choice)
      : RowStep(shape, input.type, output.type, /*element_cost=*/2),
        output_(output),
        input_flip_(FlipToUnsigned(input.type)),
        corrects_(choice.requantization != Requantization::kTflite),
        fixed_(FixedPointExponentials(double{beta} * double{input.scale})) {
    for (int below = 0; below <= UINT8_MAX; ++below) {
      real_[below] = PortableExp(-below * double{beta} * double{input.scale});
    }
  }

 private:
  void RunRows(const void* input, void* output, size_t rows) const override {
    for (size_t row = 0; row < rows; ++row) {
      RunRow(static_cast<const uint8_t*>(input) + row * columns(),
             static_cast<Output*>(output) + row * columns(), columns());
    }
  }

  void RunRow(const uint8_t* input, Output* output, size_t size) const {
    const uint8_t flip = input_flip_;
    uint8_t largest = 0;
    for (size_t i = 0; i < size; ++i) largest = std::max<uint8_t>(largest, input[i] ^ flip);
    // Modulo 256 the flips cancel in a difference, so raw bytes can be subtracted.
    const auto top = static_cast<uint8_t>(largest ^ flip);
    const auto below_top = [top](uint8_t byte) { return static_cast<uint8_t>(top - byte); };

    uint64_t fixed_sum = 0;
    double real_sum = 0;
    for (size_t i = 0; i < size; ++i) {
      fixed_sum += FixedPointNormalizer::Summand(fixed_[below_top(input[i])]);
      real_sum += real_[below_top(input[i])];
    }
    const FixedPointNormalizer normalize(fixed_sum, 8 * sizeof(Output));
    const double steps_per_weight = 1 / (real_sum * output_.scale);
    const auto result = [&](uint8_t below) {
      const int32_t share = normalize(fixed_[below]);
      const double real = real_[below] * steps_per_weight;
      const bool is_off = corrects_ && std::fabs(share - real) > 1;
      return static_cast<Output>(CodeAt(is_off ? real : share, output_));
    };

    if (size <= largest) {
      for (size_t i = 0; i < size; ++i) output[i] = result(below_top(input[i]));
      return;
    }
    Output results[UINT8_MAX + 1];
    for (int below = 0; below <= largest; ++below) {
      results[below] = result(static_cast<uint8_t>(below));
    }
    for (size_t i = 0; i < size; ++i) output[i] = results[below_top(input[i])];
  }

  TensorFormat output_;
  uint8_t input_flip_;
  bool corrects_;
  ByteExponentials fixed_;
  double real_[UINT8_MAX + 1];
};

class TfliteInt16Softmax final : public RowStep {
 public:
  TfliteInt16Softmax(const Shape& shape, double beta_times_scale)
      : RowStep(shape, DataType::kInt16, DataType::kInt16, /*element_cost=*/4),
        softmax_(beta_times_scale) {}

 private:
  void RunRows(const void* input, void* output, size_t rows) const override {
    for (size_t row = 0; row < rows; ++row) {
      softmax_.RunRow(static_cast<const int16_t*>(input) + row * columns(),
                      static_cast<int16_t*>(output) + row * columns(), columns());
    }
  }

  Int16Softmax softmax_;
};

// ln x for x >= 1, the same on every platform: Newton's method, from within 0.35 of the root.
double PortableLog(double x) {
  double y = (std::ilogb(x) + 0.5) * std::numbers::ln2;
  for (int step = 0; step < 5; ++step) y += x * PortableExp(-std::max(y, 0.0)) - 1;
  return y;
}

// The real-number result, rounded once. It works in double, so that FMA cannot change a code.
template <class Code>
class RealSoftmax final : public RowStep {
 public:
  RealSoftmax(const Shape& shape, double beta_times_scale, bool takes_log, DataType input,
              const TensorFormat& output)
      : RowStep(shape, input, output.type, /*element_cost=*/3),
        step_(beta_times_scale),
        takes_log_(takes_log),
        output_(output) {
    for (int i = 0; i <= UINT8_MAX; ++i) {
      fine_[i] = PortableExp(-i * step_);
      coarse_[i] = PortableExp(-i * 256 * step_);
    }
  }

 private:
  void RunRows(const void* input, void* output, size_t rows) const override {
    for (size_t row = 0; row < rows; ++row) {
      RunRow(static_cast<const Code*>(input) + row * columns(),
             static_cast<Code*>(output) + row * columns(), columns());
    }
  }

  void RunRow(const Code* input, Code* output, size_t size) const {
    const Code largest = *std::max_element(input, input + size);
    const auto weight = [&](Code code) {
      const auto below = static_cast<unsigned>(largest - code);
      return coarse_[below / 256] * fine_[below % 256];
    };
    double sum = 0;
    for (size_t i = 0; i < size; ++i) sum += weight(input[i]);
    const TensorFormat format = output_;
    const double per_unit = 1 / double{format.scale};
    const double normalizer = takes_log_ ? PortableLog(sum) : 1 / sum;
    for (size_t i = 0; i < size; ++i) {
      const double real =
          takes_log_ ? (input[i] - largest) * step_ - normalizer : weight(input[i]) * normalizer;
      output[i] = static_cast<Code>(CodeAt(real * per_unit, format));
    }
  }

  double step_;
  bool takes_log_;
  TensorFormat output_;
  // Exponentials of the low byte and the high byte of a code's distance from its row's largest.
  double fine_[UINT8_MAX + 1];
  double coarse_[UINT8_MAX + 1];
};

// How far the output's scale is from the one that the reference assumes, relatively.
float ScaleError(const TensorFormat& input, const TensorFormat& output) {
  const float steps = IsQuantized(output.type) ? 256 : IsQuantized(input.type) ? 65536 : 32768;
  return std::fabs(output.scale * steps - 1);
}

Status CheckFloatsOrAnyCodes(const TensorFormat& input, const TensorFormat& output) {
  if (!IsInt16Codes(output) || !HasCodes(input)) return CheckFloatsOrCodes(input, output);
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(input));
  return CheckOutputFormat(output);
}

Status CheckHasAxis(const Shape& shape) {
  return shape.empty() ? InvalidArgument("the input is a scalar; softmax needs an axis") : Status();
}

}  // namespace

TensorFormat SoftmaxOutputFormat(DataType type) {
  if (type == DataType::kInt16) return {type, 1.0f / 32768, 0};
  if (!IsQuantized(type)) return {.type = type};
  return {type, 1.0f / 256, FullRange(type).min};
}

Status CheckSoftmax(float beta, const TensorFormat& input, const TensorFormat& output) {
  KERNSMITH_RETURN_IF_ERROR(CheckFloatsOrAnyCodes(input, output));
  if (!std::isfinite(beta) || beta < 0) {
    return InvalidArgument("beta is ", beta, "; it must be finite and not negative");
  }
  if (!HasCodes(input)) return {};
  const int32_t zero_point = IsQuantized(input.type) ? FullRange(output.type).min : 0;
  // Old converters wrote the scale only roughly.
  if (output.zero_point == zero_point && ScaleError(input, output) <= 1e-2f) return {};
  if (!IsQuantized(input.type))
    return Unsupported("the output must have scale 1/32768 and zero point 0");
  return Unsupported("the output must have scale 1/", IsQuantized(output.type) ? 256 : 65536,
                     " and the lowest code as its zero point");
}

Status CheckLogSoftmax(const TensorFormat& input, const TensorFormat& output) {
  if (input.type != output.type) {
    return Unsupported("input is ", input.type, " but output is ", output.type);
  }
  return CheckFloatsOrAnyCodes(input, output);
}

StepResult PlanSoftmax(const Shape& shape, float beta, const TensorFormat& input,
                       const TensorFormat& output, const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckSoftmax(beta, input, output));
  KERNSMITH_RETURN_IF_ERROR(CheckHasAxis(shape));
  if (!HasCodes(input)) {
    return MakeStep<KernelSoftmax>(SoftmaxOperation::kFloats, shape, beta, input, output.type,
                                   choice);
  }
  const bool copies_tflite = choice.requantization == Requantization::kTflite;
  if (input.type == DataType::kInt16) {
    const double step = double{beta} * double{input.scale};
    if (copies_tflite) return MakeStep<TfliteInt16Softmax>(shape, step);
    return MakeStep<RealSoftmax<int16_t>>(shape, step, /*takes_log=*/false, input.type, output);
  }
  if (output.type == DataType::kInt16) {
    return MakeStep<CheckedSoftmax<int16_t>>(shape, beta, input, output, choice);
  }
  // The rounding is off by 0.5 of a code, a row of 1,024 by 0.25, and the scale by 0.13 at most.
  if (shape.back() <= kLongestCodeSoftmax && (copies_tflite || ScaleError(input, output) < 5e-4f)) {
    return MakeStep<KernelSoftmax>(SoftmaxOperation::kCodes, shape, beta, input, output.type,
                                   choice);
  }
  return MakeStep<CheckedSoftmax<uint8_t>>(shape, beta, input, output, choice);
}

StepResult PlanLogSoftmax(const Shape& shape, const TensorFormat& input, const TensorFormat& output,
                          const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckLogSoftmax(input, output));
  KERNSMITH_RETURN_IF_ERROR(CheckHasAxis(shape));
  const auto plan_codes = [&]<class Code>(Code) {
    return MakeStep<RealSoftmax<Code>>(shape, input.scale, /*takes_log=*/true, input.type, output);
  };
  if (input.type == DataType::kInt8) return plan_codes(int8_t{});
  if (input.type == DataType::kUint8) return plan_codes(uint8_t{});
  if (input.type == DataType::kInt16) return plan_codes(int16_t{});
  return MakeStep<KernelSoftmax>(SoftmaxOperation::kLogFloats, shape, 1.0f, input, output.type,
                                 choice);
}

}  // namespace kernsmith
