// What a kernel of the form kWindows does at the edges of its tile. Only kernel sources include
// this.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/gemm/gemm.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith {

// The next row to be taken.
struct RowCursor {
  size_t remaining;
  size_t line_start = 0;
  size_t row_in_line = 0;
};

// Points `left` at the next tile's rows, and returns how many tiles it took. Several tiles lie in
// one line, each kRows rows after the last. Past the end it repeats the last row.
template <typename T, size_t kRows>
KERNSMITH_INLINE size_t TakeStrip(const GemmArgs& args, RowCursor& cursor,
                                  const T* (&left)[kRows]) {
  const GemmWindows& windows = args.windows;
  const auto* first = static_cast<const T*>(args.left);
  const T* row = first + cursor.line_start + cursor.row_in_line * args.left_stride;
  const size_t tiles = (windows.line_rows - cursor.row_in_line) / kRows;
  if (tiles != 0) {
    KERNSMITH_UNROLL
    for (size_t r = 0; r < kRows; ++r, row += args.left_stride) left[r] = row;
    cursor.remaining -= tiles * kRows;
    cursor.row_in_line += tiles * kRows;
    if (cursor.row_in_line == windows.line_rows) {
      cursor.row_in_line = 0;
      cursor.line_start += windows.line_stride;
    }
    return tiles;
  }
  KERNSMITH_UNROLL
  for (size_t r = 0; r < kRows; ++r) {
    left[r] = row;
    if (cursor.remaining == 0 || --cursor.remaining == 0) continue;
    row += args.left_stride;
    if (++cursor.row_in_line == windows.line_rows) {
      cursor.row_in_line = 0;
      cursor.line_start += windows.line_stride;
      row = first + cursor.line_start;
    }
  }
  return 1;
}

// a + b. Left to itself, the compiler adds `a` to every row's pointer, and runs out of registers.
KERNSMITH_INLINE size_t OpaqueSum(size_t a, size_t b) {
  size_t sum = a + b;
  asm("" : "+r"(sum));
  return sum;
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

// Copies the top left corner of a tile, out or in. All sizes but `rows` count bytes.
[[gnu::noinline, maybe_unused]] static void CopyCorner(const void* source, size_t source_stride,
                                                       size_t rows, size_t bytes, void* target,
                                                       size_t target_stride) {
  for (size_t r = 0; r < rows; ++r) {
    const uint8_t* from = static_cast<const uint8_t*>(source) + r * source_stride;
    uint8_t* to = static_cast<uint8_t*>(target) + r * target_stride;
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

// The output's sums so far, with zeros around them if the tile is cut.
template <size_t kRows, size_t kColumns>
KERNSMITH_INLINE void LoadCorner(const float* output, size_t output_stride, size_t rows,
                                 size_t columns, float (&tile)[kRows][kColumns]) {
  if (rows < kRows || columns < kColumns) __builtin_memset(tile, 0, sizeof(tile));
  CopyCorner(output, output_stride * sizeof(float), rows,
             (columns < kColumns ? columns : kColumns) * sizeof(float), tile, sizeof(tile[0]));
}

// Stores a whole tile. `results` holds it in row-major order, and stays in registers.
template <size_t kRows, size_t kColumns, typename Vector, size_t kCount, typename T>
KERNSMITH_INLINE void StoreTile(const Vector (&results)[kCount], T* output, size_t output_stride) {
  constexpr size_t kRowBytes = kColumns * sizeof(T);
  // The largest piece that never straddles two vectors.
  constexpr size_t kPiece = (kRowBytes | sizeof(Vector)) & -(kRowBytes | sizeof(Vector));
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
}

// Stores the first `rows` rows of a tile, up to `columns` wide, by way of memory.
template <size_t kColumns, typename Vector, size_t kCount, typename T>
KERNSMITH_INLINE void StoreCorner(const Vector (&results)[kCount], size_t rows, size_t columns,
                                  T* output, size_t output_stride) {
  uint8_t spilled[sizeof(results)];  // Aligning it would cost every tile a frame pointer.
  KERNSMITH_UNROLL
  for (size_t i = 0; i < kCount; ++i)
    simd::StoreUnaligned(spilled + i * sizeof(Vector), results[i]);
  CopyCorner(spilled, kColumns * sizeof(T), rows,
             (columns < kColumns ? columns : kColumns) * sizeof(T), output,
             output_stride * sizeof(T));
}

}  // namespace kernsmith
