// Checks a unary kernel at every length round its tile, in place and not, on awkward values.
#include "src/kernels/unary/unary.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <vector>

#include "src/base/random.h"
#include "test/harness/elementwise/awkward_values.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/elementwise/elementwise.h"
#include "test/reference/unary/unary.h"

namespace kernsmith::testing {
namespace {

// A result may be off by `relative` of the expected value, plus `absolute`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  bool Accepts(double actual, double expected) const {
    if (std::isnan(expected)) return std::isnan(actual);
    if (std::fabs(expected) > FLT_MAX) return actual == std::copysign(INFINITY, expected);
    return std::fabs(actual - expected) <= relative * std::fabs(expected) + absolute;
  }
};

// Results near the smallest normal float may be flushed to 0.
constexpr Tolerance Epsilons(double count, double absolute = 2 * FLT_MIN) {
  return {.relative = count * FLT_EPSILON, .absolute = absolute};
}
constexpr Tolerance kRoundedOnce = Epsilons(0.5);

class Case {
 public:
  Case(const UnaryKernel& kernel, size_t count, Random& random)
      : kernel_(kernel), count_(count), random_(random) {}

  void Check() {
    switch (kernel_.operation) {
      case UnaryOperation::kAbs:
        return CheckCurve([](double x) { return std::fabs(x); }, kRoundedOnce);
      case UnaryOperation::kNegate:
        return CheckCurve([](double x) { return -x; }, kRoundedOnce);
      case UnaryOperation::kSign:
        return CheckCurve([](double x) { return x > 0 ? 1 : (x < 0 ? -1 : x); }, kRoundedOnce);
      case UnaryOperation::kSquare:
        return CheckCurve([](double x) { return x * x; }, kRoundedOnce);
      case UnaryOperation::kSqrt:
        return CheckCurve([](double x) { return std::sqrt(x); }, kRoundedOnce);
      case UnaryOperation::kRsqrt:
        return CheckCurve([](double x) { return 1 / std::sqrt(x); }, Epsilons(1));
      case UnaryOperation::kExp:
        return CheckCurve([](double x) { return std::exp(x); }, Epsilons(1));
      case UnaryOperation::kLog:
        return CheckCurve([](double x) { return std::log(x); }, Epsilons(1.5));
      case UnaryOperation::kSin:
        return CheckCurve(reference::Sin, Epsilons(1.5, 1e-15));
      case UnaryOperation::kCos:
        return CheckCurve(reference::Cos, Epsilons(1.5, 1e-15));
      case UnaryOperation::kLeakyRelu:
        params_.scale = random_.Pick({0.2f, -3.0f, 2.0f});
        return CheckCurve([&](double x) { return x > 0 ? x : x * params_.scale; }, kRoundedOnce);
      case UnaryOperation::kElu:
        return CheckCurve([](double x) { return x < 0 ? std::expm1(x) : x; }, Epsilons(1));
      case UnaryOperation::kSilu:
        // Logistic's subnormal results may be 0, and x multiplies that error.
        return CheckCurve([](double x) { return x * reference::Logistic(x); },
                          Epsilons(2.5, 1e-35));
      case UnaryOperation::kGelu:
        return CheckCurve(reference::Gelu, Epsilons(3, 1e-7));
      case UnaryOperation::kCubicSwish:
        return CheckCubicSwish();
      case UnaryOperation::kFromFloat16:
        return CheckEach<float>(Shorts<uint16_t>(), reference::FromHalf);
      case UnaryOperation::kToFloat16:
        return CheckEach<uint16_t>(NearlyShortFloats(13), reference::ToHalf);
      case UnaryOperation::kFromBfloat16:
        return CheckEach<float>(Shorts<uint16_t>(), reference::FromBfloat);
      case UnaryOperation::kToBfloat16:
        return CheckEach<uint16_t>(NearlyShortFloats(16), reference::ToBfloat);
      case UnaryOperation::kFromInt32:
        return CheckEach<float>(random_.Ints<int32_t>(count_, INT32_MIN, INT32_MAX),
                                [](int32_t x) { return static_cast<float>(x); });
      case UnaryOperation::kToInt32:
        return CheckEach<int32_t>(Floats(), [](double x) {
          return std::isnan(x) ? INT32_MAX
                               : std::clamp<double>(std::trunc(x), INT32_MIN, INT32_MAX);
        });
      case UnaryOperation::kQuantize16:
        return CheckQuantize<int16_t>(INT16_MIN, UINT16_MAX);
      case UnaryOperation::kDequantize16:
        return CheckDequantize16();
      case UnaryOperation::kClamp:
        return CheckClamp();
      case UnaryOperation::kHardSwish:
        return CheckCurve(reference::HardSwish, Epsilons(2));
      case UnaryOperation::kLogistic:
        return CheckCurve(reference::Logistic, Epsilons(2));
      case UnaryOperation::kTanh:
        return CheckCurve(reference::Tanh, Epsilons(3));
      case UnaryOperation::kQuantize:
        return CheckQuantize<uint8_t>(random_.Pick({-128, 0}), UINT8_MAX);
      case UnaryOperation::kDequantize:
        return CheckDequantize();
      case UnaryOperation::kLookup:
        for (uint8_t& entry : params_.table) entry = random_.Int<uint8_t>(0, 255);
        return CheckEach<uint8_t>(Bytes(), [&](uint8_t byte) { return params_.table[byte]; });
    }
  }

