#include "src/operators/elementwise/prepared_binary.h"

#include <cmath>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/configs/binary_config.h"
#include "src/kernels/elementwise/binary_params.h"

namespace kernsmith {
namespace {

// A quantized ReLU often lets every code through.
bool ClampMatters(const BinaryKernelParams& params, DataType type) {
  if (IsQuantized(type)) {
    return params.min > FullRange(type).min || params.max < FullRange(type).max;
  }
  return params.real_min > -INFINITY || params.real_max < INFINITY;
}

}  // namespace

Result<PreparedBinary> PreparedBinary::Create(BinaryOp op, const BinaryParams& params,
                                              const KernelChoice& choice) {
  const DataType type = params.output.type;
  KERNSMITH_ASSIGN_OR_RETURN(const BinaryKernelParams kernel_params,
                             MakeBinaryKernelParams(op, params, choice.requantization));
  KERNSMITH_ASSIGN_OR_RETURN(const BinaryKernel* kernel, SelectBinaryKernel(op, type, choice));
  return PreparedBinary(*kernel, kernel_params, ClampMatters(kernel_params, type));
}

}  // namespace kernsmith
