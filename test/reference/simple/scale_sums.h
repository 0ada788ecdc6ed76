#pragma once

#include <cstdint>

#include "test/reference/simple/case.h"

namespace kernsmith::reference {

struct ScaleSums {
  static constexpr double kTolerance = 0;

  static auto Arguments(Case& test) {
    const size_t count = test.Size("count");
    return std::tuple{count,
                      test.Array("sums", count, INT32_MIN, INT32_MAX),
                      test.Array("offsets", count, INT32_MIN, INT32_MAX),
                      test.Array("scales", count, 0.001f, 1.0f),
                      test.Number(0, 1) == 1,
                      test.Array("output", count, -1e9f, 1e9f)};
  }

  static void Run(size_t count, const int32_t* sums, const int32_t* offsets, const float* scales,
                  bool accumulates, float* output) {
    for (size_t i = 0; i < count; ++i) {
      const auto sum = static_cast<int32_t>(int64_t{sums[i]} + offsets[i]);
      const float real = static_cast<float>(sum) * scales[i];
      output[i] = accumulates ? output[i] + real : real;
    }
  }
};

}  // namespace kernsmith::reference
