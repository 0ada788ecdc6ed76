#pragma once

#include <cmath>

#include "test/reference/simple/case.h"

namespace kernsmith::reference {

struct F32Magnitude {
  static constexpr double kTolerance = 0x1p-22;

  static auto Arguments(Case& test) {
    const size_t count = test.Size("count");
    const float limit = std::ldexp(1.0f, test.Number(-100, 126));
    return std::tuple{count, test.Array("pairs", 2 * count, -limit, limit),
                      test.Array("output", count, 0.0f, 1.0f)};
  }

  static void Run(size_t count, const float* pairs, float* output) {
    for (size_t i = 0; i < count; ++i) {
      output[i] = static_cast<float>(std::hypot(double{pairs[2 * i]}, double{pairs[2 * i + 1]}));
    }
  }
};

}  // namespace kernsmith::reference
