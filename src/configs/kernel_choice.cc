#include "src/configs/kernel_choice.h"

#include "src/base/errors.h"

namespace kernsmith {
namespace {

// In the order of Requantization.
constexpr const char* kModeNames[] = {"fp32", "rndnu", "tflite"};

// Tuning files may name the kernels that lowbit_gemm replaced: hybrid_gemm_TILE_ISA_METHOD. Each
// stands for the int8 kernel of its ISA that is nearest in height.
constexpr std::string_view kRetiredPrefix = "hybrid_gemm_";

const KernelInfo* FindSuccessor(std::string_view name, std::span<const KernelList> families) {
  const KernelInfo* successor = nullptr;
  for (const KernelList family : families) {
    for (const KernelInfo* kernel : family) {
      const std::string_view own = kernel->name;
      if (!own.starts_with("lowbit_gemm_s8_") ||
          name.find(Concat("_", Describe(kernel->isa).name, "_")) == std::string_view::npos) {
        continue;
      }
      const auto has_one_row = [](std::string_view text) {
        return text.find("_1x") != std::string_view::npos;
      };
      if (successor == nullptr || has_one_row(own) == has_one_row(name)) successor = kernel;
    }
  }
  return successor;
}

}  // namespace

const char* RequantizationName(Requantization mode) {
  return kModeNames[static_cast<size_t>(mode)];
}

Result<Requantization> ParseRequantization(std::string_view name) {
  for (size_t mode = 0; mode < std::size(kModeNames); ++mode) {
    if (name == kModeNames[mode]) return static_cast<Requantization>(mode);
  }
  return InvalidArgument("unknown requantization ", Quote(name), "; use fp32, rndnu or tflite");
}

const KernelInfo* FindKernel(std::string_view name, std::span<const KernelList> families) {
  if (name.starts_with(kRetiredPrefix)) return FindSuccessor(name, families);
  for (const KernelList family : families) {
    for (const KernelInfo* kernel : family) {
      if (name == kernel->name) return kernel;
    }
  }
  return nullptr;
}

Result<KernelChoice> ResolveChoice(const KernelOptions& options,
                                   std::span<const KernelList> families) {
  KernelChoice choice = {.requantization = options.requantization};
  KERNSMITH_ASSIGN_OR_RETURN(choice.cpu, UsableCpu(options.max_isa));
  if (options.kernel.empty()) return choice;

  const KernelInfo* kernel = FindKernel(options.kernel, families);
  if (kernel == nullptr) {
    return InvalidArgument("unknown kernel ", Quote(options.kernel),
                           "; this build has none of that name for this work");
  }
  if (!choice.cpu.Has(kernel->isa)) {
    return Unsupported("kernel ", kernel->name, " needs ", Describe(kernel->isa).name, ", which ",
                       DetectedCpu().Has(kernel->isa) ? "is above the ISA cap" : "this CPU lacks");
  }
  if (!choice.Allows(*kernel)) {
    return InvalidArgument("kernel ", kernel->name, " needs requantization ",
                           RequantizationName(kernel->requantization), ", not ",
                           RequantizationName(choice.requantization));
  }
  choice.forced = kernel;
  return choice;
}

}  // namespace kernsmith
