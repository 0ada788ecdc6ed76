# Written by scripts/judge costs. Times are in tenths of a cycle.
format: 1
source: Modelled by llvm-mca for neoverse-n1.
cores: [arm-41-d0b, arm-41-d0c, arm-41-d0d, arm-41-d41, arm-41-d49]
factors: zen
nearest_for: neon
kernels:
  f32_gemm_1x16x1_neonfma_fma: {step: 71}
  f32_gemm_1x16x1_neonfma_fma_bf16: {step: 91}
  f32_gemm_1x16x1_neonfma_fma_f16: {step: 111}
  f32_gemm_1x16x4_neonfma_fma_lane: {step: 191}
  f32_gemm_4x16x1_neon_mul: {step: 131}
  f32_gemm_4x16x1_neonfma_fma_bf16: {step: 151}
  f32_gemm_4x16x1_neonfma_fma_f16: {step: 170}
  f32_gemm_6x16x1_neonfma_fma: {step: 171}
  f32_gemm_6x16x4_neonfma_fma_lane: {step: 551}
  f32_gemm_8x8x1_neonfma_fma: {step: 150}
  qs16_gemm_1x8x1_neon_mul: {step: 51}
  qs16_gemm_4x8x1_neon_mul: {step: 101}
  qs8_gemm_1x16x16_fp32_neondot_sdot_deep: {step: 190}
  qs8_gemm_1x16x16_rndnu_neondot_sdot_deep: {step: 190}
  qs8_gemm_1x16x16_tflite_neondot_sdot_deep: {step: 190}
  qs8_gemm_1x16x8_fp32_neon_mlal: {step: 351}
  qs8_gemm_1x16x8_fp32_neondot_sdot_lane: {step: 100}
  qs8_gemm_1x16x8_rndnu_neon_mlal: {step: 351}
  qs8_gemm_1x16x8_rndnu_neondot_sdot_lane: {step: 100}
  qs8_gemm_1x16x8_tflite_neon_mlal: {step: 351}
  qs8_gemm_1x16x8_tflite_neondot_sdot_lane: {step: 100}
  qs8_gemm_4x16x8_fp32_neon_mlal: {step: 1281}
  qs8_gemm_4x16x8_rndnu_neon_mlal: {step: 1281}
  qs8_gemm_4x16x8_tflite_neon_mlal: {step: 1281}
  qs8_gemm_4x8x8_fp32_neon_mlal: {step: 641}
  qs8_gemm_4x8x8_fp32_neondot_sdot_lane: {step: 140}
  qs8_gemm_4x8x8_rndnu_neon_mlal: {step: 641}
  qs8_gemm_4x8x8_rndnu_neondot_sdot_lane: {step: 140}
  qs8_gemm_4x8x8_tflite_neon_mlal: {step: 641}
  qs8_gemm_4x8x8_tflite_neondot_sdot_lane: {step: 140}
  qs8_gemm_5x16x8_fp32_neondot_sdot_lane: {step: 250}
  qs8_gemm_5x16x8_rndnu_neondot_sdot_lane: {step: 250}
  qs8_gemm_5x16x8_tflite_neondot_sdot_lane: {step: 250}
  qs8_gemm_6x16x16_fp32_neondot_sdot_deep: {step: 550}
  qs8_gemm_6x16x16_rndnu_neondot_sdot_deep: {step: 550}
  qs8_gemm_6x16x16_tflite_neondot_sdot_deep: {step: 550}
  qs8_gemm_8x8x4_fp32_neondot_sdot: {step: 170}
  qs8_gemm_8x8x4_rndnu_neondot_sdot: {step: 170}
  qs8_gemm_8x8x4_tflite_neondot_sdot: {step: 170}
