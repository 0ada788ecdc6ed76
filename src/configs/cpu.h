// What a CPU can run. Selection takes a Cpu, so that tests can invent one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "kernsmith/status.h"
#include "src/generated/isas.h"
#include "src/generated/microarchitectures.h"

namespace kernsmith {

struct Cpu {
  uint64_t isas = IsaBit(Isa::kScalar);
  // Data cache sizes, or typical ones where they cannot be detected.
  size_t l1_bytes = size_t{32} << 10;
  size_t l2_bytes = size_t{512} << 10;
  size_t l3_bytes = size_t{4} << 20;
  Microarchitecture microarchitecture = Microarchitecture::kZen;

  constexpr bool Has(Isa isa) const { return (isas & IsaBit(isa)) != 0; }

  // This CPU with no more than `isa` and what that implies.
  constexpr Cpu CappedAt(Isa isa) const {
    Cpu capped = *this;
    capped.isas &= Describe(isa).closure;
    return capped;
  }

  // An invented CPU with exactly `isa` and what that implies.
  static constexpr Cpu With(Isa isa) { return {.isas = Describe(isa).closure}; }
};

// The table in specs/costs that lists this core, or else the nearest: of those whose ISA it has,
// one of its maker's, and then the one of the highest ISA.
Microarchitecture NearestMicroarchitecture(std::string_view core, uint64_t isas);

// This machine, less the ISAs that this build leaves out. Detected once.
const Cpu& DetectedCpu();

// The processor's model name, or "unknown".
const std::string& DetectedCpuName();

// Its maker and model, as specs/costs names them.
const std::string& DetectedCore();

// DetectedCpu capped at `max_isa`, or if that is empty at KERNSMITH_MAX_ISA. An ISA that is
// unknown, or of another architecture, is an error.
Result<Cpu> UsableCpu(std::string_view max_isa = {});

// The CPU of the once-initialised configs, which cannot fail: UsableCpu(), or DetectedCpu() if
// KERNSMITH_MAX_ISA is wrong.
const Cpu& HostCpu();

}  // namespace kernsmith
