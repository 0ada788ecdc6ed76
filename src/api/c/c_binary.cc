#include "kernsmith/binary.h"
#include "src/api/c/common.h"
#include "src/base/sizes.h"

using namespace kernsmith;
using namespace kernsmith::c;

struct kernsmith_binary : Handle<Binary> {};

kernsmith_status kernsmith_binary_create(const kernsmith_binary_params* params,
                                         const kernsmith_options* options,
                                         kernsmith_binary** binary) {
  return kernsmith_binary_create_on(nullptr, params, options, binary);
}

kernsmith_status kernsmith_binary_create_on(const kernsmith_executor* executor,
                                            const kernsmith_binary_params* params,
                                            const kernsmith_options* options,
                                            kernsmith_binary** binary) {
  return CreateHandle({options, executor}, binary,
                      [&](const KernelOptions& kernels, Executor* pool) -> Result<Binary> {
                        KERNSMITH_RETURN_IF_ERROR(NotNull(params, "params"));
                        BinaryParams resolved;
                        if (params->clamps != 0)
                          resolved = {.min = params->min, .max = params->max};
                        KERNSMITH_ASSIGN_OR_RETURN(resolved.a, ToFormat(params->a));
                        KERNSMITH_ASSIGN_OR_RETURN(resolved.b, ToFormat(params->b));
                        KERNSMITH_ASSIGN_OR_RETURN(resolved.output, ToFormat(params->output));
                        KERNSMITH_ASSIGN_OR_RETURN(
                            const BinaryOp op, ToEnum(params->op, BinaryOp::kPrelu, "operation"));
                        KERNSMITH_ASSIGN_OR_RETURN(const Shape a, ToShape(params->a_shape));
                        KERNSMITH_ASSIGN_OR_RETURN(const Shape b, ToShape(params->b_shape));
                        return Binary::Create(op, resolved, a, b, kernels, pool);
                      });
}

void kernsmith_binary_destroy(kernsmith_binary* binary) { delete binary; }

kernsmith_shape kernsmith_binary_output_shape(const kernsmith_binary* binary) {
  const Shape& shape = binary->object.output_shape();
  return {shape.size(), shape.data()};
}

kernsmith_status kernsmith_binary_run(const kernsmith_binary* binary, const void* a, const void* b,
                                      void* output) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(binary, "the handle"));
    if (SaturatingProduct(binary->object.output_shape()) == 0) return {};
    if (a == nullptr || b == nullptr || output == nullptr)
      return InvalidArgument("a tensor is null");
    binary->object.Run(a, b, output);
    return {};
  });
}
