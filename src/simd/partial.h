// Unaligned and partial memory access through integer registers. Every target is little-endian.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"

namespace kernsmith::simd {

template <typename T>
KERNSMITH_INLINE T LoadUnaligned(const void* source) {
  T value;
  __builtin_memcpy(&value, source, sizeof(value));
  return value;
}

template <typename T>
KERNSMITH_INLINE void StoreUnaligned(void* target, T value) {
  __builtin_memcpy(target, &value, sizeof(value));
}

// Returns `count` <= 8 bytes, zero-extended. Two overlapping loads replace a ladder of branches.
KERNSMITH_INLINE uint64_t LoadUpTo8Bytes(const void* source, size_t count) {
  const auto* bytes = static_cast<const uint8_t*>(source);
  if (count >= 4) {
    const uint64_t last = LoadUnaligned<uint32_t>(bytes + count - 4);
    return LoadUnaligned<uint32_t>(bytes) | last << (8 * (count - 4));
  }
  if (count >= 2) {
    const uint32_t last = LoadUnaligned<uint16_t>(bytes + count - 2);
    return LoadUnaligned<uint16_t>(bytes) | last << (8 * (count - 2));
  }
  return count == 0 ? 0 : bytes[0];
}

// Stores the low `count` <= 8 bytes of `value`.
KERNSMITH_INLINE void StoreUpTo8Bytes(void* target, uint64_t value, size_t count) {
  auto* bytes = static_cast<uint8_t*>(target);
  if (count >= 4) {
    StoreUnaligned(bytes, static_cast<uint32_t>(value));
    StoreUnaligned(bytes + count - 4, static_cast<uint32_t>(value >> (8 * (count - 4))));
  } else if (count >= 2) {
    StoreUnaligned(bytes, static_cast<uint16_t>(value));
    StoreUnaligned(bytes + count - 2, static_cast<uint16_t>(value >> (8 * (count - 2))));
  } else if (count == 1) {
    bytes[0] = static_cast<uint8_t>(value);
  }
}

// Whether T, which is int8_t or uint8_t, is the signed one.
template <typename T>
static constexpr bool kIsSigned = static_cast<T>(-1) < 0;

}  // namespace kernsmith::simd
