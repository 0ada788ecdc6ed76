// What matrix multiplication needs of NEON: the steps of dot.h for more element types, and then
// src/simd/common/products.h.
#pragma once

#include <arm_neon.h>

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/dot.h"
#include "src/simd/neon/int.h"

namespace kernsmith::simd::inline v128 {

// int16, eight to a row's register.

KERNSMITH_INLINE int16x4_t BroadcastGroup(const int16_t* left) { return vld1_dup_s16(left); }

KERNSMITH_INLINE int32x4_t AddProducts(int32x4_t sums, int16x4_t left, int16x4_t right) {
  return vmlal_s16(sums, left, right);
}

KERNSMITH_INLINE void LoadGroups(const int16_t* left, RowGroups<int16_t>& groups) {
  groups.lanes = vld1q_s16(left);
}

// f32, four to a row's register.

template <>
struct RowGroups<float> {
  float32x4_t lanes;
};

KERNSMITH_INLINE void LoadGroups(const float* left, RowGroups<float>& groups) {
  groups.lanes = vld1q_f32(left);
}

// The compiler folds the choice of a lane into the multiplication, where the ISA can.
template <int kGroup>
KERNSMITH_INLINE float32x4_t AddLaneProducts(float32x4_t sums, RowGroups<float> groups,
                                             float32x4_t columns) {
  return AddProducts(sums, vgetq_lane_f32(groups.lanes, kGroup), columns);
}

// f16 with f32 sums, eight to a row's two registers.

#if __ARM_FP & 2
#define KERNSMITH_CONVERTS_HALVES
KERNSMITH_INLINE VecF32 LoadHalvesAsFloats(const uint16_t* source) {
  return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(source)));
}
KERNSMITH_INLINE void StoreFloatsAsHalves(uint16_t* target, VecF32 v) {
  vst1_u16(target, vreinterpret_u16_f16(vcvt_f16_f32(v)));
}

template <>
struct RowGroups<uint16_t> {
  RowGroups<float> halves[2];
};

KERNSMITH_INLINE void LoadGroups(const uint16_t* left, RowGroups<uint16_t>& groups) {
  groups = {{{LoadHalvesAsFloats(left)}, {LoadHalvesAsFloats(left + 4)}}};
}

template <int kGroup>
KERNSMITH_INLINE float32x4_t AddLaneProducts(float32x4_t sums, RowGroups<uint16_t> groups,
                                             float32x4_t columns) {
  return AddLaneProducts<kGroup % 4>(sums, groups.halves[kGroup / 4], columns);
}
#endif

#if defined(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC)
// f16 with f16 sums, eight to a vector and to a row's register.

KERNSMITH_INLINE float16x8_t LoadColumns(const float16_t* right) {
  return LoadUnaligned<float16x8_t>(right);
}

KERNSMITH_INLINE float16x8_t BroadcastGroup(const float16_t* left) {
  return vreinterpretq_f16_u16(vdupq_n_u16(LoadUnaligned<uint16_t>(left)));
}

KERNSMITH_INLINE float16x8_t AddProducts(float16x8_t sums, float16x8_t left, float16x8_t right) {
  return vfmaq_f16(sums, left, right);
}

template <>
struct RowGroups<float16_t> {
  uint16x8_t lanes;
};

KERNSMITH_INLINE void LoadGroups(const float16_t* left, RowGroups<float16_t>& groups) {
  groups.lanes = LoadUnaligned<uint16x8_t>(left);
}

template <int kGroup>
KERNSMITH_INLINE float16x8_t AddLaneProducts(float16x8_t sums, RowGroups<float16_t> groups,
                                             float16x8_t columns) {
  const uint16x8_t group = vdupq_n_u16(vgetq_lane_u16(groups.lanes, kGroup));
  return AddProducts(sums, vreinterpretq_f16_u16(group), columns);
}
#endif

}  // namespace kernsmith::simd::inline v128

// Builds on all of the above.
#include "src/simd/common/products.h"
