// Sixteen bytes of packed elements, in the compiler's portable vectors. Packing is a few percent
// of a product, so one version at the width that every target has serves all kernels.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/soft_half.h"

namespace kernsmith::chunk {

inline constexpr size_t kBytes = 16;

template <class T>
struct Lanes {
  typedef T Type __attribute__((vector_size(kBytes)));  // NOLINT: GCC ignores it on an alias.
};
using Chunk = Lanes<uint64_t>::Type;

// Reads `count` <= 16 bytes; the rest are zero.
KERNSMITH_INLINE Chunk LoadUpTo(const void* source, size_t count) {
  if (count == kBytes) return simd::LoadUnaligned<Chunk>(source);
  if (count < 8) return Chunk{simd::LoadUpTo8Bytes(source, count), 0};
  return Chunk{simd::LoadUnaligned<uint64_t>(source),
               simd::LoadUpTo8Bytes(static_cast<const std::byte*>(source) + 8, count - 8)};
}

template <class T, size_t kFirst, size_t... kLane>
KERNSMITH_INLINE Chunk ZipFrom(Chunk a, Chunk b, std::index_sequence<kLane...> /*lanes*/) {
  using Vector = typename Lanes<T>::Type;
  return std::bit_cast<Chunk>(
      __builtin_shufflevector(std::bit_cast<Vector>(a), std::bit_cast<Vector>(b),
                              (kFirst + kLane / 2 + kLane % 2 * sizeof...(kLane))...));
}

// Alternates the elements of the low (0) or high (1) halves of a and b.
template <class T, size_t kHalf>
KERNSMITH_INLINE Chunk Zip(Chunk a, Chunk b) {
  constexpr size_t kCount = kBytes / sizeof(T);
  return ZipFrom<T, kHalf * kCount / 2>(a, b, std::make_index_sequence<kCount>());
}

// Reorders [row][element] into [element][row]. With as many rows as elements it transposes.
template <class T, size_t kRows>
KERNSMITH_INLINE void Interleave(Chunk (&rows)[kRows]) {
  KERNSMITH_UNROLL
  for (int round = 0; round < std::countr_zero(kRows); ++round) {
    Chunk zipped[kRows];
    KERNSMITH_UNROLL
    for (size_t i = 0; i < kRows / 2; ++i) {
      zipped[2 * i] = Zip<T, 0>(rows[i], rows[i + kRows / 2]);
      zipped[2 * i + 1] = Zip<T, 1>(rows[i], rows[i + kRows / 2]);
    }
    std::memcpy(rows, zipped, sizeof(zipped));
  }
}

// The conversions of packing. Each turns one element, or up to a chunk's worth, into Target.

template <class T>
struct Copy {
  using Source = T;
  using Target = T;

  T One(const T* source) const { return simd::LoadUnaligned<T>(source); }
  Chunk Load(const T* source, size_t count) const { return LoadUpTo(source, count * sizeof(T)); }
};

// Between int8 and uint8, if `sign` is 0x80.
struct FlipSign {
  using Source = uint8_t;
  using Target = uint8_t;
  uint8_t sign;

  uint8_t One(const uint8_t* source) const { return *source ^ sign; }
  Chunk Load(const uint8_t* source, size_t count) const {
    return LoadUpTo(source, count) ^ (sign * uint64_t{0x0101010101010101});
  }
};

// From 8-bit codes to int16 values. `sign` makes a code unsigned, and `offset` is then its zero.
struct Widen {
  using Source = uint8_t;
  using Target = uint16_t;
  uint8_t sign;
  uint16_t offset;

  uint16_t One(const uint8_t* source) const {
    return static_cast<uint16_t>((*source ^ sign) - offset);
  }
  Chunk Load(const uint8_t* source, size_t count) const {
    const Chunk words = Zip<uint8_t, 0>(FlipSign{sign}.Load(source, count), Chunk{});
    return std::bit_cast<Chunk>(std::bit_cast<Lanes<uint16_t>::Type>(words) - offset);
  }
};

// From f16 to f32, as their bits. Kernels widen the usual orders faster, so this is kept small.
struct WidenHalf {
  using Source = uint16_t;
  using Target = uint32_t;

  [[gnu::noinline]] uint32_t One(const uint16_t* source) const {
    return std::bit_cast<uint32_t>(
        simd::HalfToFloat<float>(uint32_t{Copy<uint16_t>{}.One(source)}));
  }
  [[gnu::noinline]] Chunk Load(const uint16_t* source, size_t count) const {
    const Chunk words = Zip<uint16_t, 0>(Copy<uint16_t>{}.Load(source, count), Chunk{});
    return std::bit_cast<Chunk>(
        simd::HalfToFloat<Lanes<float>::Type>(std::bit_cast<Lanes<uint32_t>::Type>(words)));
  }
};

}  // namespace kernsmith::chunk
