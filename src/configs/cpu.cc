#include "src/configs/cpu.h"

#include <bit>
#include <cstdlib>
#include <tuple>

#include "src/base/errors.h"
#include "src/configs/feature_words.h"

namespace kernsmith {
namespace {

struct Detection {
  Cpu cpu;
  std::string name;
  std::string core;
};

void SetIfKnown(size_t& size, size_t detected) {
  if (detected > 0) size = detected;
}

struct CpuinfoVerdict {
  uint64_t shown = 0;
  uint64_t vetoed = 0;
};

#if KERNSMITH_USE_CPUINFO
// On Arm it learns features from the core's name in /proc/cpuinfo. If it does not know the core, as
// under an emulator or on a newer processor, its silence about a feature is no veto.
bool CpuinfoKnowsTheCore() { return cpuinfo_get_core(0)->uarch != cpuinfo_uarch_unknown; }
#endif

// cpuinfo adds what the feature words cannot tell: cache sizes on Arm, and the features that old
// kernels do not report. It also vetoes features that a kernel reports but only some of the cores
// have. Where it fails, as it does without /sys, the words alone serve.
CpuinfoVerdict AskCpuinfo([[maybe_unused]] Detection& detection) {
  CpuinfoVerdict isas;
#if KERNSMITH_USE_CPUINFO
  if (!cpuinfo_initialize()) return isas;
  for (const IsaInfo& info : kIsas) {
    if (const std::optional<bool> shows = CpuinfoShows(info.isa)) {
      (*shows ? isas.shown : isas.vetoed) |= IsaBit(info.isa);
    }
  }
  if (!CpuinfoKnowsTheCore()) isas.vetoed = 0;
  const auto size = [](const cpuinfo_cache* cache) { return cache == nullptr ? 0 : cache->size; };
  SetIfKnown(detection.cpu.l1_bytes, size(cpuinfo_get_l1d_cache(0)));
  SetIfKnown(detection.cpu.l2_bytes, size(cpuinfo_get_l2_cache(0)));
  SetIfKnown(detection.cpu.l3_bytes, size(cpuinfo_get_l3_cache(0)));
  if (detection.name.empty()) detection.name = cpuinfo_get_package(0)->name;
#endif
  return isas;
}

Detection Detect() {
  Detection detection = {.name = ReadBrandName(), .core = ReadCore()};
  SetIfKnown(detection.cpu.l1_bytes, ReadCacheBytes(1));
  SetIfKnown(detection.cpu.l2_bytes, ReadCacheBytes(2));
  SetIfKnown(detection.cpu.l3_bytes, ReadCacheBytes(3));
  const CpuinfoVerdict verdict = AskCpuinfo(detection);
  detection.cpu.isas = IsasFrom(ReadFeatureWords(), verdict.shown, verdict.vetoed) & kBuiltIsas;
  detection.cpu.microarchitecture = NearestMicroarchitecture(detection.core, detection.cpu.isas);
  if (detection.name.empty()) detection.name = "unknown";
  return detection;
}

const Detection& Detected() {
  static const Detection detection = Detect();
  return detection;
}

Result<Cpu> CapByName(std::string_view name) {
  std::string known;
  for (const IsaInfo& info : kIsas) {
    if ((kArchitectureIsas & IsaBit(info.isa)) == 0) continue;
    if (name == info.name) return DetectedCpu().CappedAt(info.isa);
    known += Concat(known.empty() ? "" : ", ", info.name);
  }
  return InvalidArgument("unknown ISA ", Quote(name), "; ", kArchitecture, " has ", known);
}

}  // namespace

Microarchitecture NearestMicroarchitecture(std::string_view core, uint64_t isas) {
  const std::string listed = Concat(" ", core, " ");
  const std::string maker = Concat(" ", core.substr(0, core.find('-')));
  const auto nearness = [&](const MicroarchitectureInfo& table) {
    const std::string_view cores = table.cores;
    return std::tuple(cores.find(listed) != std::string_view::npos,
                      table.nearest_for != 0 && (isas & table.nearest_for) == table.nearest_for,
                      cores.starts_with(maker), std::popcount(table.nearest_for));
  };
  const MicroarchitectureInfo* nearest = &Describe(Cpu().microarchitecture);
  for (const MicroarchitectureInfo& table : kMicroarchitectures) {
    if (nearness(table) > nearness(*nearest)) nearest = &table;
  }
  return nearest->microarchitecture;
}

const Cpu& DetectedCpu() { return Detected().cpu; }

const std::string& DetectedCpuName() { return Detected().name; }

const std::string& DetectedCore() { return Detected().core; }

Result<Cpu> UsableCpu(std::string_view max_isa) {
  if (!max_isa.empty()) return CapByName(max_isa);
  const char* variable = std::getenv("KERNSMITH_MAX_ISA");
  if (variable == nullptr || *variable == '\0') return DetectedCpu();
  Result<Cpu> cpu = CapByName(variable);
  if (!cpu.ok()) return WithContext(cpu.status(), "KERNSMITH_MAX_ISA");
  return cpu;
}

const Cpu& HostCpu() {
  static const Cpu cpu = [] {
    const Result<Cpu> usable = UsableCpu();
    return usable.ok() ? *usable : DetectedCpu();
  }();
  return cpu;
}

}  // namespace kernsmith
