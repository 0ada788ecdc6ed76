// Operations across lanes, and sums whose order does not depend on the width of a vector. They are
// written once over the wrappers of whichever base includes this from its own across.h. That file
// adds:
//
//   MulHighRoundedLanes(a, b)   a * b / 2^31 with ties up, unless both are INT32_MIN
//   LookUp(table, indices)      table[index] in each lane
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"

#define KERNSMITH_INLINE_LAMBDA __attribute__((always_inline))

namespace kernsmith::simd {

constexpr float kInfinity = __builtin_inff();

KERNSMITH_INLINE size_t Fewer(size_t a, size_t b) { return a < b ? a : b; }

KERNSMITH_INLINE VecI32 LaneNumbers() {
  static constexpr int32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return Load(kNumbers);
}

// These three take a `count` of at most kLanes, and cost nothing extra for a constant kLanes.
KERNSMITH_INLINE VecF32 LoadUpTo(const float* source, size_t count) {
  return count == kLanes ? Load(source) : LoadPartial(source, count);
}
KERNSMITH_INLINE void StoreUpTo(float* target, VecF32 v, size_t count) {
  count == kLanes ? Store(target, v) : StorePartial(target, v, count);
}
KERNSMITH_INLINE VecF32 KeepFirst(VecF32 v, size_t count, VecF32 others) {
  if (count == kLanes) return v;
  return Select(Less(ToFloat(LaneNumbers()), ToFloat(Splat(static_cast<int32_t>(count)))), v,
                others);
}

// Calls body(offset, count) for each vector of an array.
template <class Body>
KERNSMITH_INLINE void ForEachVector(size_t size, Body body) {
  size_t offset = 0;
  for (; offset + kLanes <= size; offset += kLanes) body(offset, kLanes);
  if (kLanes > 1 && offset < size) body(offset, size - offset);
}

// Cuts a and b into blocks of kBlock lanes. The result is a0 b0 a2 b2 ..., or if kOdd a1 b1 a3 ...
template <size_t kBlock, bool kOdd, size_t... kLane, class Vec>
KERNSMITH_INLINE Vec AlternateBlocks(Vec a, Vec b) {
  if constexpr (sizeof...(kLane) < kLanes) {
    return AlternateBlocks<kBlock, kOdd, kLane..., sizeof...(kLane)>(a, b);
  } else {
    return __builtin_shufflevector(
        a, b, ((kLane & kBlock) != 0 ? kLanes + kLane - kBlock : kLane) + (kOdd ? kBlock : 0)...);
  }
}

// Transposes kLanes vectors in place.
template <size_t kBlock = kLanes / 2>
KERNSMITH_INLINE void TransposeLanes(VecF32* v) {
  if constexpr (kBlock > 0) {
    KERNSMITH_UNROLL
    for (size_t i = 0; i < kLanes; ++i) {
      if ((i & kBlock) != 0) continue;
      const VecF32 even = AlternateBlocks<kBlock, false>(v[i], v[i + kBlock]);
      v[i + kBlock] = AlternateBlocks<kBlock, true>(v[i], v[i + kBlock]);
      v[i] = even;
    }
    TransposeLanes<kBlock / 2>(v);
  }
}

// Combines the low half of the lanes with the high half, and so on, down to one.
template <size_t kBlock = kLanes / 2, class Combine>
KERNSMITH_INLINE float FoldLanes(VecF32 v, Combine combine) {
  if constexpr (kBlock > 0) {
    return FoldLanes<kBlock / 2>(combine(v, AlternateBlocks<kBlock, true>(v, v)), combine);
  } else {
    return LoadUnaligned<float>(&v);
  }
}

// Lane i of the result is the sum of the lanes of v[i], in the order of FoldLanes. Overwrites the
// kLanes vectors of `v`.
template <size_t kBlock = kLanes / 2>
KERNSMITH_INLINE VecF32 SumEachVector(VecF32* v) {
  if constexpr (kBlock > 0) {
    KERNSMITH_UNROLL
    for (size_t i = 0; i < kBlock; ++i) {
      v[i] = Add(AlternateBlocks<kBlock, false>(v[i], v[i + kBlock]),
                 AlternateBlocks<kBlock, true>(v[i], v[i + kBlock]));
    }
    return SumEachVector<kBlock / 2>(v);
  } else {
    return v[0];
  }
}

constexpr auto kAdd = [](VecF32 a, VecF32 b) KERNSMITH_INLINE_LAMBDA { return Add(a, b); };
constexpr auto kMax = [](VecF32 a, VecF32 b) KERNSMITH_INLINE_LAMBDA { return Max(a, b); };

// Element i of a row goes to chain i % kChains on every base, so that every base rounds alike.
constexpr size_t kChains = 16;
constexpr size_t kChainVectors = kChains / kLanes;

// Folds kChainVectors vectors into one, in the order that FoldLanes continues.
template <size_t kHalf = kChainVectors / 2, class Combine>
KERNSMITH_INLINE VecF32 FoldChains(VecF32* chains, Combine combine) {
  if constexpr (kHalf > 0) {
    KERNSMITH_UNROLL
    for (size_t v = 0; v < kHalf; ++v) chains[v] = combine(chains[v], chains[v + kHalf]);
    return FoldChains<kHalf / 2>(chains, combine);
  } else {
    return chains[0];
  }
}

// Combines the elements from `first` to `end`, which term(offset, count) gives a vector at a time.
template <class Combine, class Term>
KERNSMITH_INLINE float FoldRow(size_t first, size_t end, float identity, Combine combine,
                               Term term) {
  VecF32 chains[kChainVectors];
  KERNSMITH_UNROLL
  for (size_t v = 0; v < kChainVectors; ++v) chains[v] = Splat(identity);
  for (; first + kChains <= end; first += kChains) {
    KERNSMITH_UNROLL
    for (size_t v = 0; v < kChainVectors; ++v) {
      chains[v] = combine(chains[v], term(first + v * kLanes, kLanes));
    }
  }
  if (first < end) {
    VecF32 rest[kChainVectors];
    KERNSMITH_UNROLL
    for (size_t v = 0; v < kChainVectors; ++v) rest[v] = Splat(identity);
#pragma GCC unroll 1
    for (size_t v = 0; v < kChainVectors && first < end; ++v, first += kLanes) {
      const size_t count = Fewer(kLanes, end - first);
      rest[v] = KeepFirst(term(first, count), count, Splat(identity));
    }
    KERNSMITH_UNROLL
    for (size_t v = 0; v < kChainVectors; ++v) chains[v] = combine(chains[v], rest[v]);
  }
  return FoldLanes(FoldChains(chains, combine), combine);
}

// A chain takes this many floats before it is emptied into a double. The error of a sum thus does
// not grow with its length.
constexpr size_t kChainLength = 64;

template <class Term>
KERNSMITH_INLINE float SumRow(size_t size, Term term) {
  constexpr size_t kRun = kChains * kChainLength;
  double total = 0;
  for (size_t first = 0; first < size; first += kRun) {
    total += FoldRow(first, first + Fewer(kRun, size - first), 0.0f, kAdd, term);
  }
  return static_cast<float>(total);
}

// A sum in each lane. Call EndRun after at most kChainLength terms, and before Total.
namespace {
struct LaneSums {
  // NOLINTBEGIN(modernize-use-using): GCC needs a typedef.
  typedef float Floats __attribute__((vector_size(kLanes * sizeof(float))));
  typedef double Doubles __attribute__((vector_size(kLanes * sizeof(double))));
  // NOLINTEND(modernize-use-using)

  KERNSMITH_INLINE_LAMBDA void Take(VecF32 term) { run = Add(run, term); }
  KERNSMITH_INLINE_LAMBDA void EndRun() {
    total += __builtin_convertvector(__builtin_bit_cast(Floats, run), Doubles);
    run = Splat(0.0f);
  }
  KERNSMITH_INLINE_LAMBDA VecF32 Total() const {
    return __builtin_bit_cast(VecF32, __builtin_convertvector(total, Floats));
  }

  VecF32 run = Splat(0.0f);
  Doubles total = {};
};
}  // namespace

}  // namespace kernsmith::simd
