// Loads, stores, shuffles and reductions for matrix products, which have too many pairs of element
// and sum types to spell out for each base. They are written once in the compiler's portable
// vectors, over the wrappers of whichever base includes this from its own products.h.
//
// An f16 is held in a uint16_t. Integer sums are unsigned, so that they wrap.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/soft_half.h"

// A tile's step is long enough already, and there are many tiles.
#if defined(__clang__)
#define KERNSMITH_NO_UNROLL _Pragma("clang loop unroll(disable)")
#define KERNSMITH_PRAGMA(text) _Pragma(#text)
#define KERNSMITH_UNROLL_BY(count) KERNSMITH_PRAGMA(clang loop unroll_count(count))
#else
#define KERNSMITH_UNROLL_BY(count) KERNSMITH_NO_UNROLL
#define KERNSMITH_NO_UNROLL _Pragma("GCC unroll 1")
#endif

// A short loop that starts late in a cache line can run a quarter slower on x86.
#if defined(__x86_64__) && __has_cpp_attribute(clang::code_align)
#define KERNSMITH_ALIGN_LOOP [[clang::code_align(64)]]
#else
#define KERNSMITH_ALIGN_LOOP
#endif

namespace kernsmith::simd {

template <typename T, size_t kCount>
struct VectorOf {
  typedef T Type __attribute__((vector_size(kCount * sizeof(T))));  // NOLINT: GCC needs a typedef.
};
template <typename T, size_t kCount>
using Vector = typename VectorOf<T, kCount>::Type;

template <typename A, typename B>
static constexpr bool kIsSame = __is_same(A, B);

template <typename To, typename From>
KERNSMITH_INLINE To BitCast(From from) {
  return __builtin_bit_cast(To, from);
}

KERNSMITH_INLINE size_t Least(size_t a, size_t b) { return a < b ? a : b; }

// Hides a pointer's history from the optimizer. On x86 it would otherwise give every row of a tile
// its own addition, where an indexed address costs nothing.
template <typename T>
KERNSMITH_INLINE const T* Opaque(const T* pointer) {
#if defined(__x86_64__)
  asm("" : "+r"(pointer));
#endif
  return pointer;
}

// As many of the bytes of `from` as fit, then zeros.
template <typename To, typename From>
KERNSMITH_INLINE To Resize(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

#if !defined(KERNSMITH_CONVERTS_HALVES)
KERNSMITH_INLINE VecF32 LoadHalvesAsFloats(const uint16_t* source) {
  using Words = Vector<uint32_t, kLanes>;
  const auto halves = LoadUnaligned<Vector<uint16_t, kLanes>>(source);
  return BitCast<VecF32>(
      HalfToFloat<Vector<float, kLanes>>(__builtin_convertvector(halves, Words)));
}

KERNSMITH_INLINE void StoreFloatsAsHalves(uint16_t* target, VecF32 v) {
  using Halves = Vector<uint16_t, kLanes>;
  const auto words = FloatToHalf<Vector<uint32_t, kLanes>>(BitCast<Vector<float, kLanes>>(v));
  StoreUnaligned(target, __builtin_convertvector(words, Halves));
}
#endif

// With masks, part of a vector costs no more than all of it, and is not worth a branch.
constexpr bool kHasMasks = kLanes == 16;

// Reads `count` <= kCount elements; the rest are zero.
template <size_t kCount, typename T>
KERNSMITH_INLINE Vector<T, kCount> LoadFirst(const T* source, size_t count) {
  using Elements = Vector<T, kCount>;
  if ((!kHasMasks || __builtin_constant_p(count)) && count == kCount) {
    return LoadUnaligned<Elements>(source);
  }
  return Resize<Elements>(LoadBytesPartial(source, count * sizeof(T)));
}

template <typename T, typename Elements>
KERNSMITH_INLINE void StoreFirst(T* target, Elements elements, size_t count) {
  if (__builtin_constant_p(count)) {
    __builtin_memcpy(target, &elements, count * sizeof(T));
  } else if (!kHasMasks && count * sizeof(T) == sizeof(Elements)) {
    StoreUnaligned(target, elements);
  } else {
    StoreBytesPartial(target, Resize<VecBytes>(elements), count * sizeof(T));
  }
}

// Reads `count` <= kCount elements into lanes of another type; the rest are zero.
template <typename Lane, size_t kCount, typename T>
KERNSMITH_INLINE Vector<Lane, kCount> LoadAs(const T* source, size_t count = kCount) {
  using Lanes = Vector<Lane, kCount>;
  const auto elements = LoadFirst<kCount>(source, count);
  if constexpr (sizeof(T) == sizeof(Lane)) {
    return BitCast<Lanes>(elements);
  } else if constexpr (kIsSame<Lane, float>) {
    const auto halves = Resize<Vector<T, kLanes>>(elements);
    return Resize<Lanes>(LoadHalvesAsFloats(reinterpret_cast<const T*>(&halves)));
  } else {
    return __builtin_convertvector(elements, Lanes);
  }
}

// Writes the first `count` lanes as elements of another type: floats round and integers wrap.
template <typename T, typename Lanes>
KERNSMITH_INLINE void StoreAs(T* target, Lanes lanes, size_t count) {
  constexpr size_t kCount = sizeof(Lanes) / sizeof(lanes[0]);
  if constexpr (sizeof(T) == sizeof(lanes[0])) {
    StoreFirst(target, lanes, count);
  } else if constexpr (kIsSame<T, uint16_t>) {
    T halves[kLanes];
    StoreFloatsAsHalves(halves, Resize<VecF32>(lanes));
    StoreFirst(target, LoadUnaligned<Vector<T, kCount>>(halves), count);
  } else {
    using Elements = Vector<T, kCount>;
    StoreFirst(target, __builtin_convertvector(lanes, Elements), count);
  }
}

// One element, converted, in every lane.
template <typename Lane, size_t kCount, typename T>
KERNSMITH_INLINE Vector<Lane, kCount> SplatAs(const T* source) {
  if constexpr (kIsSame<T, uint16_t>) {
    const auto halves = Vector<T, kCount>{} + *source;
    return LoadAs<Lane, kCount>(reinterpret_cast<const T*>(&halves));
  } else {
    return static_cast<Lane>(*source) - Vector<Lane, kCount>{};  // Unlike adding 0, keeps -0.
  }
}

// `kGroup` adjacent elements in every lane.
template <size_t kGroup, typename T>
KERNSMITH_INLINE auto SplatGroup(const T* source) {
  if constexpr (kGroup == 1) {
    return SplatAs<float, kLanes>(source);
  } else {
    return Splat(LoadUnaligned<int32_t>(source));
  }
}

// The register that sums products with `Columns`.
template <typename Columns>
struct SumsFor {
  using Type = VecI32;
};
#if defined(__AVXVNNI__) || defined(__AVX512VNNI__)
template <>
struct SumsFor<int16_t> {
  using Type = FusedSums;
};
#endif

// Adds products to sums, as many to a lane as it takes to fill it. Lanes that hold several
// elements go to the base's own instruction, which takes `Columns`.
template <typename Columns, typename Lanes, typename Left, typename Right>
KERNSMITH_INLINE Lanes MultiplyAdd(Lanes sums, Left left, Right right) {
  if constexpr (kIsSame<Lanes, Vector<float, kLanes>>) {
    return BitCast<Lanes>(
        MulAdd(BitCast<VecF32>(left), BitCast<VecF32>(right), BitCast<VecF32>(sums)));
  } else if constexpr (kIsSame<Columns, void>) {
    return sums + left * right;
  } else {
    using Operand = decltype(LoadColumns(static_cast<const Columns*>(nullptr)));
    using Register = typename SumsFor<Columns>::Type;
    return BitCast<Lanes>(
        AddProducts(BitCast<Register>(sums), BitCast<Operand>(left), BitCast<Operand>(right)));
  }
}

// The sum of the lanes of a, then of b, c and d.
template <typename Lanes>
KERNSMITH_INLINE auto SumEachOfFour(Lanes a, Lanes b, Lanes c, Lanes d) {
  constexpr size_t kCount = sizeof(Lanes) / sizeof(a[0]);
  if constexpr (kCount == 16) {
    const auto fold = [](Lanes v) {
      return __builtin_shufflevector(v, v, 0, 1, 2, 3, 4, 5, 6, 7) +
             __builtin_shufflevector(v, v, 8, 9, 10, 11, 12, 13, 14, 15);
    };
    return SumEachOfFour(fold(a), fold(b), fold(c), fold(d));
  } else if constexpr (kCount == 8) {
    // These shuffles stay within 128-bit halves, which only the last step joins.
    const auto pair = [](Lanes x, Lanes y) {
      return __builtin_shufflevector(x, y, 0, 8, 1, 9, 4, 12, 5, 13) +
             __builtin_shufflevector(x, y, 2, 10, 3, 11, 6, 14, 7, 15);
    };
    const Lanes ab = pair(a, b);
    const Lanes cd = pair(c, d);
    const Lanes all = __builtin_shufflevector(ab, cd, 0, 1, 8, 9, 4, 5, 12, 13) +
                      __builtin_shufflevector(ab, cd, 2, 3, 10, 11, 6, 7, 14, 15);
    return __builtin_shufflevector(all, all, 0, 1, 2, 3) +
           __builtin_shufflevector(all, all, 4, 5, 6, 7);
  } else {
    const auto pair = [](Lanes x, Lanes y) {
      return __builtin_shufflevector(x, y, 0, 4, 1, 5) + __builtin_shufflevector(x, y, 2, 6, 3, 7);
    };
    const Lanes ab = pair(a, b);
    const Lanes cd = pair(c, d);
    return __builtin_shufflevector(ab, cd, 0, 1, 4, 5) +
           __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
  }
}

// Alternates the elements of the halves of a and b that begin at kFirst.
template <size_t kFirst, typename Elements>
KERNSMITH_INLINE Elements Zip(Elements a, Elements b) {
  constexpr size_t kCount = sizeof(a) / sizeof(a[0]);
  constexpr size_t kA = kFirst, kB = kFirst + kCount;
  if constexpr (kCount == 2) {
    return __builtin_shufflevector(a, b, kA, kB);
  } else if constexpr (kCount == 4) {
    return __builtin_shufflevector(a, b, kA, kB, kA + 1, kB + 1);
  } else if constexpr (kCount == 8) {
    return __builtin_shufflevector(a, b, kA, kB, kA + 1, kB + 1, kA + 2, kB + 2, kA + 3, kB + 3);
  } else {
    return __builtin_shufflevector(a, b, kA, kB, kA + 1, kB + 1, kA + 2, kB + 2, kA + 3, kB + 3,
                                   kA + 4, kB + 4, kA + 5, kB + 5, kA + 6, kB + 6, kA + 7, kB + 7);
  }
}

// Reorders [row][element] into [element][row]. With as many rows as elements it transposes.
template <typename Elements, size_t kRows>
KERNSMITH_INLINE void ZipRows([[maybe_unused]] Elements (&rows)[kRows]) {
  if constexpr (kRows > 1) {
    constexpr size_t kHalf = sizeof(Elements) / sizeof(rows[0][0]) / 2;
    KERNSMITH_UNROLL
    for (size_t round = 0; round < __builtin_ctz(kRows); ++round) {
      Elements zipped[kRows];
      KERNSMITH_UNROLL
      for (size_t i = 0; i < kRows / 2; ++i) {
        zipped[2 * i] = Zip<0>(rows[i], rows[i + kRows / 2]);
        zipped[2 * i + 1] = Zip<kHalf>(rows[i], rows[i + kRows / 2]);
      }
      __builtin_memcpy(rows, zipped, sizeof(zipped));
    }
  }
}

// Columns that are stored narrower than the steps of scalar/dot.h multiply them.
enum class StoredInt8 : int8_t {};
enum class StoredBfloat16 : uint16_t {};

KERNSMITH_INLINE auto LoadColumns(const StoredInt8* right) {
  using Columns = decltype(LoadColumns(static_cast<const int16_t*>(nullptr)));
  constexpr size_t kCount = sizeof(Columns) / sizeof(int16_t);
  return BitCast<Columns>(LoadAs<int16_t, kCount>(reinterpret_cast<const int8_t*>(right)));
}

KERNSMITH_INLINE VecF32 LoadColumns(const StoredBfloat16* right) {
  return BitCast<VecF32>(LoadAs<uint32_t, kLanes>(reinterpret_cast<const uint16_t*>(right)) << 16);
}

// f16 operands with f32 sums.
KERNSMITH_INLINE VecF32 LoadColumns(const uint16_t* right) { return LoadHalvesAsFloats(right); }
KERNSMITH_INLINE VecF32 BroadcastGroup(const uint16_t* left) {
  return BitCast<VecF32>(SplatAs<float, kLanes>(left));
}

}  // namespace kernsmith::simd
