// Prints one core's instruction peaks as a line of JSON. A peak that cannot be measured is 0.

#include <cstdio>

#include "bench/peak/instruction_peak.h"
#include "bench/turns/turns.h"

namespace kernsmith::bench {
namespace {

double BillionsASecond(const PeakLoop& loop) {
  if (loop.run == nullptr) return 0;
  const auto samples = TimeInTurns({loop.run}, {.rounds = 100, .sample_seconds = 500e-6});
  return loop.operations / Median(samples[0]) * 1e-9;
}

}  // namespace
}  // namespace kernsmith::bench

int main() {
  namespace bench = kernsmith::bench;
  const kernsmith::Cpu& cpu = kernsmith::HostCpu();
  std::printf("{\"int8_gops\": %.1f, \"f32_gflops\": %.1f}\n",
              bench::BillionsASecond(bench::Int8Peak(cpu)),
              bench::BillionsASecond(bench::Float32Peak(cpu)));
}
