#include "src/operators/elementwise/kernel_functions.h"

#include <cmath>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/configs/binary_config.h"
#include "src/configs/select.h"
#include "src/generated/nary.h"
#include "src/kernels/elementwise/binary_params.h"

namespace kernsmith {
namespace {

static_assert(kScalarA == 1 && kScalarB == 2, "the flags are ElementFunction's `scalars`");

// A quantized ReLU often lets every code through.
bool ClampMatters(const BinaryKernelParams& params, DataType type) {
  if (IsQuantized(type)) {
    return params.min > FullRange(type).min || params.max < FullRange(type).max;
  }
  return params.real_min > -INFINITY || params.real_max < INFINITY;
}

Cost CostOfElement(const BinaryKernel& kernel, const BinaryKernelParams& params) {
  if (params.needs_real_arithmetic) return 4;
  const bool is_short = kernel.is_linear_sum || kernel.op == BinaryOp::kMinimum ||
                        kernel.op == BinaryOp::kMaximum || !IsQuantized(kernel.type);
  if (is_short) return 0.05;
  return kernel.op == BinaryOp::kAdd || kernel.op == BinaryOp::kMultiply ? 0.1 : 0.4;
}

}  // namespace

Result<ElementFunction> BinaryFunctionOf(BinaryOp op, const BinaryParams& params,
                                         const KernelChoice& choice) {
  const DataType type = params.output.type;
  KERNSMITH_ASSIGN_OR_RETURN(const BinaryKernelParams constants,
                             MakeBinaryKernelParams(op, params, choice.requantization));
  KERNSMITH_ASSIGN_OR_RETURN(const BinaryKernel* kernel, SelectBinaryKernel(op, type, choice));
  const unsigned clamp = ClampMatters(constants, type) ? kClamped : kVectorVector;
  const auto run = [function = kernel->run, constants, clamp](
                       size_t count, const void* const* arguments, unsigned scalars, void* output) {
    function(count, arguments[0], arguments[1], output, constants, scalars | clamp);
  };
  return ElementFunction{run, CostOfElement(*kernel, constants), &kernel->info,
                         /*takes_a_scalar=*/true};
}

ElementFunction FunctionOf(NaryOperation operation, const KernelChoice& choice) {
  const auto& kernel = SelectOperation<NaryKernel>(operation, choice);
  const auto run = [function = kernel.run](size_t count, const void* const* arguments, unsigned,
                                           void* output) { function(count, arguments, output); };
  const bool is_long = operation == NaryOperation::kPow || operation == NaryOperation::kAtan2;
  return {run, is_long ? 1.5 : 0.05, &kernel.info};
}

}  // namespace kernsmith
