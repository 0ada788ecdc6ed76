#include "src/configs/unary_config.h"

#include "src/generated/unary.h"

namespace kernsmith {

const UnaryKernel& SelectUnaryKernel(UnaryOperation operation, const KernelChoice& choice) {
  return *SelectKernel<UnaryKernel>(ShippedUnaryKernels(), choice, [&](const UnaryKernel& kernel) {
    return kernel.operation == operation;
  });
}

}  // namespace kernsmith
