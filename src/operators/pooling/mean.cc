#include "src/operators/pooling/mean.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/configs/pool_config.h"
#include "src/kernels/requantize/fixed_point.h"
#include "src/operators/layer/loop_nest.h"
#include "src/operators/pooling/pool_args.h"

namespace kernsmith {
namespace {

// The input's axes, sorted into those that reach the output and those that are summed. Strides
// count elements.
struct Reduction {
  Shape output_shape;
  LoopNest kept;
  LoopNest summed;
  size_t count = 1;  // Of the elements in one mean.
};

Reduction SortAxes(const Shape& shape, std::span<const size_t> axes, bool keep_axes) {
  const auto is_summed = [&](size_t axis) {
    return std::count(axes.begin(), axes.end(), axis) > 0;
  };
  Shape reduced = shape;
  for (const size_t axis : axes) reduced[axis] = 1;
  const std::vector<ptrdiff_t> input_strides = DenseStrides(shape, 1);
  const std::vector<ptrdiff_t> output_strides = DenseStrides(reduced, 1);

  Reduction reduction;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (is_summed(axis)) {
      reduction.summed.push_back({shape[axis], input_strides[axis], 0});
      reduction.count = SaturatingProduct({reduction.count, shape[axis]});
    } else {
      reduction.kept.push_back({shape[axis], input_strides[axis], output_strides[axis]});
    }
    if (keep_axes || !is_summed(axis)) reduction.output_shape.push_back(reduced[axis]);
  }
  reduction.kept = Simplify(reduction.kept);
  reduction.summed = Simplify(reduction.summed);
  return reduction;
}

// TensorFlow Lite folds the division by the count into the multiplier, and does not renormalize it.
void SetMeanScale(size_t count, const TensorFormat& input, const TensorFormat& output,
                  CodePoolParams& codes) {
  const FixedPoint ratio = ToFixedPoint(double{input.scale} / double{output.scale});
  const int shift =
      std::min({static_cast<int>(std::bit_width(count)) - 1, 32, 31 + ratio.exponent});
  const int exponent = ratio.exponent - shift;
  codes.multiplier =
      static_cast<int32_t>((static_cast<uint64_t>(ratio.multiplier) << shift) / count);
  codes.left_shift = std::max(exponent, 0);
  codes.right_shift = std::max(-exponent, 0);
  codes.zero_point = Recode(output, DataType::kUint8).zero_point;
}

// The usual case, in which the innermost axis is kept: each mean is a pooling window.
class PooledMean final : public PlannedLayer {
 public:
  static bool Suits(const Reduction& reduction) {
    return !reduction.kept.empty() && reduction.kept.back().input_stride == 1 &&
           reduction.summed.size() <= 2;
  }

  PooledMean(Reduction reduction, const PoolArgs& args, size_t element_bytes,
             const PoolKernel& kernel)
      : PlannedLayer(std::move(reduction.output_shape)),
        outer_loops_(std::move(reduction.kept)),
        args_(args),
        element_bytes_(static_cast<ptrdiff_t>(element_bytes)),
        kernel_(kernel) {
    const auto take = [](LoopNest& loops, size_t& size, size_t& stride) {
      const Loop loop = PopInnermost(loops);
      size = loop.size;
      stride = static_cast<size_t>(loop.input_stride);
    };
    args_.channels = PopInnermost(outer_loops_).size;
    take(outer_loops_, args_.pixels, args_.pixel_stride);
    take(reduction.summed, args_.columns, args_.column_stride);
    take(reduction.summed, args_.rows, args_.row_stride);
  }

  const KernelInfo* kernel() const override { return &kernel_.info; }

  void RunShare(const void* input, void* output, Share share) const override {
    ForEachStepOfShare(outer_loops_, share, [&](ptrdiff_t input_offset, ptrdiff_t output_offset) {
      PoolArgs args = args_;
      args.input = static_cast<const std::byte*>(input) + input_offset * element_bytes_;
      args.output = static_cast<std::byte*>(output) + output_offset * element_bytes_;
      kernel_.run(args);
    });
  }

 private:
  LoopNest outer_loops_;
  PoolArgs args_;
  ptrdiff_t element_bytes_;
  const PoolKernel& kernel_;
};

// The arithmetic of a GeneralMean. The compiler vectorizes SumRun.
struct FloatMean {
  using Element = float;
  using Sum = float;

  static float SumRun(const float* values, size_t size) {
    constexpr size_t kChains = 16;
    float sum = 0;
    if (size >= kChains) {
      float chains[kChains] = {};
      for (; size >= kChains; size -= kChains, values += kChains) {
        for (size_t i = 0; i < kChains; ++i) chains[i] += values[i];
      }
      for (const float chain : chains) sum += chain;
    }
    for (size_t i = 0; i < size; ++i) sum += values[i];
    return sum;
  }

