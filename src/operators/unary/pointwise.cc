#include "src/operators/unary/pointwise.h"

#include <algorithm>
#include <cfloat>
#include <cstring>

#include "src/base/errors.h"
#include "src/configs/select.h"
#include "src/generated/unary.h"
#include "src/generated/x8_flip.h"

namespace kernsmith {
namespace {

using enum DataType;
using enum UnaryOperation;

// TensorFlow Lite divides in double for QUANTIZE and int16, but in float for 8-bit RELU.
double ScaleRatio(const TensorFormat& input, const TensorFormat& output, FloatRange range) {
  if (!Clamps(range) || input.type == kInt16) return double{input.scale} / double{output.scale};
  return std::min(input.scale / output.scale, FLT_MAX);
}

CodeRange CodesWithin(FloatRange range, const TensorFormat& format) {
  return {NearestCode(range.min, format), NearestCode(range.max, format)};
}

Pointwise Quantize(const TensorFormat& output, FloatRange range, const KernelChoice& choice) {
  const CodeRange codes = CodesWithin(range, output);
  const UnaryParams params = {.min = static_cast<float>(codes.min - output.zero_point),
                              .max = static_cast<float>(codes.max - output.zero_point),
                              .scale = output.scale,
                              .zero_point = output.zero_point};
  return Pointwise::Of(output.type == kInt16 ? kQuantize16 : kQuantize, params, choice);
}

Pointwise Dequantize(const TensorFormat& input, const KernelChoice& choice) {
  if (input.type == kInt16) {
    return Pointwise::Of(kDequantize16, {.scale = input.scale, .zero_point = input.zero_point},
                         choice);
  }
  const UnaryParams params = {.scale = input.scale,
                              .zero_point = Recode(input, kUint8).zero_point,
                              .flip = FlipToUnsigned(input.type)};
  return Pointwise::Of(kDequantize, params, choice);
}

}  // namespace

Result<Pointwise> Pointwise::Convert(const TensorFormat& input, const TensorFormat& output,
                                     FloatRange range, const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(input));
  KERNSMITH_RETURN_IF_ERROR(CheckOutputFormat(output));
  const DataType from = input.type, to = output.type;
  if (HasCodes(input) && HasCodes(output)) {
    const FixedPoint ratio = ToFixedPoint(ScaleRatio(input, output, range));
    return Rescale({input, output, ratio, CodesWithin(range, output)}, choice);
  }
  if (from == kFloat32 && HasCodes(output)) return Quantize(output, range, choice);
  if (Clamps(range)) {
    if (from != kFloat32 || to != kFloat32) {
      return Unsupported("a conversion from ", from, " to ", to, " takes no activation");
    }
    return Of(kClamp, {.min = range.min, .max = range.max}, choice);
  }
  if (HasCodes(input) && to == kFloat32) return Dequantize(input, choice);
  if (from == kFloat16 && to == kFloat32) return Of(kFromFloat16, {}, choice);
  if (from == kFloat32 && to == kFloat16) return Of(kToFloat16, {}, choice);
  if (from == kBfloat16 && to == kFloat32) return Of(kFromBfloat16, {}, choice);
  if (from == kFloat32 && to == kBfloat16) return Of(kToBfloat16, {}, choice);
  if (from == to && (to == kFloat32 || to == kFloat16 || to == kBfloat16)) {
    return Pointwise({ElementSize(to), ElementSize(to)});
  }
  return Unsupported("cannot convert ", from, " to ", to, "; each must be a float or be quantized");
}

Pointwise Pointwise::Of(UnaryOperation operation, const UnaryParams& params,
                        const KernelChoice& choice) {
  Pointwise result(ElementSizes(operation));
  result.kernel_ = &SelectOperation<UnaryKernel>(operation, choice);
  result.params_ = params;
  return result;
}

