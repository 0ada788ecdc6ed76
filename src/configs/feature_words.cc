#include "src/configs/feature_words.h"

#include <array>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#endif

namespace kernsmith {

#if defined(__x86_64__)
namespace {

struct Registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

// All zero for a leaf that the CPU does not have.
Registers Cpuid(unsigned leaf, unsigned subleaf = 0) {
  Registers r;
  __get_cpuid_count(leaf, subleaf, &r.eax, &r.ebx, &r.ecx, &r.edx);
  return r;
}

// Which registers the operating system saves.
uint64_t ReadXcr0() {
  unsigned low = 0, high = 0;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return uint64_t{high} << 32 | low;
}

}  // namespace

FeatureWords ReadFeatureWords() {
  FeatureWords words;
  const Registers leaf_7 = Cpuid(7);
  words.cpuid_1_ecx = Cpuid(1).ecx;
  words.cpuid_7_ebx = leaf_7.ebx;
  words.cpuid_7_ecx = leaf_7.ecx;
  words.cpuid_7_edx = leaf_7.edx;
  words.cpuid_7_1_eax = leaf_7.eax >= 1 ? Cpuid(7, 1).eax : 0;
  words.cpuid_80000001_ecx = Cpuid(0x80000001).ecx;
  words.xcr0 = (words.cpuid_1_ecx & bit_OSXSAVE) != 0 ? ReadXcr0() : 0;
  return words;
}

std::string ReadBrandName() {
  const std::array parts = {Cpuid(0x80000002), Cpuid(0x80000003), Cpuid(0x80000004)};
  char text[sizeof parts + 1] = {};
  std::memcpy(text, parts.data(), sizeof parts);
  std::string name = text + std::strspn(text, " ");
  return name.erase(name.find_last_not_of(' ') + 1);
}

bool IsIntel() { return Cpuid(0).ebx == signature_INTEL_ebx; }

#else

FeatureWords ReadFeatureWords() {
  [[maybe_unused]] uint64_t hwcap = 0, hwcap2 = 0;
#if defined(__linux__)
  hwcap = getauxval(AT_HWCAP);
  hwcap2 = getauxval(AT_HWCAP2);
#endif
#if defined(__aarch64__)
  return {.aarch64_hwcap = hwcap, .aarch64_hwcap2 = hwcap2};
#elif defined(__arm__)
  return {.armv7_hwcap = hwcap, .armv7_hwcap2 = hwcap2};
#else
  return {};
#endif
}

std::string ReadBrandName() { return ""; }

bool IsIntel() { return false; }

#endif

uint64_t IsasFrom(const FeatureWords& words, uint64_t also, uint64_t vetoed) {
  uint64_t shown = also;
  for (const IsaInfo& info : kIsas) {
    if (WordsShow(words, info.isa)) shown |= IsaBit(info.isa);
  }
  shown &= ~vetoed;
  uint64_t usable = 0;
  for (const IsaInfo& info : kIsas) {
    if ((shown & info.closure) == info.closure) usable |= IsaBit(info.isa);
  }
  return usable & kArchitectureIsas;
}

}  // namespace kernsmith
