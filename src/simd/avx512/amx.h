// AMX: eight matrix registers of up to 16 rows by 64 bytes, and their products.
//
// Registers 0 to 3 hold sums, 4 and 5 rows of the left side, and 6 and 7 the two halves of a panel
// of 32 columns in groups of 4. It is assembly because GCC's intrinsics do not say that they touch
// memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/avx512/int.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

constexpr size_t kMatrixRows = 16;
constexpr size_t kPanelGroupBytes = 128;

#if !defined(KERNSMITH_STAND_IN)
KERNSMITH_INLINE void LoadMatrixShapes(const void* shapes) {
  asm volatile("ldtilecfg (%0)" : : "r"(shapes) : "memory");
}

// The operating system then has no matrices to save.
KERNSMITH_INLINE void ReleaseMatrices() { asm volatile("tilerelease"); }

template <int kMatrix>
KERNSMITH_INLINE void ZeroMatrix() {
  asm volatile("tilezero %%tmm%c0" : : "i"(kMatrix));
}

template <int kMatrix>
KERNSMITH_INLINE void LoadMatrix(const void* source, size_t stride) {
  asm volatile("tileloadd (%0,%1), %%tmm%c2" : : "r"(source), "r"(stride), "i"(kMatrix) : "memory");
}

// The same, for what passes through and should not displace the rest from L1.
template <int kMatrix>
KERNSMITH_INLINE void StreamMatrix(const void* source, size_t stride) {
  asm volatile("tileloaddt1 (%0,%1), %%tmm%c2"
               :
               : "r"(source), "r"(stride), "i"(kMatrix)
               : "memory");
}

template <int kMatrix>
KERNSMITH_INLINE void StoreMatrix(void* target, size_t stride) {
  asm volatile("tilestored %%tmm%c2, (%0,%1)"
               :
               : "r"(target), "r"(stride), "i"(kMatrix)
               : "memory");
}

// The right side is int8.
template <int kSums, int kLeft, int kRight, class Left>
KERNSMITH_INLINE void AddMatrixProduct() {
  if constexpr (kIsSigned<Left>) {
    asm volatile("tdpbssd %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(kSums), "i"(kLeft), "i"(kRight));
  } else {
    asm volatile("tdpbusd %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(kSums), "i"(kLeft), "i"(kRight));
  }
}
#endif

// For strips of `rows` rows, and steps of `depth` bytes.
KERNSMITH_INLINE void ConfigureMatrices(size_t rows, size_t depth) {
  struct {
    uint8_t palette = 1;
    uint8_t reserved[15] = {};
    uint16_t row_bytes[16] = {};
    uint8_t rows[16] = {};
  } shapes;
  KERNSMITH_UNROLL
  for (size_t m = 0; m < 8; ++m) {
    shapes.row_bytes[m] = static_cast<uint16_t>(m == 4 || m == 5 ? depth : 64);
    shapes.rows[m] = static_cast<uint8_t>(m < 6 ? rows : depth / 4);
  }
  LoadMatrixShapes(&shapes);
}

// Rows in strips of one height, since changing it takes as long as a tile. The last strip backs up
// to end with the rows.
struct Strips {
  size_t count;
  size_t height;
  size_t last_start;
};

KERNSMITH_INLINE Strips CutIntoStrips(size_t rows) {
  const size_t count = (rows + kMatrixRows - 1) / kMatrixRows;
  const size_t height = (rows + count - 1) / count;
  return {count, height, rows - height};
}

KERNSMITH_INLINE size_t StripStart(const Strips& strips, size_t strip) {
  return strip * strips.height < strips.last_start ? strip * strips.height : strips.last_start;
}

// A tile is one or two strips by a panel.
using StripSums = int32_t[kMatrixRows][2 * kLanes];

KERNSMITH_INLINE void ZeroSums() {
  ZeroMatrix<0>();
  ZeroMatrix<1>();
  ZeroMatrix<2>();
  ZeroMatrix<3>();
}

// Which side comes from L2 while the other stays in L1.
enum class Streams { kLeft, kRight };

template <int kMatrix, Streams kStreams>
KERNSMITH_INLINE void LoadOperand(const void* source, size_t stride) {
  if constexpr ((kMatrix < 6) == (kStreams == Streams::kLeft)) {
    StreamMatrix<kMatrix>(source, stride);
  } else {
    LoadMatrix<kMatrix>(source, stride);
  }
}

template <Streams kStreams, class Left>
KERNSMITH_INLINE void AddFirstStrip(const Left* left, size_t stride, const int8_t* right) {
  LoadOperand<4, kStreams>(left, stride);
  LoadOperand<6, kStreams>(right, kPanelGroupBytes);
  AddMatrixProduct<0, 4, 6, Left>();
  LoadOperand<7, kStreams>(right + kByteLanes, kPanelGroupBytes);
  AddMatrixProduct<1, 4, 7, Left>();
}

// By the right side that the first has loaded.
template <Streams kStreams, class Left>
KERNSMITH_INLINE void AddSecondStrip(const Left* left, size_t stride) {
  LoadOperand<5, kStreams>(left, stride);
  AddMatrixProduct<2, 5, 6, Left>();
  AddMatrixProduct<3, 5, 7, Left>();
}

KERNSMITH_INLINE void StoreSums(StripSums* sums, size_t strips) {
  StoreMatrix<0>(sums[0][0], sizeof(sums[0][0]));
  StoreMatrix<1>(sums[0][0] + kLanes, sizeof(sums[0][0]));
  if (strips == 1) return;
  StoreMatrix<2>(sums[1][0], sizeof(sums[0][0]));
  StoreMatrix<3>(sums[1][0] + kLanes, sizeof(sums[0][0]));
}

// The first `count` bytes of one half of `v`. A masked store is slow if the whole vector would
// straddle two cache lines.
template <size_t kHalf>
KERNSMITH_INLINE void StoreHalf(uint8_t* target, VecBytes v, size_t count) {
  if constexpr (kHalf == 1) v = _mm512_shuffle_i64x2(v, v, 0xEE);
  if (count == kByteLanes / 2) [[likely]]
    return StoreUnaligned(target, _mm512_castsi512_si256(v));
  StoreBytesPartial(target, v, count);
}

KERNSMITH_INLINE VecI32 SubBytes(VecI32 v, int amount) {
  return _mm512_sub_epi8(v, SplatBytes(amount));
}

}  // namespace kernsmith::simd
