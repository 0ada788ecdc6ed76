#include "bench/peak/instruction_peak.h"

namespace kernsmith::bench {

#if defined(__x86_64__)

namespace {

constexpr int kSums = 12;  // More than any core has in flight.
constexpr int kRounds = 4096;

// In assembly, so that the compiler neither simplifies the loop nor needs the ISA's flags. `STEP`
// adds to the register numbered \sum, from the zeros in register 15.
#define KERNSMITH_PEAK_LOOP(NAME, STEP)                                                          \
  void NAME() {                                                                                  \
    int rounds = kRounds;                                                                        \
    asm volatile("vzeroall\n.p2align 6\n1:\n.irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n" STEP           \
                 "\n.endr\ndec %0\njnz 1b\nvzeroupper"                                           \
                 : "+r"(rounds)                                                                  \
                 :                                                                               \
                 : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                   "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");                \
  }

KERNSMITH_PEAK_LOOP(Fma256, "vfmadd231ps %%ymm15, %%ymm15, %%ymm\\sum")
KERNSMITH_PEAK_LOOP(Fma512, "vfmadd231ps %%zmm15, %%zmm15, %%zmm\\sum")
KERNSMITH_PEAK_LOOP(Madd256,
                    "vpmaddwd %%ymm15, %%ymm15, %%ymm14; vpaddd %%ymm14, %%ymm\\sum, %%ymm\\sum")
KERNSMITH_PEAK_LOOP(Madd512,
                    "vpmaddwd %%zmm15, %%zmm15, %%zmm14; vpaddd %%zmm14, %%zmm\\sum, %%zmm\\sum")
KERNSMITH_PEAK_LOOP(Dot256, "%{vex%} vpdpbusd %%ymm15, %%ymm15, %%ymm\\sum")
KERNSMITH_PEAK_LOOP(Dot512, "vpdpbusd %%zmm15, %%zmm15, %%zmm\\sum")

PeakLoop Loop(void (*run)(), int products_a_step) {
  return {run, 2.0 * products_a_step * kSums * kRounds};
}

}  // namespace

PeakLoop Float32Peak(const Cpu& cpu) {
  if (cpu.Has(Isa::kAvx512skx)) return Loop(Fma512, 16);
  return cpu.Has(Isa::kAvx2) ? Loop(Fma256, 8) : PeakLoop{};
}

PeakLoop Int8Peak(const Cpu& cpu) {
  if (cpu.Has(Isa::kAvx512vnni)) return Loop(Dot512, 64);
  if (cpu.Has(Isa::kAvxvnni)) return Loop(Dot256, 32);
  if (cpu.Has(Isa::kAvx512skx)) return Loop(Madd512, 32);
  return cpu.Has(Isa::kAvx2) ? Loop(Madd256, 16) : PeakLoop{};
}

#else

PeakLoop Float32Peak(const Cpu& /*cpu*/) { return {}; }
PeakLoop Int8Peak(const Cpu& /*cpu*/) { return {}; }

#endif

}  // namespace kernsmith::bench
