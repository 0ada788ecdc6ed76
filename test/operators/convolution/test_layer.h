// A convolution layer with its data, which can be run through the public API and the reference.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernsmith/convolution.h"
#include "kernsmith/options.h"
#include "kernsmith/types.h"
#include "src/base/random.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/convolution/convolution.h"

namespace kernsmith::testing {

inline constexpr Requantization kAllModes[] = {Requantization::kFp32, Requantization::kRndnu,
                                               Requantization::kTflite};

struct LayerTypes {
  DataType input;
  DataType weights;
  DataType output;
};

inline constexpr LayerTypes kInt8Layer = {DataType::kInt8, DataType::kInt8, DataType::kInt8};
inline constexpr LayerTypes kUint8Layer = {DataType::kUint8, DataType::kUint8, DataType::kUint8};
inline constexpr LayerTypes kFloatLayer = {DataType::kFloat32, DataType::kFloat32,
                                           DataType::kFloat32};
inline constexpr LayerTypes kHybridLayer = {DataType::kFloat32, DataType::kInt8,
                                            DataType::kFloat32};

inline constexpr LayerTypes kInt16Layer = {DataType::kInt16, DataType::kInt8, DataType::kInt16};

// Every tensor is held as doubles, which are exact for codes, int32 and float alike.
struct TestLayer {
  reference::ConvolutionShape shape;
  bool fully_connected = false;
  // Ask for Padding::kSame in place of the shape's padding, which must be what that gives.
  bool same_padding = false;
  Activation activation = Activation::kNone;
  TensorFormat input_format;
  TensorFormat output_format;
  DataType weight_type = DataType::kFloat32;
  int32_t weight_zero_point = 0;
  std::vector<float> weight_scales;
  std::vector<double> input;
  std::vector<double> weights;
  std::vector<double> bias;  // May be empty.
  bool int32_bias = false;

  ImageSize input_size() const { return {shape.batch, shape.height.input, shape.width.input}; }
};

// Random data and quantization, with scales that spread the outputs over their range.
TestLayer RandomLayer(const reference::ConvolutionShape& shape, LayerTypes types, Random& random);

// Gives the layer a random input of a new size.
void ReplaceInput(TestLayer& layer, ImageSize size, Random& random);

// The layer as the API takes it. Its arrays lie against unmapped pages and die with this object.
class LayerParams {
 public:
  explicit LayerParams(const TestLayer& layer, Guard guard = Guard::kAfter);

  ConvolutionParams params;

 private:
  GuardedBuffer<uint8_t> weights_;
  GuardedBuffer<uint8_t> bias_;
  GuardedBuffer<float> weight_scales_;
};

Result<Convolution> Create(const TestLayer& layer, const KernelOptions& options = {},
                           Executor* executor = nullptr, Guard guard = Guard::kAfter);

// Runs on the layer's input, with both tensors against unmapped pages.
std::vector<double> OutputOf(Convolution& convolution, const TestLayer& layer,
                             Guard guard = Guard::kAfter);

// The bytes of a tensor, and back.
std::vector<uint8_t> Encode(const std::vector<double>& values, DataType type);
std::vector<double> Decode(const std::vector<uint8_t>& bytes, DataType type);

// What the output must be. Codes have a tolerance of 0.
using Expected = std::vector<reference::BoundedValue>;
Expected ReferenceOutput(const TestLayer& layer, Requantization mode = Requantization::kFp32);

::testing::AssertionResult Matches(const std::vector<double>& actual, const Expected& expected);

// Runs, and on a difference describes the layer and names the kernel.
::testing::AssertionResult Gives(const Expected& expected, Convolution& convolution,
                                 const TestLayer& layer, Guard guard = Guard::kAfter);

// Creates and runs the layer under every ISA cap, with guards on alternate sides.
::testing::AssertionResult GivesOnEveryIsa(const Expected& expected, const TestLayer& layer,
                                           Requantization mode = Requantization::kFp32);

}  // namespace kernsmith::testing
