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
  if (magnitude > kInfinity) return INT32_MAX;
  return bits < 0 ? -magnitude : magnitude;
}

constexpr float FloatOfKey(int32_t key) {
  return key < 0 ? -std::bit_cast<float>(-key) : std::bit_cast<float>(key);
}

}  // namespace kernsmith
