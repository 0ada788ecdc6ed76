#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "test/reference/simple/case.h"

namespace kernsmith::reference {

struct S32Top {
  static constexpr double kTolerance = 0;

  static auto Arguments(Case& test) {
    const size_t count = test.Size("count") * test.Number<size_t>(1, 12);
    const auto k =
        test.Number<size_t>(1, std::min<size_t>(count, test.Number(0, 1) == 0 ? 128 : 8));
    // Many ties, at either end of the range, or none.
    const int kind = test.Number(0, 3);
    const int32_t min = kind == 0 ? INT32_MAX - 3 : INT32_MIN;
    const int32_t max = kind == 1 ? INT32_MIN + 3 : INT32_MAX;
    return std::tuple{count, k, test.Array("keys", count, min, max),
                      test.Array("indices", k, -1, -1)};
  }

  static void Run(size_t count, size_t k, const int32_t* keys, int32_t* indices) {
    std::vector<int32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](int32_t a, int32_t b) {
      return keys[a] != keys[b] ? keys[a] > keys[b] : a < b;
    });
    std::copy_n(order.begin(), k, indices);
  }
};

}  // namespace kernsmith::reference
