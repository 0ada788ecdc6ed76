#include "src/kernels/elementwise/f32_round.h"

#include <string>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/random.h"
#include "src/configs/cpu.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const F32RoundKernel& kernel) {
  // The input and the output together fill the L1 data cache.
  const size_t count = DetectedCpu().l1_bytes / (2 * sizeof(float));
  Register(kernel.info, std::to_string(count), [&kernel, count](benchmark::State& state) {
    Result<Buffer> buffer = Buffer::Allocate(2 * count * sizeof(float));
    if (!buffer.ok()) return Fail(state, buffer.status().message());
    float* input = buffer->data<float>();
    Random random;
    for (size_t i = 0; i < count; ++i) input[i] = random.Float(-1000, 1000);
    for (auto _ : state) kernel.run(count, input, input + count);
    ReportWork(state, count, buffer->size());
  });
}

}  // namespace kernsmith::bench
