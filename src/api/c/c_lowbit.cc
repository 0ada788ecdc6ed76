#include "kernsmith/lowbit.h"
#include "src/api/c/common.h"

using namespace kernsmith;
using namespace kernsmith::c;

struct kernsmith_lowbit_matmul : Handle<LowbitMatMul> {};

namespace {

Result<LowbitFormat> ToLowbitFormat(const kernsmith_lowbit_format* format) {
  KERNSMITH_RETURN_IF_ERROR(NotNull(format, "format"));
  KERNSMITH_ASSIGN_OR_RETURN(const DataType type, ToEnum(format->type, DataType::kInt2, "type"));
  return LowbitFormat{type, format->n, format->k, format->block};
}

}  // namespace

kernsmith_status kernsmith_quantize_weights(const kernsmith_lowbit_format* format,
                                            const float* weights, void* codes, float* scales) {
  return Guard([&]() -> Status {
    KERNSMITH_ASSIGN_OR_RETURN(const LowbitFormat resolved, ToLowbitFormat(format));
    return QuantizeWeights(resolved, weights, codes, scales);
  });
}

kernsmith_status kernsmith_lowbit_matmul_create(const kernsmith_lowbit_format* format,
                                                const void* codes, const float* scales,
                                                const float* bias, const kernsmith_options* options,
                                                kernsmith_lowbit_matmul** matmul) {
  return CreateHandle(
      options, matmul, [&](const KernelOptions& kernels, Executor* pool) -> Result<LowbitMatMul> {
        KERNSMITH_ASSIGN_OR_RETURN(const LowbitFormat resolved, ToLowbitFormat(format));
        return LowbitMatMul::Create(resolved, codes, scales, bias, kernels, pool);
      });
}

void kernsmith_lowbit_matmul_destroy(kernsmith_lowbit_matmul* matmul) { delete matmul; }

const char* kernsmith_lowbit_matmul_kernel_name(const kernsmith_lowbit_matmul* matmul, size_t m) {
  return matmul->object.kernel_name(m);
}

kernsmith_status kernsmith_lowbit_matmul_run(kernsmith_lowbit_matmul* matmul, size_t m,
                                             const float* a, float* c) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(matmul, "the handle"));
    return matmul->object.Run(m, a, c);
  });
}
