#include "src/operators/unary/pointwise.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/configs/unary_config.h"
#include "src/configs/x8_flip_config.h"
#include "src/kernels/requantize/fixed_point.h"
#include "src/operators/unary/portable_exp.h"

namespace kernsmith {
namespace {

double Evaluate(Curve curve, double x) {
  if (curve == Curve::kHardSwish) return x * std::clamp(x + 3, 0.0, 6.0) / 6;
  if (curve == Curve::kLogistic) {
    const double decay = PortableExp(-std::fabs(x));
    return (x < 0 ? decay : 1) / (1 + decay);
  }
  if (std::fabs(x) < 1e-5) return x;  // Here 1 - decay would cancel.
  const double decay = PortableExp(-2 * std::fabs(x));
  return std::copysign((1 - decay) / (1 + decay), x);
}

UnaryOperation OperationOf(Curve curve) {
  if (curve == Curve::kHardSwish) return UnaryOperation::kHardSwish;
  return curve == Curve::kLogistic ? UnaryOperation::kLogistic : UnaryOperation::kTanh;
}

// TensorFlow Lite divides in double for QUANTIZE, but in float for RELU and RELU6.
double ScaleRatio(const TensorFormat& input, const TensorFormat& output, Activation activation) {
  if (activation == Activation::kNone) return double{input.scale} / double{output.scale};
  return std::min(input.scale / output.scale, FLT_MAX);
}

// `function` maps an input code to an output code, both counted from their zero points.
template <class Function>
void FillTable(const TensorFormat& input, const TensorFormat& output, Activation activation,
               UnaryParams& params, Function function) {
  const CodeRange codes = FullRange(input.type);
  const CodeRange range = ActivationRange(activation, output);
  for (int32_t code = codes.min; code <= codes.max; ++code) {
    const int64_t result = int64_t{function(code - input.zero_point)} + output.zero_point;
    params.table[static_cast<uint8_t>(code)] =
        static_cast<uint8_t>(std::clamp<int64_t>(result, range.min, range.max));
  }
}

class PointwiseLayer final : public PlannedLayer {
 public:
  PointwiseLayer(const Shape& shape, const Pointwise& function)
      : PlannedLayer(shape), count_(SaturatingProduct(shape)), function_(function) {}

  const KernelInfo* kernel() const override { return function_.kernel(); }

  void RunShare(const void* input, void* output, Share share) const override {
    function_.Run(input, output, share.Of(count_));
  }

 private:
  size_t count_;
  Pointwise function_;
};

}  // namespace

Result<Pointwise> Pointwise::Convert(const TensorFormat& input, const TensorFormat& output,
                                     Activation activation, const KernelChoice& choice) {
  for (const DataType type : {input.type, output.type}) {
    if (type != DataType::kFloat32 && !IsQuantized(type)) {
      return Unsupported("cannot convert ", input.type, " to ", output.type,
                         "; each must be float32, int8 or uint8");
    }
  }
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(input));
  KERNSMITH_RETURN_IF_ERROR(CheckOutputFormat(output));

  Pointwise result(input.type, output.type);
  UnaryParams& params = result.params_;
  if (IsQuantized(input.type) && IsQuantized(output.type)) {
    const FixedPoint ratio = ToFixedPoint(ScaleRatio(input, output, activation));
    FillTable(input, output, activation, params,
              [&](int32_t steps) { return ApplyFixedPoint(steps, ratio); });
    result.SelectForTable(choice);
  } else if (IsQuantized(input.type)) {
    if (activation != Activation::kNone) return Unsupported("dequantization takes no activation");
    params.scale = input.scale;
    params.zero_point = Recode(input, DataType::kUint8).zero_point;
    params.flip = FlipToUnsigned(input.type);
    result.kernel_ = &SelectUnaryKernel(UnaryOperation::kDequantize, choice);
  } else if (IsQuantized(output.type)) {
    const CodeRange range = ActivationRange(activation, output);
    params.min = static_cast<float>(range.min - output.zero_point);
    params.max = static_cast<float>(range.max - output.zero_point);
    params.scale = output.scale;
    params.zero_point = output.zero_point;
    result.kernel_ = &SelectUnaryKernel(UnaryOperation::kQuantize, choice);
  } else if (activation != Activation::kNone) {
    const FloatRange range = ActivationRange(activation);
    params.min = range.min;
    params.max = range.max;
    result.kernel_ = &SelectUnaryKernel(UnaryOperation::kClamp, choice);
  }
  return result;
}

Result<Pointwise> Pointwise::Apply(Curve curve, const TensorFormat& input,
                                   const TensorFormat& output, const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckLayerFormats(input, output));
  Pointwise result(input.type, output.type);
  if (!IsQuantized(input.type)) {
    result.kernel_ = &SelectUnaryKernel(OperationOf(curve), choice);
    return result;
  }
  FillTable(input, output, Activation::kNone, result.params_, [&](int32_t steps) {
    const double real = Evaluate(curve, steps * double{input.scale});
    return static_cast<int32_t>(std::round(std::clamp(real / output.scale, -256.0, 256.0)));
  });
  result.SelectForTable(choice);
  return result;
}

void Pointwise::SelectForTable(const KernelChoice& choice) {
  const auto is_xor_with = [&](size_t flip) {
    for (size_t byte = 0; byte < kByteValues; ++byte) {
      if (params_.table[byte] != (byte ^ flip)) return false;
    }
    return true;
  };
  if (is_xor_with(0x80)) {
    flip_ = &SelectX8FlipKernel(choice);
  } else if (!is_xor_with(0)) {
    kernel_ = &SelectUnaryKernel(UnaryOperation::kLookup, choice);
  }
}

const KernelInfo* Pointwise::kernel() const {
  if (flip_ != nullptr) return &flip_->info;
  return kernel_ == nullptr ? nullptr : &kernel_->info;
}

void Pointwise::Run(const void* input, void* output, size_t count) const {
  if (count == 0) return;
  if (kernel_ != nullptr) {
    kernel_->run({input, output, count, &params_});
  } else if (flip_ != nullptr) {
    flip_->run(count, static_cast<const uint8_t*>(input), static_cast<uint8_t*>(output));
  } else if (input != output) {
    std::memcpy(output, input, count * input_bytes_);
  }
}

void Pointwise::Run(const void* input, void* output, ItemRange elements) const {
  Run(static_cast<const std::byte*>(input) + elements.first * input_bytes_,
      static_cast<std::byte*>(output) + elements.first * output_bytes_, elements.size());
}

LayerResult PlanPointwise(const Shape& shape, const Result<Pointwise>& function) {
  if (!function.ok()) return function.status();
  return MakeLayer<PointwiseLayer>(shape, *function);
}

}  // namespace kernsmith
