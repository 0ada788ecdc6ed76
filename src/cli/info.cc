// kernsmith info

#include <cstdio>
#include <string>

#include "src/base/text.h"
#include "src/cli/commands.h"
#include "src/configs/binary_config.h"
#include "src/configs/copy_config.h"
#include "src/configs/f32_dwconv_config.h"
#include "src/configs/f32_dwrows_config.h"
#include "src/configs/f32_gemm_config.h"
#include "src/configs/f32_round_config.h"
#include "src/configs/hybrid_gemm_config.h"
#include "src/configs/hybrid_quantize_config.h"
#include "src/configs/pool_config.h"
#include "src/configs/qs8_dwconv_config.h"
#include "src/configs/qs8_dwrows_config.h"
#include "src/configs/qs8_gemm_config.h"
#include "src/configs/u32_vlog_config.h"
#include "src/configs/unary_config.h"
#include "src/configs/x8_flip_config.h"

namespace kernsmith::cli {
namespace {

template <class Kernel>
void Print(const std::string& config, const Kernel* kernel) {
  std::printf("  %-32s %s\n", config.c_str(), kernel == nullptr ? "(none)" : kernel->info.name);
}

// Calls print(name, value) for each value of an enumeration whose names are given in order.
template <class Enum, class Print>
void ForEach(std::initializer_list<const char*> names, Print print) {
  for (size_t i = 0; i < names.size(); ++i) print(names.begin()[i], static_cast<Enum>(i));
}

void PrintConvolutions(const KernelChoice& choice) {
  constexpr size_t kChannels = 384;
  Print("qs8_gemm", &SelectQs8GemmKernel(choice, kLargeGemm));
  Print("f32_gemm", &SelectF32GemmKernel(choice, kLargeGemm));
  Print("hybrid_gemm", &SelectHybridGemmKernel(choice, kLargeGemm));
  Print("hybrid_quantize", &SelectHybridQuantizeKernel(choice));
  for (const size_t window : {3, 5}) {
    const std::string size = Concat(" ", window, "x", window);
    for (const size_t stride : {1, 2}) {
      Print(Concat("qs8_dwrows", size, " stride ", stride),
            SelectQs8DwrowsKernel(choice, window, stride));
      Print(Concat("f32_dwrows", size, " stride ", stride),
            SelectF32DwrowsKernel(choice, window, stride));
    }
    // Every kernel takes these weights.
    Print("qs8_dwconv" + size,
          *SelectQs8DwconvKernel(choice, window * window, kChannels, {-127, 127}));
    Print("f32_dwconv" + size, &SelectF32DwconvKernel(choice, window * window, kChannels));
  }
}

void PrintTheRest(const KernelChoice& choice) {
  for (const DataType type : {DataType::kFloat32, DataType::kFloat16, DataType::kInt32,
                              DataType::kInt8, DataType::kUint8}) {
    ForEach<BinaryOp>({"add", "sub", "mul", "div", "min", "max", "sqrdiff", "copysign", "prelu"},
                      [&](const char* name, BinaryOp op) {
                        const auto kernel = SelectBinaryKernel(op, type, choice);
                        if (kernel.ok()) Print(Concat("binary ", type, " ", name), *kernel);
                      });
  }
  ForEach<Rounding>({"nearest-even", "down", "up", "toward zero"},
                    [&](const char* name, Rounding rounding) {
                      Print(Concat("f32_round ", name), &SelectF32RoundKernel(rounding, choice));
                    });
  Print("u32_vlog", &SelectU32VlogKernel(choice));
  ForEach<PoolOperation>({"8-bit average", "8-bit max", "float average", "float max"},
                         [&](const char* name, PoolOperation operation) {
                           Print(Concat("pool ", name), &SelectPoolKernel(operation, choice));
                         });
  ForEach<UnaryOperation>(
      {"clamp", "hard swish", "logistic", "tanh", "softmax", "quantize", "dequantize", "lookup"},
      [&](const char* name, UnaryOperation operation) {
        Print(Concat("unary ", name), &SelectUnaryKernel(operation, choice));
      });
  Print("copy", &SelectCopyKernel(choice));
  Print("x8_flip", &SelectX8FlipKernel(choice));
}

}  // namespace

Status InfoCommand(const Invocation& call) {
  const KernelChoice& choice = call.options.choice;
  std::string isas;
  for (const IsaInfo& info : kIsas) {
    if (choice.cpu.Has(info.isa)) isas += Concat(" ", info.name);
  }
  std::printf("CPU: %s (%s)\n", DetectedCpuName().c_str(), kArchitecture);
  std::printf("Caches: L1 %zu KiB, L2 %zu KiB, L3 %zu KiB\n", choice.cpu.l1_bytes >> 10,
              choice.cpu.l2_bytes >> 10, choice.cpu.l3_bytes >> 10);
  std::printf("ISAs:%s\nThreads: %zu\n", isas.c_str(), call.options.workers);
  std::printf("Requantization: %s\n", RequantizationName(choice.requantization));
  std::printf("Kernels for large problems (operators choose among tiles by shape):\n");
  PrintConvolutions(choice);
  PrintTheRest(choice);
  return {};
}

}  // namespace kernsmith::cli
