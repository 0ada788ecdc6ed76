// Inputs that float kernels get wrong, and how to compare what comes out.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "src/kernels/kernel_info.h"

namespace kernsmith::testing {

// Both signs of: zero, subnormals, the ends of the normal range, infinity, NaN, ties and more.
std::vector<float> AwkwardFloats();
std::vector<uint16_t> AwkwardHalves();

// Whether the kernel may read or write an f32 subnormal as zero, as 32-bit Arm's NEON does.
bool FlushesSubnormals(const KernelInfo& kernel);
bool IsSubnormal(float value);

// Bit for bit, except that any float NaN, or f16 NaN in a uint16_t, equals any other.
template <class T>
::testing::AssertionResult SameValues(const T* actual, const T* expected, size_t count);

}  // namespace kernsmith::testing
