// What every GEMM kernel does at the edges of its tile. Only kernel sources include this.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/gemm/gemm.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith {

// The next row to be taken.
struct RowCursor {
  size_t line_start = 0;
  size_t row_in_line = 0;
};

// Points `left` at the next rows, of `remaining`. Past the end it repeats the last row.
template <typename T, size_t kRows>
KERNSMITH_INLINE void TakeRows(const GemmRows& rows, size_t remaining, RowCursor& cursor,
                               const T* (&left)[kRows]) {
  const auto* first = static_cast<const T*>(rows.first);
  if (cursor.row_in_line + kRows < rows.line_rows) [[likely]] {
    const T* row = first + cursor.line_start + cursor.row_in_line * rows.row_stride;
    KERNSMITH_UNROLL
    for (size_t r = 0; r < kRows; ++r, row += rows.row_stride) left[r] = row;
    cursor.row_in_line += kRows;
    return;
  }
  KERNSMITH_UNROLL
  for (size_t r = 0; r < kRows; ++r) {
    left[r] = first + cursor.line_start + cursor.row_in_line * rows.row_stride;
    if (r + 1 < remaining && ++cursor.row_in_line == rows.line_rows) {
      cursor = {.line_start = cursor.line_start + rows.line_stride};
    }
  }
}

// The same as `codes`, given `only_saturates`, in constants that the compiler folds away.
KERNSMITH_INLINE OutputParams SaturatingParams(const OutputParams& codes) {
  return {.zero_point = codes.zero_point,
          .min = codes.min,
          .max = codes.max,
          .zero_above_min_x2 = 0,
          .max_above_min_x4 = -1,
          .min_x4 = codes.min_x4};
}

// Copies the top left corner of a tile. All sizes but `rows` count bytes.
[[gnu::noinline, maybe_unused]] static void CopyCorner(const void* tile, size_t tile_stride,
                                                       size_t rows, size_t bytes, void* output,
                                                       size_t output_stride) {
  for (size_t r = 0; r < rows; ++r) {
    const uint8_t* from = static_cast<const uint8_t*>(tile) + r * tile_stride;
    uint8_t* to = static_cast<uint8_t*>(output) + r * output_stride;
    if (bytes >= 16) {
      for (size_t i = 0; i < bytes; i += 16) {
        const size_t start = i + 16 < bytes ? i : bytes - 16;
        __builtin_memcpy(to + start, from + start, 16);
      }
    } else if (bytes >= 8) {
      __builtin_memcpy(to, from, 8);
      __builtin_memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else {
      simd::StoreUpTo8Bytes(to, simd::LoadUpTo8Bytes(from, bytes), bytes);
    }
  }
}

// Stores as much of a tile as lies inside the output. `results` is the tile in row-major order,
// and stays in registers: only the path for edges goes through memory.
template <size_t kRows, size_t kColumns, typename Vector, size_t kCount, typename T>
KERNSMITH_INLINE void StoreTile(const Vector (&results)[kCount], size_t rows, size_t columns,
                                T* output, size_t output_stride) {
  constexpr size_t kRowBytes = kColumns * sizeof(T);
  // The largest piece that never straddles two vectors.
  constexpr size_t kPiece = (kRowBytes | sizeof(Vector)) & -(kRowBytes | sizeof(Vector));
  if (rows >= kRows && columns >= kColumns) [[likely]] {
    if (kPiece < sizeof(Vector) && output_stride == kColumns) {
      KERNSMITH_UNROLL
      for (size_t at = 0; at < kRows * kRowBytes; at += sizeof(Vector)) {
        const size_t rest = kRows * kRowBytes - at;
        __builtin_memcpy(output + at / sizeof(T), &results[at / sizeof(Vector)],
                         rest < sizeof(Vector) ? rest : sizeof(Vector));
      }
      return;
    }
    KERNSMITH_UNROLL
    for (size_t at = 0; at < kRows * kRowBytes; at += kPiece) {
      __builtin_memcpy(output + at / kRowBytes * output_stride + at % kRowBytes / sizeof(T),
                       reinterpret_cast<const uint8_t*>(results) + at, kPiece);
    }
    return;
  }
  Vector spilled[kCount];
  KERNSMITH_UNROLL
  for (size_t i = 0; i < kCount; ++i) spilled[i] = results[i];
  CopyCorner(spilled, kRowBytes, rows < kRows ? rows : kRows,
             (columns < kColumns ? columns : kColumns) * sizeof(T), output,
             output_stride * sizeof(T));
}

}  // namespace kernsmith
