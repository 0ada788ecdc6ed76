#include "src/operators/movement/concatenation.h"

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/operators/movement/strided_copy.h"
#include "src/operators/unary/pointwise.h"

namespace kernsmith {
namespace {

// Where the input's rows go, in bytes. A row is everything from the joined axis inward.
struct Placement {
  Loop rows;
  size_t row_elements;
  size_t offset;
};

class CopiedPart final : public PlannedLayer {
 public:
  CopiedPart(const Shape& output_shape, const Placement& placement, size_t element_bytes,
             const KernelChoice& choice)
      : PlannedLayer(output_shape),
        offset_(placement.offset),
        copy_({placement.rows}, placement.row_elements * element_bytes, choice) {}

  const KernelInfo* kernel() const override { return &copy_.kernel(); }

  void RunShare(const void* input, void* output, Share share) const override {
    copy_.Run(static_cast<const std::byte*>(input), static_cast<std::byte*>(output) + offset_,
              share);
  }

 private:
  size_t offset_;
  StridedCopy copy_;
};

class ConvertedPart final : public PlannedLayer {
 public:
  ConvertedPart(const Shape& output_shape, const Placement& placement, const Pointwise& conversion)
      : PlannedLayer(output_shape), placement_(placement), conversion_(conversion) {}

  const KernelInfo* kernel() const override { return conversion_.kernel(); }

  void RunShare(const void* input, void* output, Share share) const override {
    ForEachStepOfShare(
        {&placement_.rows, 1}, share, [&](ptrdiff_t input_offset, ptrdiff_t output_offset) {
          conversion_.Run(static_cast<const std::byte*>(input) + input_offset,
                          static_cast<std::byte*>(output) + placement_.offset + output_offset,
                          placement_.row_elements);
        });
  }

 private:
  Placement placement_;
  Pointwise conversion_;
};

bool FitsInside(const Shape& shape, const Shape& whole, size_t axis, size_t first) {
  if (shape.size() != whole.size() || axis >= whole.size()) return false;
  Shape stretched = shape;
  stretched[axis] = whole[axis];
  return stretched == whole && SaturatingSum(first, shape[axis]) <= whole[axis];
}

}  // namespace

LayerResult PlanConcatenationPart(const Shape& shape, const Shape& output_shape, size_t axis,
                                  size_t first, const TensorFormat& input,
                                  const TensorFormat& output, Activation activation,
                                  const KernelChoice& choice) {
  if (!FitsInside(shape, output_shape, axis, first)) {
    return InvalidArgument("input shape ", shape, " does not fit in ", output_shape, " along axis ",
                           axis);
  }
  const AxisView view = ViewFromAxis(shape, axis);
  const size_t element_bytes = ElementSize(input.type);
  const size_t slab_bytes = view.inner * element_bytes;
  const Placement placement{
      .rows = {view.outer, static_cast<ptrdiff_t>(view.size * slab_bytes),
               static_cast<ptrdiff_t>(output_shape[axis] * slab_bytes)},
      .row_elements = view.size * view.inner,
      .offset = view.outer == 0 ? 0 : first * slab_bytes,
  };
  const bool same_format = IsQuantized(input.type) ? input == output : input.type == output.type;
  if (same_format && activation == Activation::kNone) {
    return MakeLayer<CopiedPart>(output_shape, placement, element_bytes, choice);
  }
  KERNSMITH_RETURN_IF_ERROR(CheckLayerFormats(input, output));
  KERNSMITH_ASSIGN_OR_RETURN(const Pointwise conversion,
                             Pointwise::Convert(input, output, activation, choice));
  return MakeLayer<ConvertedPart>(output_shape, placement, conversion);
}

}  // namespace kernsmith
