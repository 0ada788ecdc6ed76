#include "src/operators/reduce/arg_max.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "src/base/errors.h"
#include "src/configs/select.h"
#include "src/generated/reduce.h"
#include "src/operators/reduce/codes.h"
#include "src/operators/reduce/reduction.h"
#include "src/operators/reduce/reduction_walk.h"

namespace kernsmith {
namespace {

class ArgExtreme final : public ReductionStep {
 public:
  ArgExtreme(Extreme extreme, const Shape& shape, size_t axis, DataType input, DataType output,
             const KernelChoice& choice)
      : ReductionStep(shape, {&axis, 1}, input, output),
        smallest_(extreme == Extreme::kSmallest),
        input_(input),
        output_(output),
        first_nan_wins_(input == DataType::kFloat32 &&
                        choice.requantization == Requantization::kTflite) {
    if (input == DataType::kFloat32) {
      kernel_ = &SelectOperation<ReduceKernel>(ReduceOperation::kArgMaxFloats, choice);
      flip_ = smallest_ ? 0x80 : 0;
    } else if (ElementSize(input) == 1) {
      kernel_ = &SelectOperation<ReduceKernel>(ReduceOperation::kArgMaxBytes, choice);
      flip_ = FlipToUnsigned(input) ^ (smallest_ ? 0xFF : 0);
    }
  }

  const KernelInfo* kernel() const override {
    return kernel_ == nullptr ? nullptr : &kernel_->info;
  }

 private:
  void ReducePiece(const std::byte* input, size_t outputs, void* output) const override {
    int32_t narrow[kLongestPiece];
    int32_t* indices = output_ == DataType::kInt32 ? static_cast<int32_t*>(output) : narrow;
    ReduceArgs matrix = Matrix(input, outputs, count());
    matrix.output = indices;
    matrix.flip = flip_;
    if (kernel_ != nullptr) {
      kernel_->run(matrix);
    } else {
      CompareWideIntegers(matrix, outputs, indices);
    }
    const size_t step = matrix.direction == ReduceDirection::kEachRow ? matrix.row_stride : 1;
    for (size_t i = 0; first_nan_wins_ && i < outputs; ++i) {
      if (std::isnan(static_cast<const float*>(matrix.input)[i * step])) indices[i] = 0;
    }
    if (indices == narrow) std::copy_n(narrow, outputs, static_cast<int64_t*>(output));
  }

  void CompareWideIntegers(const ReduceArgs& matrix, size_t outputs, int32_t* indices) const {
    struct Search {
      int64_t largest = INT64_MIN;
      int32_t index = 0;
      int32_t seen = 0;
    } searches[kLongestPiece];
    WithIntegerType(input_, [&]<class T>(T) {
      FoldMatrix<T>(matrix, searches, [&](Search search, int64_t element) {
        const int64_t key = smallest_ ? ~element : element;
        return key > search.largest ? Search{key, search.seen, search.seen + 1}
                                    : Search{search.largest, search.index, search.seen + 1};
      });
    });
    for (size_t i = 0; i < outputs; ++i) indices[i] = searches[i].index;
  }

  bool smallest_;
  DataType input_;
  DataType output_;
  bool first_nan_wins_;
  uint8_t flip_ = 0;
  const ReduceKernel* kernel_ = nullptr;
};

}  // namespace

Status CheckArgExtreme(DataType input, DataType output) {
  if (output != DataType::kInt32 && output != DataType::kInt64) {
    return Unsupported("output is ", output, "; it must be int32 or int64");
  }
  return CheckReduction(Reduction::kMax, {input}, {input});
}

Result<Shape> ArgExtremeShape(const Shape& shape, size_t axis) {
  if (axis >= shape.size() || shape[axis] == 0) {
    return InvalidArgument("input shape ", shape, " has no elements along axis ", axis);
  }
  // Kernels count a little past the last index.
  if (shape[axis] > size_t{INT32_MAX} - 64) {
    return Unsupported("input shape ", shape, " is too long along axis ", axis);
  }
  return ReducedShape(shape, {&axis, 1}, /*keep_axes=*/false);
}

StepResult PlanArgExtreme(Extreme extreme, const Shape& shape, size_t axis, DataType input,
                          DataType output, const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckArgExtreme(input, output));
  return MakeStep<ArgExtreme>(extreme, shape, axis, input, output, choice);
}

}  // namespace kernsmith
