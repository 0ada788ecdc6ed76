// Integers that sort as numbers do, so that no NaN can upset a sort.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace kernsmith {

template <class T>
  requires std::is_integral_v<T>
constexpr T OrderKey(T value) {
  return value;
}

// The zeros are equal, and a NaN is above infinity.
constexpr int32_t OrderKey(float value) {
  constexpr int32_t kInfinity = 0x7F800000;
  const auto bits = std::bit_cast<int32_t>(value);
  const int32_t magnitude = bits & INT32_MAX;
  const int32_t sign = bits >> 31;  // Without branches, a loop of these is vectorized.
  return magnitude > kInfinity ? INT32_MAX : (magnitude ^ sign) - sign;
}

}  // namespace kernsmith
