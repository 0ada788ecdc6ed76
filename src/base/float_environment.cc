// <cfenv> takes a hundred nanoseconds a call, and does not promise to reach flush-to-zero.

#include "src/base/float_environment.h"

namespace kernsmith {
namespace {

using Registers = DefaultFloatEnvironment::Registers;

#if defined(__x86_64__)

Registers Read() {
  uint32_t sse = 0;
  uint16_t x87 = 0;
  __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87) : : "memory");
  return {sse, x87};
}

void Write(Registers registers) {
  const auto sse = static_cast<uint32_t>(registers.control);
  const auto x87 = static_cast<uint16_t>(registers.second);
  __asm__ volatile("ldmxcsr %0; fldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

// Some C libraries compute on the x87, whose precision is the platform's to choose.
Registers WithDefaultModes(Registers now) {
  constexpr uintptr_t kFlags = 0x3F, kAllMasked = 0x1F80, kX87Rounding = 0xC00, kX87Masks = 0x3F;
  return {(now.control & kFlags) | kAllMasked, (now.second & ~kX87Rounding) | kX87Masks};
}

#elif defined(__aarch64__)

Registers Read() {
  Registers now;
  __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(now.control), "=r"(now.second) : : "memory");
  return now;
}

void Write(Registers to) {
  __asm__ volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(to.control), "r"(to.second) : "memory");
}

Registers WithDefaultModes(Registers now) { return {0, now.second}; }

#elif defined(__arm__)

Registers Read() {
  constexpr uintptr_t kComparisonResults = 0xF0000000;
  Registers now;
  __asm__ volatile("vmrs %0, fpscr" : "=r"(now.control) : : "memory");
  return {now.control & ~kComparisonResults};
}

void Write(Registers to) { __asm__ volatile("vmsr fpscr, %0" : : "r"(to.control) : "memory"); }

Registers WithDefaultModes(Registers now) {
  constexpr uintptr_t kFlags = 0x0800009F;
  return {now.control & kFlags};
}

#elif defined(__riscv)

Registers Read() {
  Registers now;
  __asm__ volatile("frcsr %0" : "=r"(now.control) : : "memory");
  return now;
}

void Write(Registers to) { __asm__ volatile("fscsr %0" : : "r"(to.control) : "memory"); }

Registers WithDefaultModes(Registers now) {
  constexpr uintptr_t kFlags = 0x1F;
  return {now.control & kFlags};
}

#elif defined(__wasm__)  // It has only the one environment.

Registers Read() { return {}; }
void Write(Registers) {}
Registers WithDefaultModes(Registers now) { return now; }

#else
#error "Say how this architecture sets its rounding mode."
#endif

}  // namespace

// Writing is much slower than reading, and seldom needed.
DefaultFloatEnvironment::DefaultFloatEnvironment() : saved_(Read()) {
  if (const Registers wanted = WithDefaultModes(saved_); wanted != saved_) Write(wanted);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() {
  if (Read() != saved_) Write(saved_);
}

}  // namespace kernsmith
