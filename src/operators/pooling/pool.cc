#include "src/operators/pooling/pool.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/configs/pool_config.h"
#include "src/operators/pooling/pool_args.h"

namespace kernsmith {
namespace {

constexpr size_t kMaxWindowOrStride = INT32_MAX;

// Up to this many cells, the kernels' fixed point divides exactly.
constexpr size_t kMaxKernelCells = size_t{1} << 19;

// The cells of one window that lie inside the image, along one axis.
struct Extent {
  size_t first;
  size_t count;
};

class PoolAxis {
 public:
  PoolAxis(size_t input, size_t window, size_t stride, Padding padding)
      : input_(input), window_(window), stride_(stride) {
    if (padding == Padding::kValid) {
      output_ = (input - window) / stride + 1;
    } else if (input > 0) {
      output_ = DivideRoundUp(input, stride);
      pad_before_ = (std::max((output_ - 1) * stride + window, input) - input) / 2;
    }
  }

  size_t input() const { return input_; }
  size_t output() const { return output_; }
  size_t stride() const { return stride_; }
  size_t longest_window() const { return std::min(window_, input_); }

  Extent Window(size_t index) const {
    const size_t start = index * stride_;
    const size_t first = std::max(start, pad_before_) - pad_before_;
    return {first, std::min(start + window_ - pad_before_, input_) - first};
  }

  // How many windows from this one on are whole; or 1 if it is clipped.
  size_t RunFrom(size_t index) const {
    const Extent extent = Window(index);
    return extent.count < window_ ? 1 : (input_ - window_ - extent.first) / stride_ + 1;
  }

 private:
  size_t input_;
  size_t window_;
  size_t stride_;
  size_t output_ = 0;
  size_t pad_before_ = 0;
};

// Makes the kernel divide by `cells` and round ties away from codes.zero_point. The quotient has
// 21 fractional bits and is off by less than 1 in the last, never toward zero at a tie; any other
// quotient is at least 2^20 / cells of those units away from a tie.
void SetDivisor(size_t cells, CodePoolParams& codes) {
  const int bits = static_cast<int>(std::bit_width(cells - 1));
  codes.bias = -codes.zero_point * static_cast<int32_t>(cells);
  codes.left_shift = 22 - bits;
  codes.multiplier = static_cast<int32_t>(((uint64_t{1} << (30 + bits)) + cells - 1) / cells);
  codes.right_shift = 21;
}

// The kernel's work, for windows past kMaxKernelCells.
void AverageHugeWindows(const PoolArgs& args) {
  const CodePoolParams& codes = args.codes;
  const auto cells = static_cast<int64_t>(args.rows) * static_cast<int64_t>(args.columns);
  for (size_t i = 0; i < args.pixels * args.channels; ++i) {
    const uint8_t* corner = static_cast<const uint8_t*>(args.input) +
                            i / args.channels * args.pixel_stride + i % args.channels;
    int64_t sum = -codes.zero_point * cells;
    for (size_t row = 0; row < args.rows; ++row) {
      for (size_t column = 0; column < args.columns; ++column) {
        sum += corner[row * args.row_stride + column * args.column_stride] ^ codes.input_flip;
      }
    }
    const int64_t average = (sum + (sum < 0 ? -cells : cells) / 2) / cells + codes.zero_point;
    static_cast<uint8_t*>(args.output)[i] = static_cast<uint8_t>(
        std::clamp<int64_t>(average, codes.min, codes.max) ^ codes.output_flip);
  }
}

class Pool final : public PlannedLayer {
 public:
  Pool(const Shape& shape, const PoolAxis& height, const PoolAxis& width, const PoolArgs& args,
       size_t element_bytes, const PoolKernel& kernel)
      : PlannedLayer({shape[0], height.output(), width.output(), shape[3]}),
        height_(height),
        width_(width),
        args_(args),
        pixel_bytes_(shape[3] * element_bytes),
        kernel_(kernel) {
    args_.channels = args_.column_stride = shape[3];
    args_.row_stride = width.input() * shape[3];
    args_.pixel_stride = std::min(width.stride(), width.input()) * shape[3];
  }

  const KernelInfo* kernel() const override { return &kernel_.info; }

