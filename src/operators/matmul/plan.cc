#include "src/operators/matmul/plan.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/kernels/matmul/params.h"
#include "src/operators/matmul/validate.h"

namespace kernsmith {
namespace {

constexpr double kCyclesPerNanosecond = 3.5;

bool SparesMinus128(const MatMulParams& params, Side side, const void* matrix) {
  if (matrix == nullptr) return false;
  const GemmProblem problem = ProblemOf(params);
  const OperandLayout& layout = problem.operand(side).layout;
  const size_t lines = problem.lines(side);
  const size_t runs = layout.IsSlabs() ? params.k / layout.group : lines / layout.width;
  const size_t length = layout.IsSlabs() ? lines * layout.group : params.k * layout.width;
  for (size_t run = 0; length != 0 && run < runs; ++run) {
    const auto* const first = static_cast<const uint8_t*>(matrix) + run * layout.stride;
    if (std::memchr(first, 0x80, length) != nullptr) return false;
  }
  return true;
}

Status Minus128Error(const MatmulKernel& kernel) {
  return InvalidArgument(kernel.info.name,
                         " sums pairs of products in 16 bits, so it cannot take "
                         "-128 in both A and B");
}

const void* Advance(const void* matrix, size_t bytes) {
  return matrix == nullptr ? nullptr : static_cast<const std::byte*>(matrix) + bytes;
}

Status PackConstants(GemmDriver& driver, const void* a, const void* b) {
  if (a != nullptr) {
    KERNSMITH_RETURN_IF_ERROR(driver.operand(Side::kLeft).PackConstant(a, {0, driver.args().rows}));
  }
  if (b == nullptr) return {};
  return driver.operand(Side::kRight).PackConstant(b, {0, driver.args().columns});
}

}  // namespace

bool ConstantSparesMinus128(const MatMulParams& params) {
  return params.type == MatMulType::kS8S32 &&
         (SparesMinus128(params, Side::kLeft, params.constant_a) ||
          SparesMinus128(params, Side::kRight, params.constant_b));
}

Status MatMulPlan::Prepare(const MatMulParams& params, const KernelChoice& choice,
                           const MatMulOptions& options) {
  KERNSMITH_RETURN_IF_ERROR(ValidateMatMul(params));
  params_ = params;
  const bool spares_minus_128 = ConstantSparesMinus128(params);
  selection_ = SelectMatMul(params, choice, spares_minus_128, options);
  const GemmTile& tile = kernel().tile;
  output_size_ = ElementSize(tile.output);
  output_stride_ = params.c_stride != 0 ? params.c_stride : params.n * tile.block;
  if (params.m == 0 || params.n == 0 || params.k == 0) return {};

  scans_for_minus_128_ = tile.sums_pairs_in_16_bits && !spares_minus_128;
  if (scans_for_minus_128_ && params.constant_a != nullptr && params.constant_b != nullptr) {
    return Minus128Error(kernel());
  }
  GemmProblem problem = ProblemOf(params, options);
  problem.columns -= selection_.edge_columns;
  // Every slice packs the whole of the operand that is not sliced, so slice the larger.
  slices_rows_ = problem.rows >= problem.columns;
  slice_lines_ = slices_rows_ ? tile.rows : tile.columns;
  slices_ = DivideRoundUp(slices_rows_ ? problem.rows : problem.columns, slice_lines_);
  main_ = GemmDriver(kernel(), problem, choice, options.packed_b);
  KERNSMITH_RETURN_IF_ERROR(PackConstants(main_, params.constant_a, params.constant_b));
  is_plain_ = selection_.edge == nullptr;
  if (is_plain_) return {};

  edge_offset_ = problem.right.layout.Offset(problem.columns, 0) * ElementSize(tile.input);
  problem.columns = selection_.edge_columns;
  edge_ = GemmDriver(*selection_.edge, problem, choice);
  return PackConstants(edge_, params.constant_a, Advance(params.constant_b, edge_offset_));
}

Cost MatMulPlan::cost() const { return selection_.cycles / kCyclesPerNanosecond; }

size_t MatMulPlan::packed_bytes() const {
  size_t bytes = 0;
  for (const Side side : {Side::kLeft, Side::kRight}) {
    bytes += main_.operand(side).constant_bytes() + edge_.operand(side).constant_bytes();
  }
  return bytes;
}

Status MatMulPlan::Check(const void* a, const void* b, const void* c) const {
  if (params_.m == 0 || params_.n == 0) return {};
  if (c == nullptr) return InvalidArgument("C is null");
  if (params_.k == 0) return {};
  const bool has_a = params_.constant_a != nullptr;
  const bool has_b = params_.constant_b != nullptr;
  if (a == nullptr && !has_a) return InvalidArgument("A is null");
  if (b == nullptr && !has_b) return InvalidArgument("B is null");
  if (scans_for_minus_128_ && (has_a || !SparesMinus128(params_, Side::kLeft, a)) &&
      (has_b || !SparesMinus128(params_, Side::kRight, b))) {
    return Minus128Error(kernel());
  }
  return {};
}

MatMulPlan::Part MatMulPlan::PartOf(ItemRange slices) const {
  Part part = {{0, params_.m}, {0, params_.n}};
  ItemRange& sliced = slices_rows_ ? part.rows : part.columns;
  sliced.begin = slices.begin * slice_lines_;
  if (slices.end < slices_) sliced.end = slices.end * slice_lines_;
  return part;
}

void MatMulPlan::RunPart(const Part& part, const void* a, const void* b, void* corner,
                         std::byte* scratch, const MatMulPlan* next) const {
  const size_t main_end = std::min(part.columns.end, main_.args().columns);
  GemmArgs args = Arguments(main_, a, b, corner);
  if (next != nullptr) args.upcoming = next->main_.operand(Side::kRight).Find(0, 0).elements;
  main_.Run(args, part.rows,
            {part.packed_column + part.columns.begin, part.packed_column + main_end}, scratch);
  if (main_end == part.columns.end) return;
  // A kernel for few columns reads plain rows, so it can begin on any.
  void* const edge_corner =
      static_cast<std::byte*>(corner) + (main_end - part.columns.begin) * output_size_;
  edge_.Run(Arguments(edge_, a, Advance(b, edge_offset_), edge_corner), part.rows,
            {0, selection_.edge_columns}, scratch);
}

void MatMulPlan::RunOther(const void* a, const void* b, void* c, std::byte* scratch) const {
  if (params_.m == 0 || params_.n == 0) return;
  const GemmTile& tile = kernel().tile;
  auto* const output = static_cast<std::byte*>(c);
  if (params_.k != 0) {
    main_.Run(Arguments(main_, a, b, c), scratch);
    edge_.Run(
        Arguments(edge_, a, Advance(b, edge_offset_), output + main_.args().columns * output_size_),
        scratch);
    return;
  }
  for (size_t row = 0; row < params_.m / tile.block; ++row) {
    std::memset(output + row * output_stride_ * output_size_, 0,
                params_.n * tile.block * output_size_);
  }
}

void MatMulPlan::Run(const void* a, const void* b, void* c, Scheduler& scheduler) const {
  if (slices_ == 0 || scheduler.workers() == 1 || scheduler.WorkersFor(cost()) == 1) {
    return scheduler.Run(1, 0, [&](ItemRange, std::byte* scratch) { Run(a, b, c, scratch); });
  }
  const GemmTile& tile = kernel().tile;
  scheduler.Run(slices(), cost(), [&](ItemRange range, std::byte* scratch) {
    const Part part = PartOf(range);
    const size_t offset =
        part.rows.begin / tile.block * output_stride_ + part.columns.begin * tile.block;
    RunPart(part, a, b, static_cast<std::byte*>(c) + offset * output_size_, scratch);
  });
}

}  // namespace kernsmith
