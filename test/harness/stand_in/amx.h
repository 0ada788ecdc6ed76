// AMX on AVX2: the instructions of src/simd/avx512/amx.h, on matrices in memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "test/harness/stand_in/avx512vbmi.h"

namespace kernsmith::simd {
namespace {

struct MatrixUnit {
  // As ldtilecfg reads them.
  struct {
    uint8_t palette;
    uint8_t reserved[15];
    uint16_t row_bytes[16];
    uint8_t rows[16];
  } shapes;
  uint8_t matrices[8][16][64];
} unit;

[[maybe_unused]] void LoadMatrixShapes(const void* shapes) {
  unit = {};
  __builtin_memcpy(&unit.shapes, shapes, sizeof(unit.shapes));
}

[[maybe_unused]] void ReleaseMatrices() { unit.shapes = {}; }

template <int kMatrix>
void ZeroMatrix() {
  __builtin_memset(unit.matrices[kMatrix], 0, sizeof(unit.matrices[kMatrix]));
}

template <int kMatrix>
void LoadMatrix(const void* source, size_t stride) {
  for (size_t r = 0; r < unit.shapes.rows[kMatrix]; ++r) {
    __builtin_memcpy(unit.matrices[kMatrix][r], static_cast<const uint8_t*>(source) + r * stride,
                     unit.shapes.row_bytes[kMatrix]);
  }
}

template <int kMatrix>
void StreamMatrix(const void* source, size_t stride) {
  LoadMatrix<kMatrix>(source, stride);
}

template <int kMatrix>
void StoreMatrix(void* target, size_t stride) {
  for (size_t r = 0; r < unit.shapes.rows[kMatrix]; ++r) {
    __builtin_memcpy(static_cast<uint8_t*>(target) + r * stride, unit.matrices[kMatrix][r],
                     unit.shapes.row_bytes[kMatrix]);
  }
}

template <int kSums, int kLeft, int kRight, class Left>
void AddMatrixProduct() {
  const auto& shapes = unit.shapes;
  if (shapes.palette != 1 || shapes.rows[kSums] != shapes.rows[kLeft] ||
      shapes.row_bytes[kLeft] != 4 * shapes.rows[kRight]) {
    __builtin_trap();
  }
  for (size_t r = 0; r < shapes.rows[kSums]; ++r) {
    uint32_t sums[16];
    __builtin_memcpy(sums, unit.matrices[kSums][r], sizeof(sums));
    for (size_t k = 0; k < shapes.row_bytes[kLeft]; ++k) {
      const auto left = static_cast<Left>(unit.matrices[kLeft][r][k]);
      for (size_t n = 0; n < 16; ++n) {
        sums[n] += left * static_cast<int8_t>(unit.matrices[kRight][k / 4][4 * n + k % 4]);
      }
    }
    __builtin_memcpy(unit.matrices[kSums][r], sums, sizeof(sums));
  }
}

}  // namespace
}  // namespace kernsmith::simd
