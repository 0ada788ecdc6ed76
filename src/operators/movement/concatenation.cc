#include "src/operators/movement/concatenation.h"

#include <memory>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/operators/base/rescales.h"
#include "src/operators/movement/strided_copy.h"
#include "src/operators/unary/pointwise.h"

namespace kernsmith {
namespace {

// Where one input's rows go, in bytes. A row is everything from the joined axis inward.
struct Placement {
  size_t offset;
  Loop<2> rows;
  size_t row_elements;
  StridedCopy copy;
  std::unique_ptr<Pointwise> conversion;  // If there is one, it does the copying.
};

class Concatenation final : public Step {
 public:
  explicit Concatenation(std::vector<Placement> parts) : parts_(std::move(parts)) {}

  const KernelInfo* kernel() const override { return &parts_[0].copy.kernel(); }

  std::optional<Part> InputAsPart(size_t input) const override {
    const Placement& part = parts_[input];
    if (part.conversion || !part.copy.contiguous()) return {};
    return Part{0, part.offset};
  }

  Status Run(const StepArgs& args) const override {
    for (size_t i = 0; i < parts_.size(); ++i) {
      const Placement& part = parts_[i];
      if (part.row_elements == 0 || part.rows.size == 0) continue;
      if (part.conversion) {
        Convert(part, args.input(i), args.output() + part.offset, args.scheduler);
      } else {
        part.copy.Run(args.input(i), args.output() + part.offset, args.scheduler);
      }
    }
    return {};
  }

 private:
  static void Convert(const Placement& part, const std::byte* input, std::byte* output,
                      Scheduler& scheduler) {
    const Cost cost = CostOfBytes(4 * static_cast<double>(part.rows.size * part.row_elements));
    scheduler.Run(part.rows.size, cost, [&](ItemRange rows, std::byte*) {
      for (size_t row = rows.begin; row < rows.end; ++row) {
        part.conversion->Run(input + row * part.rows.strides[0],
                             output + row * part.rows.strides[1], part.row_elements);
      }
    });
  }

  std::vector<Placement> parts_;
};

}  // namespace

Result<Shape> ConcatenatedShape(std::span<const ConcatenationPart> parts, size_t axis) {
  Shape whole = parts[0].shape;
  for (const ConcatenationPart& part : parts.subspan(1)) {
    Shape stretched = part.shape;
    if (stretched.size() == whole.size()) stretched[axis] = whole[axis];
    if (stretched != whole) {
      return InvalidArgument("it cannot join ", parts[0].shape, " and ", part.shape, " along axis ",
                             axis);
    }
    whole[axis] = SaturatingSum(whole[axis], part.shape[axis]);
  }
  return whole;
}

StepResult PlanConcatenation(std::span<const ConcatenationPart> parts, size_t axis,
                             const TensorFormat& output, Activation activation,
                             const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(const Shape shape, ConcatenatedShape(parts, axis));
  const AxisView whole = ViewFromAxis(shape, axis);
  const size_t slab_bytes = whole.inner * ElementSize(output.type);
  std::vector<Placement> placements;
  size_t offset = 0;
  for (const auto& [part_shape, input] : parts) {
    const size_t row_bytes = part_shape[axis] * slab_bytes;
    const Loop<2> rows = {
        whole.outer,
        {static_cast<ptrdiff_t>(row_bytes), static_cast<ptrdiff_t>(whole.size * slab_bytes)}};
    LoopNest<2> loops;
    loops.AddInnermost(rows);
    placements.push_back(
        {offset, rows, part_shape[axis] * whole.inner, {loops, row_bytes, choice}});
    offset += row_bytes;
    const bool are_codes = IsQuantized(input.type) || (IsInt16Codes(input) && IsInt16Codes(output));
    const bool same_format = are_codes ? input == output : input.type == output.type;
    if (same_format && activation == Activation::kNone) continue;
    KERNSMITH_RETURN_IF_ERROR(CheckFormatsOfOneKind(input, output));
    KERNSMITH_RETURN_IF_ERROR(CheckOutputFormat(output));
    KERNSMITH_ASSIGN_OR_RETURN(const Pointwise conversion,
                               Pointwise::Convert(input, output, activation, choice));
    placements.back().conversion = std::make_unique<Pointwise>(conversion);
  }
  return MakeStep<Concatenation>(std::move(placements));
}

}  // namespace kernsmith
