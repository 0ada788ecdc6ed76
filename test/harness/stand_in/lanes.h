// Building blocks for imitating an instruction, lane by lane or half by half.
#pragma once

#include <cstddef>
#include <cstdint>

// Out of line, since a kernel calls each hundreds of times and is built more often than it is run.
#define KERNSMITH_IMITATION [[maybe_unused]] static __attribute__((noinline))

namespace kernsmith::stand_in {

// A vector, seen as an array of `T`.
template <class T, class Vector>
struct Lanes {
  static constexpr size_t kCount = sizeof(Vector) / sizeof(T);
  T at[kCount];
};

template <class T, class Vector>
static Lanes<T, Vector> LanesOf(Vector v) {
  return __builtin_bit_cast(Lanes<T, Vector>, v);
}

// The vector whose lane i, of type `T`, is lane(i).
template <class Vector, class T, class Lane>
static Vector Tabulate(Lane lane) {
  Lanes<T, Vector> lanes;
  for (size_t i = 0; i < lanes.kCount; ++i) lanes.at[i] = static_cast<T>(lane(i));
  return __builtin_bit_cast(Vector, lanes);
}

// Like the instructions, these two touch no byte of a lane whose bit is clear.
template <class T, class Vector>
static Vector MaskedLoad(Vector otherwise, uint64_t mask, const void* source) {
  auto lanes = LanesOf<T>(otherwise);
  for (size_t i = 0; i < lanes.kCount; ++i) {
    if (mask >> i & 1) {
      __builtin_memcpy(&lanes.at[i], static_cast<const char*>(source) + i * sizeof(T), sizeof(T));
    }
  }
  return __builtin_bit_cast(Vector, lanes);
}

template <class T, class Vector>
static void MaskedStore(void* target, uint64_t mask, Vector v) {
  const auto lanes = LanesOf<T>(v);
  for (size_t i = 0; i < lanes.kCount; ++i) {
    if (mask >> i & 1) {
      __builtin_memcpy(static_cast<char*>(target) + i * sizeof(T), &lanes.at[i], sizeof(T));
    }
  }
}

}  // namespace kernsmith::stand_in
