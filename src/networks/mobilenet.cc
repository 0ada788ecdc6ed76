#include "src/networks/mobilenet.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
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
    const Value image = {AddTensor({1, 224, 224, 3}, {DataType::kInt8, 1.0f / 128, 0}, "image"), 0,
                         0.55f};
    Note(builder_.MarkInput(image.id));
    return image;
  }

  size_t Channels(Value value) const { return specs_.at(value.id).shape.back(); }

  Value Conv(Value input, size_t window, int32_t stride, size_t channels, Activation activation) {
    return Weighted("CONV_2D", input, {channels, window, window, Channels(input)},
                    Strided(input, stride, channels), stride, activation);
  }

  Value Depthwise(Value input, int32_t stride) {
    const size_t channels = Channels(input);
    return Weighted("DEPTHWISE_CONV_2D", input, {1, 3, 3, channels},
                    Strided(input, stride, channels), stride, Activation::kRelu6);
  }

  Value Add(Value a, Value b) {
    const Value sum = Centered(specs_[a.id].shape,
                               std::sqrt(a.deviation * a.deviation + b.deviation * b.deviation));
    AddNode("ADD", {a.id, b.id}, sum.id);
    return sum;
  }

  // Averages over the image with `pooling`, MEAN or AVERAGE_POOL_2D, and gives probabilities.
  Result<GraphHandle> Classify(Value features, const std::string& pooling) && {
    const TensorSpec image = specs_[features.id];
    const size_t channels = image.shape[3];
    const Value pooled = {AddTensor({1, 1, 1, channels}, image.format), features.mean, 0.5f};
    const auto window = static_cast<int64_t>(image.shape[1]);
    if (pooling == "MEAN") {
      const TensorId axes = AddConstant({2}, DataType::kInt32, std::vector<int32_t>{1, 2});
      AddNode(pooling, {features.id, axes}, pooled.id, {{"keep_dims", true}});
    } else {
      AddNode(pooling, {features.id}, pooled.id,
              {{"window_height", window}, {"window_width", window}});
    }
    const Value logits = Weighted("FULLY_CONNECTED", pooled, {kClasses, channels}, {1, kClasses}, 1,
                                  Activation::kNone);
    const TensorId output =
        AddTensor({1, kClasses}, {DataType::kInt8, 1.0f / 256, -128}, "probabilities");
    AddNode("SOFTMAX", {logits.id}, output);
    return failure_.ok() ? builder_.Finish({output}) : failure_;
  }

 private:
  Shape Strided(Value input, int32_t stride, size_t channels) const {
    const size_t size = DivideRoundUp(specs_.at(input.id).shape[1], stride);
    return {1, size, size, channels};
  }

  // Codes that reach four deviations to either side.
  Value Centered(Shape shape, float deviation) {
    return {AddTensor(std::move(shape), {DataType::kInt8, deviation / 32, 0}), 0, deviation};
  }

  Value Weighted(const std::string& op, Value input, const Shape& weight_shape, const Shape& shape,
                 int32_t stride, Activation activation) {
    const bool depthwise = op == "DEPTHWISE_CONV_2D", clamped = activation == Activation::kRelu6;
    std::vector<int8_t> weights = random_.Ints<int8_t>(SaturatingProduct(weight_shape), -127, 127);
    const size_t channels = shape.back(), depth = weights.size() / channels;
    const float input_scale = specs_[input.id].format.scale;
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

    const TensorId weight_id =
        AddConstant(weight_shape, DataType::kInt8, weights, {depthwise ? 3u : 0u, scales});
    const TensorId bias_id = AddConstant({channels}, DataType::kInt32, biases);
    const Value output = clamped ? Value{AddTensor(shape, {DataType::kInt8, 6.0f / 255, -128}),
                                         kRelu6Mean, kRelu6Deviation}
                                 : Centered(shape, kDeviation);
    Attributes attributes = {{"activation", activation}};
    if (shape.size() == 4) {
      attributes.insert(
          attributes.end(),
          {{"padding", Padding::kSame}, {"stride_height", stride}, {"stride_width", stride}});
    }
    AddNode(op, {input.id, weight_id, bias_id}, output.id, std::move(attributes));
    return output;
  }

  void Note(const Status& status) {
    if (failure_.ok()) failure_ = status;
  }

  TensorId Remember(const Result<TensorId>& added, TensorSpec spec) {
    Note(added.status());
    const TensorId id = added.ok() ? *added : kNoTensor;
    specs_[id] = std::move(spec);
    return id;
  }

  TensorId AddTensor(Shape shape, TensorFormat format, std::string name = {}) {
    const TensorSpec spec = {format, std::move(shape), std::move(name)};
    return Remember(builder_.AddTensor(spec), spec);
  }

  template <class T>
  TensorId AddConstant(Shape shape, DataType type, const std::vector<T>& values,
                       ChannelQuantization channels = {}) {
    const TensorSpec spec = {{type}, std::move(shape)};
    return Remember(builder_.AddConstant(spec, {std::as_bytes(std::span(values)), channels}), spec);
  }

  void AddNode(const std::string& op, std::vector<TensorId> inputs, TensorId output,
               Attributes attributes = {}) {
    Note(builder_.AddNode({op, std::move(inputs), {output}, std::move(attributes)}));
  }

  GraphBuilder builder_;
  std::map<TensorId, TensorSpec> specs_;
  Status failure_;
  Random random_;
};

// Blocks with the same output channels. Only the first is strided.
struct Section {
  size_t channels;
  int32_t stride;
  size_t blocks;
  size_t expansion;  // Of v2's first 1x1 layer.
};

}  // namespace

Result<GraphHandle> BuildMobileNetV1() {
  constexpr Section kSections[] = {{64, 1, 1}, {128, 2, 2}, {256, 2, 2}, {512, 2, 6}, {1024, 2, 2}};
  NetworkBuilder net;
  Value x = net.Conv(net.Input(), 3, 2, 32, Activation::kRelu6);
  for (const Section& section : kSections) {
    for (size_t block = 0; block < section.blocks; ++block) {
      x = net.Depthwise(x, block == 0 ? section.stride : 1);
      x = net.Conv(x, 1, 1, section.channels, Activation::kRelu6);
    }
  }
  return std::move(net).Classify(x, "AVERAGE_POOL_2D");
}

Result<GraphHandle> BuildMobileNetV2() {
  constexpr Section kSections[] = {{16, 1, 1, 1}, {24, 2, 2, 6},  {32, 2, 3, 6}, {64, 2, 4, 6},
                                   {96, 1, 3, 6}, {160, 2, 3, 6}, {320, 1, 1, 6}};
  NetworkBuilder net;
  Value x = net.Conv(net.Input(), 3, 2, 32, Activation::kRelu6);
  for (const Section& section : kSections) {
    for (size_t block = 0; block < section.blocks; ++block) {
      Value y = x;
      if (section.expansion > 1) {
        y = net.Conv(y, 1, 1, net.Channels(y) * section.expansion, Activation::kRelu6);
      }
      y = net.Depthwise(y, block == 0 ? section.stride : 1);
      y = net.Conv(y, 1, 1, section.channels, Activation::kNone);
      x = block == 0 ? y : net.Add(x, y);
    }
  }
  x = net.Conv(x, 1, 1, 1280, Activation::kRelu6);
  return std::move(net).Classify(x, "MEAN");
}

}  // namespace kernsmith