 private:
  std::vector<uint8_t> Bytes() { return random_.Ints<uint8_t>(count_, 0, 255); }

  std::vector<float> Floats() {
    std::vector<float> values(count_);
    for (float& value : values) {
      const float tie = static_cast<float>(random_.Int(-300, 300)) / 2;
      const float special =
          random_.Pick({0.0f, 3.0f, 88.0f, 1e10f, 0x1p31f, FLT_MAX, INFINITY, NAN});
      auto any = std::bit_cast<float>(static_cast<uint32_t>(random_.Bits()));
      if (std::isnan(any) || (IsSubnormal(any) && FlushesSubnormals(kernel_.info))) any = 1;
      value = random_.Pick({tie, std::nextafter(tie + 0.5f, 0.0f), special, -special, any,
                            random_.Float(-1e-3f, 1e-3f), random_.Float(-1, 1),
                            random_.Float(-10, 10), random_.Float(-100, 100)});
    }
    return values;
  }

  template <class T>
  std::vector<T> Shorts() {
    return random_.Ints<T>(count_, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  }

  // Half of them are on or next to a tie when their low `dropped_bits` are rounded off.
  std::vector<float> NearlyShortFloats(int dropped_bits) {
    std::vector<float> values = Floats();
    for (float& value : values) {
      const uint32_t kept = std::bit_cast<uint32_t>(value) >> dropped_bits << dropped_bits;
      const uint32_t tie = kept + (1u << (dropped_bits - 1)) + random_.Int(0, 2) - 1;
      if (std::isfinite(value) && random_.Int(0, 1) == 0) value = std::bit_cast<float>(tie);
      if (std::isnan(value)) value = std::fabs(value);  // The references have only one NaN.
    }
    return values;
  }

  void CheckCurve(const std::function<double(double)>& function, Tolerance tolerance) {
    const std::vector<float> values = Floats();
    CheckEach<float>(values, function, tolerance);

    // Threads and bands cut arrays anywhere, so the tail must give the bytes of the body.
    std::vector<float> together(count_), alone(count_);
    kernel_.run({values.data(), together.data(), count_, &params_});
    for (size_t i = 0; i < count_; ++i) kernel_.run({&values[i], &alone[i], 1, &params_});
    ASSERT_TRUE(SameValues(alone.data(), together.data(), count_));
  }

  void CheckCubicSwish() {
    params_.scale = random_.Pick({1.5957691f, 1.702f});
    params_.cubic = random_.Pick({0.07135481f, 0.0f});
    const auto function = [&](double x) {
      return x * reference::Logistic(x * (params_.scale + params_.cubic * std::min(x * x, 1e99)));
    };
    CheckCurve(function, Epsilons(3, 1e-7));
  }

  void CheckDequantize16() {
    params_.zero_point = random_.Pick({0, INT16_MIN, 77});
    params_.scale = random_.Float(1e-5f, 2);
    CheckEach<float>(Shorts<int16_t>(), [&](int16_t code) {
      return static_cast<float>(double{params_.scale} * (code - params_.zero_point));
    });
  }

  void CheckClamp() {
    params_.min = random_.Pick({-INFINITY, -1.0f, 0.0f});
    params_.max = random_.Pick({INFINITY, 1.0f, 6.0f});
    CheckEach<float>(Floats(), [&](float x) { return std::clamp(x, params_.min, params_.max); });
  }

  template <class Code>
  void CheckQuantize(int32_t lowest, int32_t span) {
    params_.zero_point = lowest + random_.Int(0, span);
    params_.min = static_cast<float>(lowest + random_.Pick({0, 20}) - params_.zero_point);
    params_.max = static_cast<float>(lowest + random_.Pick({span, span - 55}) - params_.zero_point);
    params_.scale = random_.Pick({1.0f, 1.0f, 1e-30f, 1e30f, random_.Float(0.01f, 2)});
    CheckEach<Code>(Floats(), [&](float x) {
      // Not std::round, because mingw's takes the float just below a half to 1.
      const double magnitude = std::floor(std::fabs(double{x / params_.scale}) + 0.5);
      const auto steps = static_cast<float>(std::isnan(x) ? 0 : std::copysign(magnitude, x));
      return static_cast<Code>(static_cast<int32_t>(std::clamp(steps, params_.min, params_.max)) +
                               params_.zero_point);
    });
  }

  void CheckDequantize() {
    params_.flip = random_.Pick<uint8_t>({0, 0x80});
    params_.zero_point = random_.Int(0, 255);
    params_.scale = random_.Pick({0.0f, 1e-30f, 1e30f, random_.Float(0.01f, 2)});
    CheckEach<float>(Bytes(), [&](uint8_t byte) {
      return static_cast<float>(double{params_.scale} *
                                ((byte ^ params_.flip) - params_.zero_point));
    });
  }

  template <class Output, class Input, class Function>
  void CheckEach(const std::vector<Input>& values, const Function& function,
                 Tolerance tolerance = {}) {
    std::vector<double> expected(values.size());
    std::transform(values.begin(), values.end(), expected.begin(), function);
    Compare<Output>(values, expected, tolerance);
  }

  template <class Output, class Input>
  void Compare(const std::vector<Input>& values, const std::vector<double>& expected,
               Tolerance tolerance) {
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<Input> input(values, guard);
      const GuardedBuffer<Output> output(count_, guard);
      const bool in_place = sizeof(Input) == sizeof(Output) && random_.Int(0, 3) == 0;
      if (in_place) std::memcpy(output.data(), input.data(), count_ * sizeof(Output));
      const void* source = in_place ? static_cast<const void*>(output.data()) : input.data();
      kernel_.run({source, output.data(), count_, &params_});
      for (size_t i = 0; i < count_; ++i) {
        ASSERT_TRUE(tolerance.Accepts(output[i], expected[i]))
            << "element " << i << " of " << count_ << ": " << +values[i] << " gave " << +output[i]
            << ", not " << expected[i];
      }
    }
  }

  const UnaryKernel& kernel_;
  size_t count_;
  Random& random_;
  UnaryParams params_{};
};

}  // namespace

void CheckKernel(const UnaryKernel& kernel) {
  Random random;
  for (size_t count = 1; count <= 2 * kernel.tile + 1; ++count) Case(kernel, count, random).Check();
  for (size_t count = 1000; count < 1008; ++count) Case(kernel, count, random).Check();
}

}  // namespace kernsmith::testing