  double operations() const override {
    return static_cast<double>(SaturatingProduct(output_shape())) *
           static_cast<double>(height_.longest_window() * width_.longest_window());
  }

  void RunShare(const void* input, void* output, Share share) const override {
    if (pixel_bytes_ == 0 || width_.output() == 0) return;
    const size_t row_bytes = width_.input() * pixel_bytes_;
    const ItemRange output_rows = share.Of(output_shape()[0] * height_.output());
    for (size_t y = output_rows.first; y < output_rows.end; ++y) {
      const Extent rows = height_.Window(y % height_.output());
      const size_t first_row = y / height_.output() * height_.input() + rows.first;
      RunRow(static_cast<const std::byte*>(input) + first_row * row_bytes, rows.count,
             static_cast<std::byte*>(output) + y * width_.output() * pixel_bytes_);
    }
  }

 private:
  void RunRow(const std::byte* input, size_t rows, std::byte* output) const {
    PoolArgs args = args_;
    for (size_t x = 0; x < width_.output(); x += args.pixels) {
      const Extent columns = width_.Window(x);
      const size_t cells = rows * columns.count;
      const bool contiguous = columns.count == width_.input();
      args.input = input + columns.first * pixel_bytes_;
      args.output = output + x * pixel_bytes_;
      args.pixels = width_.RunFrom(x);
      args.rows = contiguous ? 1 : rows;
      args.columns = contiguous ? cells : columns.count;
      Reduce(cells, args);
    }
  }

  void Reduce(size_t cells, PoolArgs& args) const {
    if (kernel_.operation == PoolOperation::kAverageFloats) {
      args.floats.scale = 1.0f / static_cast<float>(cells);
    } else if (kernel_.operation == PoolOperation::kAverageCodes) {
      if (cells > kMaxKernelCells) return AverageHugeWindows(args);
      SetDivisor(cells, args.codes);
    }
    kernel_.run(args);
  }

  PoolAxis height_;
  PoolAxis width_;
  PoolArgs args_;
  size_t pixel_bytes_;
  const PoolKernel& kernel_;
};

LayerResult PlanPool(PoolOperation operation, const Shape& shape, const PoolParams& params,
                     const TensorFormat& input, const TensorFormat& output, DataType declared_type,
                     const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckLayerFormats(input, output));
  if (shape.size() != 4) return InvalidArgument("input shape ", shape, " is not NHWC");
  for (const size_t size :
       {params.window_height, params.window_width, params.stride_height, params.stride_width}) {
    if (size == 0 || size > kMaxWindowOrStride) {
      return InvalidArgument("a window size or stride is ", size, "; it must be from 1 to ",
                             kMaxWindowOrStride);
    }
  }
  if (params.padding == Padding::kValid &&
      (params.window_height > shape[1] || params.window_width > shape[2])) {
    return InvalidArgument("the ", params.window_height, "x", params.window_width,
                           " window does not fit in input shape ", shape);
  }
  const PoolAxis height(shape[1], params.window_height, params.stride_height, params.padding);
  const PoolAxis width(shape[2], params.window_width, params.stride_width, params.padding);
  PoolArgs args = PoolArgsFor(input, output, params.activation);
  args.codes.zero_point = FlipToUnsigned(declared_type);
  return MakeLayer<Pool>(shape, height, width, args, ElementSize(input.type),
                         SelectPoolKernel(operation, choice));
}

}  // namespace

LayerResult PlanAveragePool(const Shape& shape, const PoolParams& params, const TensorFormat& input,
                            const TensorFormat& output, DataType declared_type,
                            const KernelChoice& choice) {
  const PoolOperation operation =
      IsQuantized(input.type) ? PoolOperation::kAverageCodes : PoolOperation::kAverageFloats;
  return PlanPool(operation, shape, params, input, output, declared_type, choice);
}

LayerResult PlanMaxPool(const Shape& shape, const PoolParams& params, const TensorFormat& input,
                        const TensorFormat& output, const KernelChoice& choice) {
  const PoolOperation operation =
      IsQuantized(input.type) ? PoolOperation::kMaxCodes : PoolOperation::kMaxFloats;
  return PlanPool(operation, shape, params, input, output, input.type, choice);
}

}  // namespace kernsmith
