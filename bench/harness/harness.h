// What every family's benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <string>

#include "src/kernels/kernel_info.h"

namespace kernsmith::bench {

// Whether this CPU, capped by KERNSMITH_MAX_ISA, can run the kernel. If not, says so once.
bool RunsHere(const KernelInfo& kernel);

// Registers body(state) as "KERNEL/label", unless the kernel is skipped.
template <class Body>
void Register(const KernelInfo& kernel, const std::string& label, Body body) {
  if (!RunsHere(kernel)) return;
  benchmark::RegisterBenchmark((kernel.name + ("/" + label)).c_str(), body);
}

// Reports one iteration's work as rates, with the CPU's frequency where it is known.
void ReportWork(benchmark::State& state, double operations, double bytes);

// Marks the benchmark as failed, and makes the program exit with status 1.
void Fail(benchmark::State& state, const std::string& reason);

}  // namespace kernsmith::bench
