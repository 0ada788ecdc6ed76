#include "src/runtime/mobilenet.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

constexpr size_t kClasses = 1001;

// As batch normalization would, each layer's scales and biases give its sums this deviation. Before
// a ReLU6 they also have it as their mean, which leaves these moments after it.
constexpr float kDeviation = 1.5f;
constexpr float kRelu6Mean = 1.62f, kRelu6Deviation = 1.3f;

// A tensor, with the expected mean and standard deviation of its numbers.
struct Value {
  TensorId id;
  float mean;
  float deviation;
};

class NetworkBuilder {
 public:
  Value Input() {
    const Value image = {AddTensor({1, 224, 224, 3}, {DataType::kInt8, 1.0f / 128, 0}), 0, 0.55f};
    graph_.tensors[image.id].name = "image";
    graph_.inputs = {image.id};
    return image;
  }

  size_t Channels(Value value) const { return graph_.tensors[value.id].shape.back(); }

  Value Conv(Value input, size_t window, int32_t stride, size_t channels, Activation activation) {
    return Weighted(Op::kConv2d, input, {channels, window, window, Channels(input)},
                    Strided(input, stride, channels), stride, activation);
  }

  Value Depthwise(Value input, int32_t stride) {
    const size_t channels = Channels(input);
    return Weighted(Op::kDepthwiseConv2d, input, {1, 3, 3, channels},
                    Strided(input, stride, channels), stride, Activation::kRelu6);
  }

  Value Add(Value a, Value b) {
    const Value sum = Centered(graph_.tensors[a.id].shape,
                               std::sqrt(a.deviation * a.deviation + b.deviation * b.deviation));
    AddNode(Op::kAdd, {a.id, b.id}, sum.id);
    return sum;
  }

  // Averages over the image with `pooling`, MEAN or AVERAGE_POOL_2D, and gives probabilities.
  Graph Classify(Value features, Op pooling) && {
    const Tensor image = graph_.tensors[features.id];
    const size_t channels = image.shape[3];
    const Value pooled = {AddTensor({1, 1, 1, channels}, image.format), features.mean, 0.5f};
    const auto window = static_cast<int32_t>(image.shape[1]);
    std::vector<TensorId> inputs = {features.id};
    if (pooling == Op::kMean) {
      inputs.push_back(AddConstant({2}, DataType::kInt32, std::vector<int32_t>{1, 2}));
    }
    AddNode(pooling, std::move(inputs), pooled.id,
            {.padding = Padding::kValid,
             .stride_height = 1,
             .stride_width = 1,
             .window_height = window,
             .window_width = window,
             .keep_dims = true});
    const Value logits = Weighted(Op::kFullyConnected, pooled, {kClasses, channels}, {1, kClasses},
                                  1, Activation::kNone);
    graph_.outputs = {AddTensor({1, kClasses}, {DataType::kInt8, 1.0f / 256, -128})};
    graph_.tensors.back().name = "probabilities";
    AddNode(Op::kSoftmax, {logits.id}, graph_.outputs[0], {.beta = 1});
    return std::move(graph_);
  }

 private:
  Shape Strided(Value input, int32_t stride, size_t channels) const {
    const size_t size = DivideRoundUp(graph_.tensors[input.id].shape[1], stride);
    return {1, size, size, channels};
  }

  // Codes that reach four deviations to either side.
  Value Centered(Shape shape, float deviation) {
    return {AddTensor(std::move(shape), {DataType::kInt8, deviation / 32, 0}), 0, deviation};
  }

