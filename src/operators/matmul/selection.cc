#include "src/operators/matmul/selection.h"

#include <cstddef>

#include "src/base/errors.h"
#include "src/configs/gemm_cost.h"
#include "src/generated/matmul.h"
#include "src/kernels/matmul/params.h"

namespace kernsmith {
namespace {

bool Fits(const GemmTile& tile, const MatMulParams& params) {
  return tile.block == BlockSize(params.layout) && tile.input == OperandType(params.type) &&
         tile.output == ProductType(params.type) &&
         !(tile.form == GemmForm::kUnpacked && (params.transpose_a || params.transpose_b));
}

bool HasColumnLanes(const GemmTile& tile) {
  return tile.form == GemmForm::kPanels || tile.form == GemmForm::kUnpacked;
}

void MakeSigned(OperandLayout& layout) {
  layout.type = DataType::kInt8;
  layout.zero_point -= 128;
}

}  // namespace

GemmProblem ProblemOf(const MatMulParams& params, const MatMulOptions& options) {
  GemmProblem problem = ProblemOf(params);
  if (options.a_is_signed) MakeSigned(problem.left.layout);
  if (options.b_is_signed) MakeSigned(problem.right.layout);
  problem.right.is_constant |= options.packed_b != nullptr;
  return problem;
}

Status CheckMatMulKernel(const MatmulKernel& kernel, const MatMulParams& params) {
  if (Fits(kernel.tile, params)) return {};
  if (TypeOf(kernel) != params.type) {
    return InvalidArgument(kernel.info.name, " multiplies the type ",
                           MatMulTypeName(TypeOf(kernel)), ", not ", MatMulTypeName(params.type));
  }
  if (LayoutOf(kernel) != params.layout) {
    return InvalidArgument(kernel.info.name, " takes the layout ",
                           MatMulLayoutName(LayoutOf(kernel)), ", not ",
                           MatMulLayoutName(params.layout));
  }
  return InvalidArgument(kernel.info.name, " reads A and B in place, and takes no transposes");
}

MatMulSelection SelectMatMul(const MatMulParams& params, const KernelChoice& choice,
                             bool spares_minus_128, const MatMulOptions& options) {
  const auto fits = [&](const MatmulKernel& kernel) {
    const GemmTile& tile = kernel.tile;
    if (!Fits(tile, params) || (options.wants_panels && tile.form != GemmForm::kPanels))
      return false;
    if (&kernel.info == choice.forced) return true;
    return (!tile.sums_pairs_in_16_bits || spares_minus_128) &&
           (tile.sum != DataType::kFloat16 || params.accumulate_in_f16) &&
           (!options.sums_in_order || SumsInOrder(kernel, choice.cpu, params.k));
  };
  GemmProblem problem = ProblemOf(params, options);
  const MatmulKernel& kernel = *SelectGemmKernel<MatmulKernel>(problem, choice, fits);
  const MatMulSelection whole = {.kernel = &kernel,
                                 .cycles = GemmCycles(kernel.tile, problem, choice.cpu)};
  const size_t rest = params.n % kernel.tile.lanes;
  if (&kernel.info == choice.forced || !HasColumnLanes(kernel.tile) || rest == 0 ||
      rest == params.n) {
    return whole;
  }
  problem.columns = params.n - rest;
  float cycles = GemmCycles(kernel.tile, problem, choice.cpu);
  problem.columns = rest;
  const MatmulKernel& edge = *SelectGemmKernel<MatmulKernel>(problem, choice, fits);
  cycles += GemmCycles(edge.tile, problem, choice.cpu);
  if (cycles >= whole.cycles || HasColumnLanes(edge.tile)) return whole;
  return {.kernel = &kernel, .edge = &edge, .edge_columns = rest, .cycles = cycles};
}

}  // namespace kernsmith
