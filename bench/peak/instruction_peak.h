// Loops of nothing but independent multiply-accumulates, which no kernel can outrun.
#pragma once

#include "src/configs/cpu.h"

namespace kernsmith::bench {

// `run` is null where there is no loop for the CPU: all but x86-64 with AVX2.
struct PeakLoop {
  void (*run)() = nullptr;
  double operations = 0;  // In one call, which takes some microseconds. A product is two.
};

PeakLoop Float32Peak(const Cpu& cpu);

// With the best instructions whose sums are exact.
PeakLoop Int8Peak(const Cpu& cpu);

}  // namespace kernsmith::bench
