#include "src/kernels/fft/fft.h"

#include <bit>
#include <string>
#include <vector>

#include "bench/harness/harness.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const FftKernel& kernel) {
  for (const size_t length : {256, 2048}) {
    Register(kernel.info, std::to_string(length), [&kernel, length](benchmark::State& state) {
      std::vector<float> points(2 * (length + 1) * kernel.lanes), twiddles(4 * length);
      for (auto _ : state) kernel.run({length, points.data(), twiddles.data(), true});
      ReportWork(state, 5 * length * std::bit_width(length) * kernel.lanes,
                 2 * points.size() * sizeof(float));
    });
  }
}

}  // namespace kernsmith::bench
