// Arithmetic on sizes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace kernsmith {

constexpr size_t DivideRoundUp(size_t value, size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr size_t RoundUp(size_t value, size_t multiple) {
  return DivideRoundUp(value, multiple) * multiple;
}

// The product, or SIZE_MAX if it overflows. No allocation or limit accepts SIZE_MAX.
constexpr size_t SaturatingProduct(std::span<const size_t> factors) {
  size_t product = 1;
  for (const size_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) product = SIZE_MAX;
  }
  return product;
}

constexpr size_t SaturatingProduct(std::initializer_list<size_t> factors) {
  return SaturatingProduct(std::span(factors.begin(), factors.size()));
}

constexpr size_t SaturatingSum(size_t a, size_t b) { return a > SIZE_MAX - b ? SIZE_MAX : a + b; }

}  // namespace kernsmith