  Value Weighted(Op op, Value input, const Shape& weight_shape, const Shape& shape, int32_t stride,
                 Activation activation) {
    const bool depthwise = op == Op::kDepthwiseConv2d, clamped = activation == Activation::kRelu6;
    std::vector<int8_t> weights = random_.Ints<int8_t>(SaturatingProduct(weight_shape), -127, 127);
    const size_t channels = shape.back(), depth = weights.size() / channels;
    const float input_scale = graph_.tensors[input.id].format.scale;
    std::vector<float> scales(channels);
    std::vector<int32_t> biases(channels);
    for (size_t c = 0; c < channels; ++c) {
      int32_t sum = 0, squares = 1;
      for (size_t k = 0; k < depth; ++k) {
        const int8_t weight = weights[depthwise ? k * channels + c : c * depth + k];
        sum += weight;
        squares += weight * weight;
      }
      scales[c] = kDeviation / (input.deviation * std::sqrt(static_cast<float>(squares)));
      const float bias =
          (clamped ? kDeviation / scales[c] : 0) - input.mean * static_cast<float>(sum);
      biases[c] = static_cast<int32_t>(bias / input_scale);
    }

    const TensorId weight_id = AddConstant(weight_shape, DataType::kInt8, std::move(weights));
    Tensor& tensor = graph_.tensors[weight_id];
    tensor.format.scale = scales[0];
    tensor.channel_axis = depthwise ? 3 : 0;
    tensor.channel_scales = {Store(std::move(scales)), channels};
    const TensorId bias_id = AddConstant({channels}, DataType::kInt32, std::move(biases));
    const Value output = clamped ? Value{AddTensor(shape, {DataType::kInt8, 6.0f / 255, -128}),
                                         kRelu6Mean, kRelu6Deviation}
                                 : Centered(shape, kDeviation);
    AddNode(op, {input.id, weight_id, bias_id}, output.id,
            {.activation = activation, .stride_height = stride, .stride_width = stride});
    return output;
  }

  template <class T>
  const T* Store(std::vector<T> values) {
    const auto stored = std::make_shared<std::vector<T>>(std::move(values));
    graph_.storage.push_back(stored);
    return stored->data();
  }

  TensorId AddTensor(Shape shape, TensorFormat format) {
    graph_.tensors.push_back(
        {.format = format, .declared_type = format.type, .shape = std::move(shape)});
    return static_cast<TensorId>(graph_.tensors.size() - 1);
  }

  template <class T>
  TensorId AddConstant(Shape shape, DataType type, std::vector<T> values) {
    const TensorId id = AddTensor(std::move(shape), {type});
    graph_.tensors[id].data = Store(std::move(values));
    return id;
  }

  void AddNode(Op op, std::vector<TensorId> inputs, TensorId output, NodeOptions options = {}) {
    graph_.nodes.push_back({op, graph_.nodes.size(), std::move(inputs), {output}, options});
  }

  Graph graph_;
  Random random_;
};

// Blocks with the same output channels. Only the first is strided.
struct Stage {
  size_t channels;
  int32_t stride;
  size_t blocks;
  size_t expansion;  // Of v2's first 1x1 layer.
};

}  // namespace

Graph BuildMobileNetV1() {
  constexpr Stage kStages[] = {{64, 1, 1}, {128, 2, 2}, {256, 2, 2}, {512, 2, 6}, {1024, 2, 2}};
  NetworkBuilder net;
  Value x = net.Conv(net.Input(), 3, 2, 32, Activation::kRelu6);
  for (const Stage& stage : kStages) {
    for (size_t block = 0; block < stage.blocks; ++block) {
      x = net.Depthwise(x, block == 0 ? stage.stride : 1);
      x = net.Conv(x, 1, 1, stage.channels, Activation::kRelu6);
    }
  }
  return std::move(net).Classify(x, Op::kAveragePool2d);
}

Graph BuildMobileNetV2() {
  constexpr Stage kStages[] = {{16, 1, 1, 1}, {24, 2, 2, 6},  {32, 2, 3, 6}, {64, 2, 4, 6},
                               {96, 1, 3, 6}, {160, 2, 3, 6}, {320, 1, 1, 6}};
  NetworkBuilder net;
  Value x = net.Conv(net.Input(), 3, 2, 32, Activation::kRelu6);
  for (const Stage& stage : kStages) {
    for (size_t block = 0; block < stage.blocks; ++block) {
      Value y = x;
      if (stage.expansion > 1) {
        y = net.Conv(y, 1, 1, net.Channels(y) * stage.expansion, Activation::kRelu6);
      }
      y = net.Depthwise(y, block == 0 ? stage.stride : 1);
      y = net.Conv(y, 1, 1, stage.channels, Activation::kNone);
      x = block == 0 ? y : net.Add(x, y);
    }
  }
  x = net.Conv(x, 1, 1, 1280, Activation::kRelu6);
  return std::move(net).Classify(x, Op::kMean);
}

}  // namespace kernsmith
