// The small layers between convolutions: pooling, mean, softmax and quantization.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "kernsmith/export.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

struct PoolParams {
  size_t window_height = 1;
  size_t window_width = 1;
  size_t stride_height = 1;
  size_t stride_width = 1;
  Padding padding = Padding::kValid;
  Activation activation = Activation::kNone;
};

// One operation, planned for one input shape. Formats are float32, int8 or uint8. 8-bit results
// are the same in every requantization mode. Any number of threads may share an instance.
class KERNSMITH_API Layer {
 public:
  // The average of each window of an NHWC input, counting only cells inside the image. The output
  // has the input's format.
  static Result<Layer> AveragePool(const Shape& shape, const TensorFormat& format,
                                   const PoolParams& params, const KernelOptions& options = {});

  // The mean over `axes`, which stay in the output shape with size 1. Both formats are float32,
  // or both are 8-bit.
  static Result<Layer> Mean(const Shape& shape, std::span<const size_t> axes,
                            const TensorFormat& input, const TensorFormat& output,
                            const KernelOptions& options = {});

  // The softmax of beta * x along the last axis. The output has the input's type; if that is
  // 8-bit, its scale is 1/256 and its zero point is the lowest code.
  static Result<Layer> Softmax(const Shape& shape, const TensorFormat& input, float beta = 1,
                               const KernelOptions& options = {});

  // The same numbers in another format: quantizes, dequantizes or requantizes.
  static Result<Layer> Quantize(const Shape& shape, const TensorFormat& input,
                                const TensorFormat& output, const KernelOptions& options = {});

  Layer(Layer&&) noexcept;
  Layer& operator=(Layer&&) noexcept;
  ~Layer();

  const Shape& output_shape() const;

  // Both are dense and must not overlap. Allocates nothing.
  void Run(const void* input, void* output) const;

 private:
  struct State;
  explicit Layer(std::unique_ptr<const State> state);
  std::unique_ptr<const State> state_;
};

}  // namespace kernsmith
