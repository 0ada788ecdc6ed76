# Written by scripts/judge costs. Times are in tenths of a cycle.
format: 1
source: Modelled by llvm-mca for neoverse-v2.
cores: [arm-41-d40, arm-41-d44, arm-41-d4f]
factors: zen
nearest_for: neoni8mm
kernels:
  f32_gemm_1x16x1_neonfma_fma: {step: 31}
  f32_gemm_1x16x1_neonfma_fma_bf16: {step: 33}
  f32_gemm_1x16x1_neonfma_fma_f16: {step: 41}
  f32_gemm_1x16x4_neonfma_fma_lane: {step: 81}
  f32_gemm_4x16x1_neon_mul: {step: 61}
  f32_gemm_4x16x1_neonfma_fma_bf16: {step: 58}
  f32_gemm_4x16x1_neonfma_fma_f16: {step: 71}
  f32_gemm_6x16x1_neonfma_fma: {step: 71}
  f32_gemm_6x16x4_neonfma_fma_lane: {step: 241}
  f32_gemm_8x8x1_neonfma_fma: {step: 61}
  qs16_gemm_1x8x1_neon_mul: {step: 31}
  qs16_gemm_4x8x1_neon_mul: {step: 51}
  qs8_gemm_1x16x16_fp32_neondot_sdot_deep: {step: 66}
  qs8_gemm_1x16x16_rndnu_neondot_sdot_deep: {step: 66}
  qs8_gemm_1x16x16_tflite_neondot_sdot_deep: {step: 66}
  qs8_gemm_1x16x8_fp32_neon_mlal: {step: 161}
  qs8_gemm_1x16x8_fp32_neondot_sdot_lane: {step: 51}
  qs8_gemm_1x16x8_rndnu_neon_mlal: {step: 161}
  qs8_gemm_1x16x8_rndnu_neondot_sdot_lane: {step: 51}
  qs8_gemm_1x16x8_tflite_neon_mlal: {step: 161}
  qs8_gemm_1x16x8_tflite_neondot_sdot_lane: {step: 51}
  qs8_gemm_2x16x16_fp32_neoni8mm_mmla_deep: {step: 71}
  qs8_gemm_2x16x16_rndnu_neoni8mm_mmla_deep: {step: 71}
  qs8_gemm_2x16x16_tflite_neoni8mm_mmla_deep: {step: 71}
  qs8_gemm_4x16x8_fp32_neon_mlal: {step: 641}
  qs8_gemm_4x16x8_fp32_neoni8mm_mmla: {step: 71}
  qs8_gemm_4x16x8_rndnu_neon_mlal: {step: 641}
  qs8_gemm_4x16x8_rndnu_neoni8mm_mmla: {step: 71}
  qs8_gemm_4x16x8_tflite_neon_mlal: {step: 641}
  qs8_gemm_4x16x8_tflite_neoni8mm_mmla: {step: 71}
  qs8_gemm_4x8x8_fp32_neon_mlal: {step: 321}
  qs8_gemm_4x8x8_fp32_neondot_sdot_lane: {step: 61}
  qs8_gemm_4x8x8_rndnu_neon_mlal: {step: 321}
  qs8_gemm_4x8x8_rndnu_neondot_sdot_lane: {step: 61}
  qs8_gemm_4x8x8_tflite_neon_mlal: {step: 321}
  qs8_gemm_4x8x8_tflite_neondot_sdot_lane: {step: 61}
  qs8_gemm_5x16x8_fp32_neondot_sdot_lane: {step: 111}
  qs8_gemm_5x16x8_rndnu_neondot_sdot_lane: {step: 111}
  qs8_gemm_5x16x8_tflite_neondot_sdot_lane: {step: 111}
  qs8_gemm_6x16x16_fp32_neondot_sdot_deep: {step: 241}
  qs8_gemm_6x16x16_fp32_neoni8mm_mmla_deep: {step: 138}
  qs8_gemm_6x16x16_rndnu_neondot_sdot_deep: {step: 241}
  qs8_gemm_6x16x16_rndnu_neoni8mm_mmla_deep: {step: 138}
  qs8_gemm_6x16x16_tflite_neondot_sdot_deep: {step: 241}
  qs8_gemm_6x16x16_tflite_neoni8mm_mmla_deep: {step: 138}
  qs8_gemm_6x16x8_fp32_neoni8mm_mmla: {step: 91}
  qs8_gemm_6x16x8_rndnu_neoni8mm_mmla: {step: 91}
  qs8_gemm_6x16x8_tflite_neoni8mm_mmla: {step: 91}
  qs8_gemm_8x8x4_fp32_neondot_sdot: {step: 91}
  qs8_gemm_8x8x4_rndnu_neondot_sdot: {step: 91}
  qs8_gemm_8x8x4_tflite_neondot_sdot: {step: 91}
  qs8_gemm_8x8x8_fp32_neoni8mm_mmla: {step: 71}
  qs8_gemm_8x8x8_rndnu_neoni8mm_mmla: {step: 71}
  qs8_gemm_8x8x8_tflite_neoni8mm_mmla: {step: 71}
