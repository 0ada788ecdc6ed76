// Two-dimensional convolution, depthwise convolution and fully connected layers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "kernsmith/executor.h"
#include "kernsmith/export.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

// The kind decides the layout of the weights, given here for O output and I input channels.
enum class ConvolutionKind {
  kDense,           // [O, height, width, I / groups]
  kDepthwise,       // [height, width, O]; output channel c reads input channel c / (O / I).
  kFullyConnected,  // [O, I]; every pixel is one row of input.
};

// A window's geometry along one axis.
struct WindowAxis {
  size_t size = 1;
  size_t stride = 1;
  size_t dilation = 1;
  // Zeros around the image, before `Padding` applies.
  size_t pad_before = 0;
  size_t pad_after = 0;
};

// Input and output are both float32, or each int8 or uint8. Weights are float32 for float32
// input, or 8-bit for either; 8-bit weights on float32 input make a hybrid layer. Input and output
// may also both be int16, with int8 weights and every zero point 0.
struct ConvolutionParams {
  ConvolutionKind kind = ConvolutionKind::kDense;
  size_t input_channels = 0;
  size_t output_channels = 0;
  size_t groups = 1;  // For kDense.
  WindowAxis height;
  WindowAxis width;
  Padding padding = Padding::kValid;
  Activation activation = Activation::kNone;

  TensorFormat input;
  TensorFormat output;

  DataType weight_type = DataType::kFloat32;
  const void* weights = nullptr;
  std::span<const float> weight_scales;  // For 8-bit weights: one, or one an output channel.
  int32_t weight_zero_point = 0;

  // Optional, one an output channel: int32 for 8-bit input, int64 for int16, otherwise float32.
  const void* bias = nullptr;
  bool int32_bias = false;  // For int16 input: in place of int64.
};

struct ImageSize {
  size_t batch = 1;
  size_t height = 1;
  size_t width = 1;

  bool operator==(const ImageSize&) const = default;
};

// One thread at a time may use an instance.
class KERNSMITH_API Convolution {
 public:
  // Packs the weights, for the tile that suits `input`; nothing in `params` is needed afterwards.
  // The executor must outlive the result.
  static Result<Convolution> Create(const ConvolutionParams& params, ImageSize input,
                                    const KernelOptions& options = {},
                                    Executor* executor = nullptr);

  Convolution(Convolution&&) noexcept;
  Convolution& operator=(Convolution&&) noexcept;
  ~Convolution();

  // Changes the input size without repacking. On failure the earlier size stays.
  Status Resize(ImageSize input);

  ImageSize output_size() const;
  const char* kernel_name() const;  // "none" for the rare layer that plain loops compute.

  // Both are dense NHWC and must not overlap. Allocates nothing.
  void Run(const void* input, void* output);

 private:
  struct State;
  explicit Convolution(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace kernsmith