  float Finish(float sum) const { return sum * scale; }

  float scale;
};

struct CodeMean {
  using Element = uint8_t;
  using Sum = uint32_t;  // It wraps, as every accumulator does.

  uint32_t SumRun(const uint8_t* values, size_t size) const {
    uint32_t sum = 0;
    // Blocks that cannot overflow 16 bits put twice the lanes in a vector.
    constexpr size_t kBlock = 256;
    for (size_t first = 0; first < size; first += kBlock) {
      uint16_t block = 0;
      for (size_t i = first; i < std::min(size, first + kBlock); ++i) {
        block = static_cast<uint16_t>(block + (values[i] ^ codes.input_flip));
      }
      sum += block;
    }
    return sum;
  }

  uint8_t Finish(uint32_t sum) const {
    const int32_t mean =
        ApplyFixedPoint(static_cast<int32_t>(sum + static_cast<uint32_t>(codes.bias)),
                        {codes.multiplier, codes.left_shift - codes.right_shift});
    const int64_t code = std::clamp<int64_t>(int64_t{mean} + codes.zero_point, 0, UINT8_MAX);
    return static_cast<uint8_t>(code ^ codes.output_flip);
  }

  CodePoolParams codes;
};

// Any reduction, one output at a time. It is quick when the innermost axis is summed.
template <class Arithmetic>
class GeneralMean final : public PlannedLayer {
 public:
  GeneralMean(Reduction reduction, Arithmetic arithmetic)
      : PlannedLayer(std::move(reduction.output_shape)),
        kept_(std::move(reduction.kept)),
        summed_(std::move(reduction.summed)),
        arithmetic_(arithmetic) {
    if (!summed_.empty() && summed_.back().input_stride == 1) run_ = PopInnermost(summed_).size;
  }

  void RunShare(const void* input, void* output, Share share) const override {
    using Element = typename Arithmetic::Element;
    ForEachStepOfShare(kept_, share, [&](ptrdiff_t input_offset, ptrdiff_t output_offset) {
      const Element* first = static_cast<const Element*>(input) + input_offset;
      typename Arithmetic::Sum sum = 0;
      ForEachStep(summed_, [&](ptrdiff_t offset, ptrdiff_t /*output_offset*/) {
        sum += arithmetic_.SumRun(first + offset, run_);
      });
      static_cast<Element*>(output)[output_offset] = arithmetic_.Finish(sum);
    });
  }

 private:
  LoopNest kept_;
  LoopNest summed_;
  size_t run_ = 1;
  Arithmetic arithmetic_;
};

}  // namespace

LayerResult PlanMean(const Shape& shape, std::span<const size_t> axes, bool keep_axes,
                     const TensorFormat& input, const TensorFormat& output,
                     const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckLayerFormats(input, output));
  for (const size_t axis : axes) {
    if (axis >= shape.size() || shape[axis] == 0) {
      return InvalidArgument("input shape ", shape, " has no elements along axis ", axis);
    }
  }
  const Reduction reduction = SortAxes(shape, axes, keep_axes);
  PoolArgs args = PoolArgsFor(input, output, Activation::kNone);

  if (!IsQuantized(input.type)) {
    args.floats.scale = 1.0f / static_cast<float>(reduction.count);
    if (!PooledMean::Suits(reduction)) {
      return MakeLayer<GeneralMean<FloatMean>>(reduction, FloatMean{args.floats.scale});
    }
    return MakeLayer<PooledMean>(reduction, args, sizeof(float),
                                 SelectPoolKernel(PoolOperation::kAverageFloats, choice));
  }

  SetMeanScale(reduction.count, input, output, args.codes);
  const auto zero_point = static_cast<uint32_t>(Recode(input, DataType::kUint8).zero_point);
  args.codes.bias = static_cast<int32_t>(-zero_point * static_cast<uint32_t>(reduction.count));
  // The kernel needs (255 * count) << left_shift to stay below 2^30.
  const int spare_bits = 22 - args.codes.left_shift;
  if (!PooledMean::Suits(reduction) || spare_bits < 0 ||
      reduction.count > size_t{1} << spare_bits) {
    return MakeLayer<GeneralMean<CodeMean>>(reduction, CodeMean{args.codes});
  }
  return MakeLayer<PooledMean>(reduction, args, sizeof(uint8_t),
                               SelectPoolKernel(PoolOperation::kAverageCodes, choice));
}

}  // namespace kernsmith
