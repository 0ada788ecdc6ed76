#include "bench/harness/harness.h"

#include <cstdio>

#include "bench/harness/registration.h"
#include "src/configs/cpu.h"

namespace kernsmith::bench {
namespace {

bool any_failed = false;

}  // namespace

bool RunsHere(const KernelInfo& kernel) {
  if (HostCpu().Has(kernel.isa)) return true;
  static const KernelInfo* last_reported = nullptr;
  if (last_reported != &kernel) {
    std::fprintf(stderr, "%s SKIPPED: %s %s\n", kernel.name,
                 DetectedCpu().Has(kernel.isa) ? "KERNSMITH_MAX_ISA excludes" : "this CPU lacks",
                 Describe(kernel.isa).name);
  }
  last_reported = &kernel;
  return false;
}

void ReportWork(benchmark::State& state, double operations, double bytes) {
  constexpr auto kRate = benchmark::Counter::kIsIterationInvariantRate;
  state.counters["ops"] = benchmark::Counter(operations, kRate);
  state.counters["bytes"] = benchmark::Counter(bytes, kRate);
  const double hertz = benchmark::CPUInfo::Get().cycles_per_second;
  if (hertz > 0) state.counters["cpu_hz"] = hertz;
}

void Fail(benchmark::State& state, const std::string& reason) {
  any_failed = true;
  state.SkipWithError(reason.c_str());
}

}  // namespace kernsmith::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (const auto cpu = kernsmith::UsableCpu(); !cpu.ok()) {
    std::fprintf(stderr, "%s\n", cpu.status().message().c_str());
    return 2;
  }
  kernsmith::bench::RegisterAllBenchmarks();
  const size_t ran = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return ran == 0 || kernsmith::bench::any_failed ? 1 : 0;
}
