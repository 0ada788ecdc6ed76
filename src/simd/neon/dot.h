// The inner step of a matrix product, 4 columns a vector, with NEON. See src/simd/scalar/dot.h.
#pragma once

#include <arm_neon.h>

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd::inline v128 {

KERNSMITH_INLINE float32x4_t LoadColumns(const float* right) { return vld1q_f32(right); }
KERNSMITH_INLINE int32x4_t LoadColumns(const int32_t* right) { return vld1q_s32(right); }

template <typename T>
using Sums = decltype(LoadColumns(static_cast<const T*>(nullptr)));

KERNSMITH_INLINE float BroadcastGroup(const float* left) { return *left; }

KERNSMITH_INLINE float32x4_t AddProducts(float32x4_t sums, float group, float32x4_t columns) {
#if defined(__ARM_FEATURE_FMA)
  return vfmaq_f32(sums, columns, vdupq_n_f32(group));
#else
  return vmlaq_n_f32(sums, columns, group);
#endif
}

// A group is one element for int16 columns, and four for int8 columns.
KERNSMITH_INLINE int16x4_t LoadColumns(const int16_t* right) { return vld1_s16(right); }
KERNSMITH_INLINE int8x16_t LoadColumns(const int8_t* right) { return vld1q_s8(right); }

template <typename T>
struct RowGroups {
  int16x8_t lanes;
};

template <>
struct RowGroups<int8_t> {
  int8x8_t lanes;
};

KERNSMITH_INLINE void LoadGroups(const int8_t* left, RowGroups<int16_t>& groups) {
  int8x8_t bytes = vld1_s8(left);
#if !defined(__aarch64__)
  asm("" : "+w"(bytes));  // Or Clang makes one widening load, which it aligns through the stack.
#endif
  groups.lanes = vmovl_s8(bytes);
}

KERNSMITH_INLINE void LoadGroups(const int8_t* left, RowGroups<int8_t>& groups) {
  groups.lanes = vld1_s8(left);
}

template <int kGroup>
KERNSMITH_INLINE int32x4_t AddLaneProducts(int32x4_t sums, RowGroups<int16_t> groups,
                                           int16x4_t columns) {
  const int16x4_t half = kGroup < 4 ? vget_low_s16(groups.lanes) : vget_high_s16(groups.lanes);
  sums = vmlal_lane_s16(sums, columns, half, kGroup % 4);
#if !defined(__aarch64__)
  asm volatile("" : "+w"(sums));  // Keeps the written order, the only one that fits 16 registers.
#endif
  return sums;
}

#if defined(__ARM_FEATURE_DOTPROD)
template <int kGroup>
KERNSMITH_INLINE int32x4_t AddLaneProducts(int32x4_t sums, RowGroups<int8_t> groups,
                                           int8x16_t columns) {
  return vdotq_lane_s32(sums, columns, groups.lanes, kGroup);
}

KERNSMITH_INLINE int8x16_t BroadcastGroup(const int8_t* left) {
  return vreinterpretq_s8_s32(vdupq_n_s32(LoadUnaligned<int32_t>(left)));
}

KERNSMITH_INLINE int32x4_t AddProducts(int32x4_t sums, int8x16_t group, int8x16_t columns) {
  return vdotq_s32(sums, columns, group);
}
#endif

}  // namespace kernsmith::simd::inline v128
