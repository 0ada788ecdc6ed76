#include "src/kernels/elementwise/binary.h"

#include <string>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/quantization.h"
#include "src/base/random.h"
#include "src/kernels/elementwise/binary_params.h"

namespace kernsmith::bench {
namespace {

// Ordinary values: subnormals would time the CPU's slow path instead of the kernel.
void FillOperands(DataType type, size_t count, Buffer& buffer) {
  Random random;
  for (size_t i = 0; i < count; ++i) {
    if (type == DataType::kFloat16) {
      buffer.data<uint16_t>()[i] = random.Int<uint16_t>(0x3000, 0x4800);
    } else if (IsQuantized(type)) {
      buffer.data<uint8_t>()[i] = random.Int<uint8_t>(0, 255);
    } else {
      buffer.data<float>()[i] = random.Float(-8, 8);
    }
  }
}

BinaryParams TypicalParams(const BinaryKernel& kernel) {
  const TensorFormat output = {kernel.type, 0.0411f, 5};
  if (kernel.op == BinaryOp::kMinimum || kernel.op == BinaryOp::kMaximum) {
    return {output, output, output, 0, 6};
  }
  return {{kernel.type, 0.021337f, 9}, {kernel.type, 0.034721f, 14}, output, 0, 6};
}

void Measure(benchmark::State& state, const BinaryKernel& kernel, size_t bytes, unsigned flags) {
  const size_t count = bytes / ElementSize(kernel.type);
  const Result<BinaryKernelParams> params =
      MakeBinaryKernelParams(kernel.op, TypicalParams(kernel), kernel.info.requantization);
  if (!params.ok()) return Fail(state, params.status().message());
  Result<Buffer> buffer = Buffer::Allocate(3 * bytes);
  if (!buffer.ok()) return Fail(state, buffer.status().message());
  FillOperands(kernel.type, 2 * count, *buffer);
  std::byte* a = buffer->data();
  for (auto _ : state) kernel.run(count, a, a + bytes, a + 2 * bytes, *params, flags);
  ReportWork(state, count, ((flags & kScalarB) != 0 ? 2 : 3) * bytes);
}

}  // namespace

void RegisterBenchmarks(const BinaryKernel& kernel) {
  constexpr size_t kBytes = 8192;  // Three of these fit any L1 cache.
  const auto add = [&kernel](const char* form, unsigned flags) {
    Register(kernel.info, form + std::to_string(kBytes / ElementSize(kernel.type)),
             [&kernel, flags](benchmark::State& state) { Measure(state, kernel, kBytes, flags); });
  };
  add("vectors/", kVectorVector);
  add("clamped_scalar/", kScalarB | kClamped);
}

}  // namespace kernsmith::bench
