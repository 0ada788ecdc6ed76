#include "src/kernels/lowbit/lowbit_gemm.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/generated/isas.h"
#include "src/kernels/lowbit/pack.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/lowbit/lowbit.h"

namespace kernsmith::testing {
namespace {

using reference::Fusion;
using reference::LowbitMatrix;
using reference::QuantizedRow;

constexpr float kUntouched = -77;

Fusion FusionOf(Isa isa) {
#if defined(__aarch64__)
  const uint64_t fusing = IsaBit(Isa::kNeon);
#else
  const uint64_t fusing = IsaBit(Isa::kFma3) | IsaBit(Isa::kNeonfma) | IsaBit(Isa::kRvv);
#endif
  return (Describe(isa).closure & fusing) != 0 ? Fusion::kFused : Fusion::kUnfused;
}

// With the codes and the zero point as the layout's kernels read them.
QuantizedRow DrawRow(Random& random, const LowbitLayout& layout, size_t depth) {
  QuantizedRow row = {random.Float(0.01F, 1), random.Pick({-128, 127, random.Int(-128, 127)}),
                      random.Ints(depth, -128, 127)};
  if (random.Int(0, 3) == 0) row.codes.assign(depth, random.Pick({-128, 127}));
  const int32_t shift = layout.left == DataType::kInt16   ? -row.zero_point
                        : layout.left == DataType::kUint8 ? 128
                                                          : 0;
  for (int32_t& code : row.codes) code += shift;
  row.zero_point += shift;
  return row;
}

// Appends the row's codes and, with blocks, its corrections.
RowQuantization AppendRow(const QuantizedRow& row, const LowbitLayout& layout,
                          std::vector<uint8_t>& bytes) {
  const auto append = [&](int32_t value, size_t size) {
    bytes.resize(bytes.size() + size);
    std::memcpy(&bytes[bytes.size() - size], &value, size);
  };
  RowQuantization quantization = {row.scale, row.zero_point, 0};
  std::vector<int32_t> corrections(DivideRoundUp(row.codes.size(), kChunkDepth));
  for (size_t k = 0; k < RoundUp(row.codes.size(), layout.step); ++k) {
    const int32_t code = k < row.codes.size() ? row.codes[k] : 99;  // Padding has no weight.
    append(code, ElementSize(layout.left));
    corrections[k / kChunkDepth] -= code * WeightOffset(layout);
    quantization.correction -= code * WeightOffset(layout);
  }
  for (const int32_t correction : corrections) {
    if (layout.blocks) append(correction, sizeof(correction));
  }
  return quantization;
}

void CheckProduct(const LowbitGemmKernel& kernel, size_t rows, size_t columns, Random& random) {
  const LowbitLayout& layout = kernel.layout;
  const size_t block = layout.blocks ? random.Pick<size_t>({32, 32, 64, 96, 256}) : 0;
  const size_t depth =
      layout.blocks ? block * random.Int<size_t>(1, 3) : random.Int<size_t>(1, 130);
  SCOPED_TRACE(::testing::Message() << rows << " x " << columns << " x " << depth);
  const LowbitMatrix weights = LowbitMatrix::Draw(random, layout.bits, columns, depth, block);

  const size_t stride = columns + random.Pick<size_t>({0, 3});
  const size_t outputs = (rows - 1) * stride + columns;
  const size_t addends = random.Pick<size_t>({0, columns, outputs});
  const size_t addend_stride = addends == columns ? 0 : stride;
  const std::vector<float> addend_values = random.Floats(addends, -9, 9);
  const float limit = random.Pick<float>({INFINITY, INFINITY, 20});

  std::vector<uint8_t> left_bytes;
  std::vector<RowQuantization> quantization_values;
  std::vector<float> expected(outputs, kUntouched);
  for (size_t m = 0; m < rows; ++m) {
    const QuantizedRow row = DrawRow(random, layout, depth);
    quantization_values.push_back(AppendRow(row, layout, left_bytes));
    for (size_t n = 0; n < columns; ++n) {
      const float dot = reference::LowbitDot(row, weights, n, FusionOf(kernel.info.isa));
      const reference::ExactDot exact = reference::ExactLowbitDot(row, weights, n);
      ASSERT_NEAR(dot, exact.value, 2e-6 * exact.magnitude);
      const float addend = addends == 0 ? 0 : addend_values[m * addend_stride + n];
      expected[m * stride + n] = std::clamp(dot + addend, -limit, limit);
    }
  }

  const size_t panel_bytes = LowbitPanelBytes(layout, depth, block);
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> codes(weights.Bytes(), guard);
    const GuardedBuffer<float> scales(weights.scales, guard);
    const GuardedBuffer<std::byte> panels(DivideRoundUp(columns, layout.columns) * panel_bytes,
                                          guard);
    PackLowbitPanels(
        layout,
        {columns, depth, codes.data(), 0, depth, scales.data(), scales.size() / columns, block},
        panels.data());
    const GuardedBuffer<uint8_t> left(left_bytes, guard);
    const GuardedBuffer<RowQuantization> quantization(quantization_values, guard);
    const GuardedBuffer<float> addend(addend_values, guard);
    const GuardedBuffer<float> output(std::vector<float>(outputs, kUntouched), guard);
    const GuardedBuffer<std::byte> scratch(LowbitScratchBytes(kernel, depth), guard);
    kernel.run({.rows = rows,
                .columns = columns,
                .depth = RoundUp(depth, layout.step),
                .block = block,
                .left = left.data(),
                .left_stride = left.size() / rows,
                .quantization = quantization.data(),
                .quantization_stride = 1,
                .panels = panels.data(),
                .panel_bytes = panel_bytes,
                .addend = addends == 0 ? nullptr : addend.data(),
                .addend_stride = addend_stride,
                .output = output.data(),
                .output_stride = stride,
                .min = -limit,
                .max = limit,
                .scratch = scratch.data()});
    ASSERT_TRUE(SameElements(output, expected));
  }
}

}  // namespace

void CheckKernel(const LowbitGemmKernel& kernel) {
  Random random;
  const size_t mr = kernel.rows, nr = kernel.layout.columns;
  for (size_t round = 0; round < 60 && !::testing::Test::HasFailure(); ++round) {
    const size_t rows = random.Pick({mr, 2 * mr, random.Int<size_t>(1, 2 * mr + 1)});
    const size_t columns = random.Pick({nr, random.Int<size_t>(1, 2 * nr + 1)});
    CheckProduct(kernel, rows, columns, random);
  }
}

}  // namespace kernsmith::testing
