# Written by scripts/judge costs. Times are in tenths of a cycle.
format: 1
source: Modelled by llvm-mca for cortex-a55.
cores: [arm-41-d03, arm-41-d05, arm-41-d46, arm-41-d80, arm-51-803, arm-51-805]
factors: zen
kernels:
  f32_gemm_1x16x1_neonfma_fma: {step: 210}
  f32_gemm_1x16x1_neonfma_fma_bf16: {step: 210}
  f32_gemm_1x16x1_neonfma_fma_f16: {step: 210}
  f32_gemm_1x16x4_neonfma_fma_lane: {step: 300}
  f32_gemm_4x16x1_neon_mul: {step: 290}
  f32_gemm_4x16x1_neonfma_fma_bf16: {step: 290}
  f32_gemm_4x16x1_neonfma_fma_f16: {step: 290}
  f32_gemm_6x16x1_neonfma_fma: {step: 350}
  f32_gemm_6x16x4_neonfma_fma_lane: {step: 700}
  f32_gemm_8x8x1_neonfma_fma: {step: 320}
  qs16_gemm_1x8x1_neon_mul: {step: 200}
  qs16_gemm_4x8x1_neon_mul: {step: 320}
  qs8_gemm_1x16x16_fp32_neondot_sdot_deep: {step: 440}
  qs8_gemm_1x16x16_rndnu_neondot_sdot_deep: {step: 440}
  qs8_gemm_1x16x16_tflite_neondot_sdot_deep: {step: 440}
  qs8_gemm_1x16x8_fp32_neon_mlal: {step: 770}
  qs8_gemm_1x16x8_fp32_neondot_sdot_lane: {step: 390}
  qs8_gemm_1x16x8_rndnu_neon_mlal: {step: 770}
  qs8_gemm_1x16x8_rndnu_neondot_sdot_lane: {step: 390}
  qs8_gemm_1x16x8_tflite_neon_mlal: {step: 770}
  qs8_gemm_1x16x8_tflite_neondot_sdot_lane: {step: 390}
  qs8_gemm_4x16x8_fp32_neon_mlal: {step: 2080}
  qs8_gemm_4x16x8_rndnu_neon_mlal: {step: 2080}
  qs8_gemm_4x16x8_tflite_neon_mlal: {step: 2080}
  qs8_gemm_4x8x8_fp32_neon_mlal: {step: 1140}
  qs8_gemm_4x8x8_fp32_neondot_sdot_lane: {step: 350}
  qs8_gemm_4x8x8_rndnu_neon_mlal: {step: 1140}
  qs8_gemm_4x8x8_rndnu_neondot_sdot_lane: {step: 350}
  qs8_gemm_4x8x8_tflite_neon_mlal: {step: 1140}
  qs8_gemm_4x8x8_tflite_neondot_sdot_lane: {step: 350}
  qs8_gemm_5x16x8_fp32_neondot_sdot_lane: {step: 680}
  qs8_gemm_5x16x8_rndnu_neondot_sdot_lane: {step: 680}
  qs8_gemm_5x16x8_tflite_neondot_sdot_lane: {step: 680}
  qs8_gemm_6x16x16_fp32_neondot_sdot_deep: {step: 1270}
  qs8_gemm_6x16x16_rndnu_neondot_sdot_deep: {step: 1270}
  qs8_gemm_6x16x16_tflite_neondot_sdot_deep: {step: 1270}
  qs8_gemm_8x8x4_fp32_neondot_sdot: {step: 430}
  qs8_gemm_8x8x4_rndnu_neondot_sdot: {step: 430}
  qs8_gemm_8x8x4_tflite_neondot_sdot: {step: 430}
