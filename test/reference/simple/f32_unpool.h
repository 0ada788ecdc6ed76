#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "test/reference/simple/case.h"

namespace kernsmith::reference {

struct F32Unpool {
  static constexpr double kTolerance = 0;

  static auto Arguments(Case& test) {
    const size_t channels = test.Size("channels"), pixels = test.Size("pixels");
    const auto width = test.Number<size_t>(1, 3);
    const auto cells = static_cast<float>(2 * width);
    const float margin = test.Number(0, 3) == 0 ? 0.05f : 0;
    return std::tuple{pixels,
                      channels,
                      width,
                      static_cast<float>(width * test.Number(0, 1)),
                      cells,
                      test.Array("values", pixels * channels, -9.0f, 9.0f),
                      test.Array("places", pixels * channels, -margin, cells + margin),
                      test.Array("output", pixels * width * channels, 1.0f, 2.0f),
                      test.Array("has_stray", 1, 0, 0)};
  }

  static void Run(size_t pixels, size_t channels, size_t width, float first_place, float cells,
                  const float* values, const float* places, float* output, int32_t* has_stray) {
    std::fill_n(output, pixels * width * channels, 0.0f);
    for (size_t i = 0; i < pixels * channels; ++i) {
      if (places[i] < 0 || places[i] >= cells) *has_stray = 1;
      const float column = std::floor(places[i]) - first_place;
      if (column < 0 || column >= static_cast<float>(width)) continue;
      output[(i / channels * width + static_cast<size_t>(column)) * channels + i % channels] =
          values[i];
    }
  }
};

}  // namespace kernsmith::reference
