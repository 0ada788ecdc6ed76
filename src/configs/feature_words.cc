#include "src/configs/feature_words.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>
#endif
#if defined(__linux__)  // Android too.
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace kernsmith {

#if defined(__APPLE__)
namespace {

// 0 for a name that this release of the system does not know.
uint64_t AskSystem(const char* name) {
  uint64_t value = 0;
  size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? value : 0;
}

}  // namespace

size_t ReadCacheBytes(int level) {
  constexpr const char* kNames[] = {"hw.l1dcachesize", "hw.l2cachesize", "hw.l3cachesize"};
  return AskSystem(kNames[level - 1]);
}

#else

size_t ReadCacheBytes([[maybe_unused]] int level) {
#if defined(_SC_LEVEL1_DCACHE_SIZE) && defined(__linux__)
  constexpr int kNames[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
  return static_cast<size_t>(std::max(sysconf(kNames[level - 1]), 0L));
#else
  return 0;
#endif
}

#endif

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

// Linux saves AMX's registers only for a process that has asked. It refuses one whose signal stacks
// are too small for them.
uint64_t PermittedStates(uint64_t saved) {
#if defined(__linux__)
  constexpr int kRequestPermission = 0x1023, kMatrices = 18;
  constexpr uint64_t kMatricesBit = uint64_t{1} << kMatrices;
  if ((kBuiltIsas & IsaBit(Isa::kAmx)) == 0 || (saved & kMatricesBit) == 0 ||
      syscall(SYS_arch_prctl, kRequestPermission, kMatrices) != 0) {
    return saved & ~kMatricesBit;
  }
#endif
  return saved;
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
  words.xstate_permitted = PermittedStates(words.xcr0);
  return words;
}

std::string ReadBrandName() {
  const std::array parts = {Cpuid(0x80000002), Cpuid(0x80000003), Cpuid(0x80000004)};
  char text[sizeof parts + 1] = {};
  std::memcpy(text, parts.data(), sizeof parts);
  std::string name = text + std::strspn(text, " ");
  return name.erase(name.find_last_not_of(' ') + 1);
}

std::string ReadCore() {
  const unsigned maker = Cpuid(0).ebx, version = Cpuid(1).eax;
  const unsigned family = (version >> 8 & 0xF) + (version >> 20 & 0xFF);
  const unsigned model = (version >> 4 & 0xF) | (version >> 12 & 0xF0);
  const char* name = maker == signature_INTEL_ebx ? "intel"
                     : maker == signature_AMD_ebx ? "amd"
                                                  : "other";
  char text[32];
  std::snprintf(text, sizeof text, "%s-%u-%u", name, family, model);
  return text;
}

#elif defined(__APPLE__)

// In Linux's bits, which is how the spec names them.
FeatureWords ReadFeatureWords() {
  const auto bits = [](const char* name, uint64_t mask) { return AskSystem(name) != 0 ? mask : 0; };
  return {.aarch64_hwcap = bits("hw.optional.arm.FEAT_FP16", 3 << 9) |
                           bits("hw.optional.arm.FEAT_DotProd", 1 << 20),
          .aarch64_hwcap2 = bits("hw.optional.arm.FEAT_I8MM", 1 << 13)};
}

std::string ReadBrandName() {
  char text[64] = {};
  size_t size = sizeof text - 1;
  return sysctlbyname("machdep.cpu.brand_string", text, &size, nullptr, 0) == 0 ? text : "";
}

std::string ReadCore() { return "arm-61"; }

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
#elif defined(__riscv)
  return {.riscv64_hwcap = hwcap};
#else
  return {};
#endif
}

std::string ReadBrandName() { return ""; }

std::string ReadCore() {
#if defined(__aarch64__) && defined(__linux__)
  char text[96];
  std::snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu%ld/regs/identification/midr_el1",
                sysconf(_SC_NPROCESSORS_CONF) - 1);
  unsigned long id = 0;
  if (std::FILE* file = std::fopen(text, "re")) {
    if (std::fscanf(file, "%lx", &id) != 1) id = 0;
    std::fclose(file);
  }
  // The register is that of whichever core runs this thread, so it comes second.
  if (id == 0 && (getauxval(AT_HWCAP) & HWCAP_CPUID) != 0) asm("mrs %0, midr_el1" : "=r"(id));
  std::snprintf(text, sizeof text, "arm-%lx-%lx", id >> 24 & 0xFF, id >> 4 & 0xFFF);
  return text;
#else
  return "other";
#endif
}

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
