// Checks on floats that must be near the truth, and the same bytes on every ISA.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>

#include "src/configs/cpu.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith::testing {

inline ::testing::AssertionResult IsNear(float actual, double expected, double tolerance) {
  if (std::isnan(expected) ? std::isnan(actual)
                           : actual == expected || std::fabs(actual - expected) <= tolerance) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << actual << " is not " << expected << " +- " << tolerance;
}

// A hash of every result of a test. The tests of all ISAs expect one value, which pins the order of
// the sums; after a deliberate change of order, take the new value from the failure.
class Fingerprint {
 public:
  void Take(float result) {
    hash_ = (hash_ ^ (std::isnan(result) ? 1 : std::bit_cast<uint32_t>(result))) * 0x100000001B3;
    hash_ ^= hash_ >> 29;
  }
  uint64_t value() const { return hash_; }

 private:
  uint64_t hash_ = 0;
};

inline bool HasFma(const KernelInfo& kernel) {
  const Cpu cpu = Cpu::With(kernel.isa);
  return cpu.Has(Isa::kFma3) || cpu.Has(Isa::kNeonfma) || cpu.Has(Isa::kRvv);
}

}  // namespace kernsmith::testing