Pointwise Pointwise::LookUp(const uint8_t* table, const KernelChoice& choice) {
  const auto is_xor_with = [&](size_t flip) {
    for (size_t byte = 0; byte < kByteValues; ++byte) {
      if (table[byte] != (byte ^ flip)) return false;
    }
    return true;
  };
  Pointwise result({1, 1});
  if (is_xor_with(0x80)) {
    result.flip_ = &SelectKernel<X8FlipKernel>(choice);
  } else if (!is_xor_with(0)) {
    result.kernel_ = &SelectOperation<UnaryKernel>(kLookup, choice);
    std::copy_n(table, kByteValues, result.params_.table);
  }
  return result;
}

Pointwise Pointwise::Rescale(const Rescaling& rescaling, const KernelChoice& choice) {
  const TensorFormat &input = rescaling.input, &output = rescaling.output;
  const CodeRange codes = FullRange(input.type);
  if (IsQuantized(input.type) && IsQuantized(output.type)) {
    uint8_t table[kByteValues];
    for (int32_t code = codes.min; code <= codes.max; ++code) {
      table[static_cast<uint8_t>(code)] = static_cast<uint8_t>(rescaling(code));
    }
    return LookUp(table, choice);
  }
  Pointwise result({ElementSize(input.type), ElementSize(output.type)});
  if (input != output || rescaling.range.min > codes.min || rescaling.range.max < codes.max) {
    result.rescaling_ = rescaling;
  }
  return result;
}

int32_t Pointwise::Rescaling::operator()(int32_t code) const {
  const int64_t steps = ApplyFixedPoint(code - input.zero_point, ratio);
  return static_cast<int32_t>(std::clamp<int64_t>(steps + output.zero_point, range.min, range.max));
}

template <class Input>
void Pointwise::Rescaling::Run(const Input* codes, void* results, size_t count) const {
  const Rescaling rescale = *this;  // A copy, which the compiler knows that no store changes.
  const auto fill = [&]<class Output>(Output* target, auto function) {
    for (size_t i = 0; i < count; ++i) target[i] = static_cast<Output>(function(codes[i]));
  };
  if (output.type != kInt16) return fill(static_cast<uint8_t*>(results), rescale);
  if (input != output) return fill(static_cast<int16_t*>(results), rescale);
  const auto min = static_cast<int16_t>(range.min), max = static_cast<int16_t>(range.max);
  fill(static_cast<int16_t*>(results),
       [=](int16_t code) { return std::min(std::max(code, min), max); });
}

const KernelInfo* Pointwise::kernel() const {
  if (flip_ != nullptr) return &flip_->info;
  return kernel_ == nullptr ? nullptr : &kernel_->info;
}

Cost Pointwise::cost() const {
  if (rescaling_) return rescaling_->input == rescaling_->output ? 0.1 : 2.5;
  if (kernel_ == nullptr) return 0;
  switch (kernel_->operation) {
    case kLookup:
      return kByteTableCost;
    case kSin:
    case kCos:
      return 1;
    case kRsqrt:
    case kExp:
    case kLog:
    case kElu:
    case kLogistic:
    case kTanh:
    case kSilu:
    case kGelu:
    case kCubicSwish:
      return 0.3;
    default:
      return 0.05;
  }
}

void Pointwise::Run(const void* input, void* output, size_t count) const {
  if (count == 0) return;
  if (kernel_ != nullptr) {
    kernel_->run({input, output, count, &params_});
  } else if (flip_ != nullptr) {
    flip_->run(count, static_cast<const uint8_t*>(input), static_cast<uint8_t*>(output));
  } else if (!rescaling_) {
    if (input != output) std::memcpy(output, input, count * sizes_.input);
  } else if (rescaling_->input.type == kInt16) {
    rescaling_->Run(static_cast<const int16_t*>(input), output, count);
  } else if (rescaling_->input.type == kInt8) {
    rescaling_->Run(static_cast<const int8_t*>(input), output, count);
  } else {
    rescaling_->Run(static_cast<const uint8_t*>(input), output, count);
  }
}

}  // namespace kernsmith
