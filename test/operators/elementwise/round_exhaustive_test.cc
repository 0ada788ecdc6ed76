// Every rounding kernel that this CPU runs, on all 2^32 inputs.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "src/kernels/elementwise/f32_round.h"
#include "test/harness/elementwise/awkward_values.h"
#include "test/reference/elementwise/elementwise.h"

namespace kernsmith::testing {
namespace {

// Consecutive floats of one sign and exponent. Three blocks stay in the L1 cache.
using Block = std::array<float, 2048>;

// Calling the C library on every input would cost many times more than the kernels do. Its
// functions are themselves among the scalar variants, so these two shortcuts are checked too.
const Block& Expected(Rounding rounding, const Block& input, Block& storage) {
  if (!(std::abs(input.front()) < 0x1p23f)) return input;  // Whole, infinite or NaN.
  const float first = reference::Round(rounding, input.front());
  if (first == reference::Round(rounding, input.back())) {
    storage.fill(first);  // Rounding is monotonic.
  } else {
    std::transform(input.begin(), input.end(), storage.begin(),
                   [rounding](float x) { return reference::Round(rounding, x); });
  }
  return storage;
}

}  // namespace

void CheckKernel(const F32RoundKernel& kernel) {
  alignas(64) Block input, storage, actual;
  for (uint64_t first = 0; first < uint64_t{1} << 32; first += input.size()) {
    for (uint32_t i = 0; i < input.size(); ++i) {
      input[i] = std::bit_cast<float>(static_cast<uint32_t>(first) + i);
    }
    if (IsSubnormal(input.back()) && FlushesSubnormals(kernel.info)) continue;
    kernel.run(input.size(), input.data(), actual.data());
    const Block& expected = Expected(kernel.rounding, input, storage);
    ASSERT_TRUE(SameValues(actual.data(), expected.data(), input.size()))
        << "in the block from bits " << first;
  }
}

}  // namespace kernsmith::testing
