#include "kernsmith/matmul.h"
#include "src/api/c/common.h"

using namespace kernsmith;
using namespace kernsmith::c;

struct kernsmith_matmul : Handle<MatMul> {};

kernsmith_status kernsmith_matmul_create(const kernsmith_matmul_params* params,
                                         const kernsmith_options* options,
                                         kernsmith_matmul** matmul) {
  return kernsmith_matmul_create_on(nullptr, params, options, matmul);
}

kernsmith_status kernsmith_matmul_create_on(const kernsmith_executor* executor,
                                            const kernsmith_matmul_params* params,
                                            const kernsmith_options* options,
                                            kernsmith_matmul** matmul) {
  return CreateHandle({options, executor}, matmul,
                      [&](const KernelOptions& kernels, Executor* pool) -> Result<MatMul> {
                        KERNSMITH_RETURN_IF_ERROR(NotNull(params, "params"));
                        MatMulParams resolved = {
                            .m = params->m,
                            .n = params->n,
                            .k = params->k,
                            .transpose_a = params->transpose_a != 0,
                            .transpose_b = params->transpose_b != 0,
                            .a_stride = params->a_stride,
                            .b_stride = params->b_stride,
                            .c_stride = params->c_stride,
                            .a_zero_point = params->a_zero_point,
                            .b_zero_point = params->b_zero_point,
                            .accumulate_in_f16 = params->accumulate_in_f16 != 0,
                            .constant_a = params->constant_a,
                            .constant_b = params->constant_b,
                        };
                        KERNSMITH_ASSIGN_OR_RETURN(
                            resolved.type, ToEnum(params->type, MatMulType::kQu8S32, "type"));
                        KERNSMITH_ASSIGN_OR_RETURN(
                            resolved.layout, ToEnum(params->layout, MatMulLayout::kMk8, "layout"));
                        return MatMul::Create(resolved, kernels, pool);
                      });
}

void kernsmith_matmul_destroy(kernsmith_matmul* matmul) { delete matmul; }

const char* kernsmith_matmul_kernel_name(const kernsmith_matmul* matmul) {
  return matmul->object.kernel_name();
}

kernsmith_status kernsmith_matmul_run(kernsmith_matmul* matmul, const void* a, const void* b,
                                      void* c) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(matmul, "the handle"));
    return matmul->object.Run(a, b, c);
  });
}
