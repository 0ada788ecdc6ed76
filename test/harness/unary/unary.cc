// Checks a unary kernel at every length round its tile, in place and not, on awkward values.
#include "src/kernels/unary/unary.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "src/base/random.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/unary/unary.h"

namespace kernsmith::testing {
namespace {

// A result may be off by `relative` of the expected value, plus `absolute`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  bool Accepts(double actual, double expected) const {
    if (!std::isfinite(expected))
      return std::isnan(expected) ? std::isnan(actual) : actual == expected;
    return std::fabs(actual - expected) <= relative * std::fabs(expected) + absolute;
  }
};

// Results near the smallest normal float may be flushed to 0.
constexpr Tolerance kFewRoundings = {.relative = 4 * FLT_EPSILON, .absolute = 2 * FLT_MIN};

class Case {
 public:
  Case(const UnaryKernel& kernel, size_t count, Random& random)
      : kernel_(kernel), count_(count), random_(random) {}

  void Check() {
    switch (kernel_.operation) {
      case UnaryOperation::kClamp:
        return CheckClamp();
      case UnaryOperation::kHardSwish:
        return CheckEach<float>(Floats(), reference::HardSwish, kFewRoundings);
      case UnaryOperation::kLogistic:
        return CheckEach<float>(Floats(), reference::Logistic, kFewRoundings);
      case UnaryOperation::kTanh:
        return CheckEach<float>(Floats(), reference::Tanh, kFewRoundings);
      case UnaryOperation::kSoftmax:
        return CheckSoftmax();
      case UnaryOperation::kQuantize:
        return CheckQuantize();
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
      const float special = random_.Pick({0.0f, 3.0f, 88.0f, 1e10f, FLT_MAX, INFINITY, NAN});
      value = random_.Pick({tie, std::nextafter(tie + 0.5f, 0.0f), special, -special,
                            random_.Float(-1e-3f, 1e-3f), random_.Float(-1, 1),
                            random_.Float(-10, 10), random_.Float(-100, 100)});
    }
    return values;
  }

  void CheckClamp() {
    params_.min = random_.Pick({-INFINITY, -1.0f, 0.0f});
    params_.max = random_.Pick({INFINITY, 1.0f, 6.0f});
    CheckEach<float>(Floats(), [&](float x) { return std::clamp(x, params_.min, params_.max); });
  }

  void CheckSoftmax() {
    // An offset far from 0 overflows unless the kernel subtracts the row's true maximum.
    const float offset = random_.Pick({0.0f, 1000.0f, -1000.0f});
    std::vector<float> row = random_.Floats(count_, offset - 5, offset + 5);
    row[random_.Int<size_t>(0, count_ - 1)] += random_.Pick({0.0f, 200.0f, -200.0f});
    params_.scale = random_.Pick({0.0f, 0.3f, 1.0f, 1.0f, 2.0f});
    Compare<float>(row, reference::Softmax(row, params_.scale), {2e-5, 2 * FLT_MIN});
  }

  void CheckQuantize() {
    const int32_t lowest = random_.Pick({-128, 0});
    params_.zero_point = lowest + random_.Int(0, 255);
    params_.min = static_cast<float>(lowest + random_.Pick({0, 20}) - params_.zero_point);
    params_.max = static_cast<float>(lowest + random_.Pick({255, 200}) - params_.zero_point);
    params_.scale = random_.Pick({1.0f, 1.0f, 1e-30f, 1e30f, random_.Float(0.01f, 2)});
    CheckEach<uint8_t>(Floats(), [&](float x) {
      // Not std::round, because mingw's takes the float just below a half to 1.
      const double magnitude = std::floor(std::fabs(double{x / params_.scale}) + 0.5);
      const auto steps = static_cast<float>(std::isnan(x) ? 0 : std::copysign(magnitude, x));
      return (static_cast<int32_t>(std::clamp(steps, params_.min, params_.max)) +
              params_.zero_point + 256) %
             256;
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
  void CheckEach(const std::vector<Input>& values, Function function, Tolerance tolerance = {}) {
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
