// Times MobileNet v2's depthwise layers in kernsmith and in oneDNN, and prints one JSON line each.
//
// Both sides take dense NHWC uint8 and int8 weights with a scale a channel, packed beforehand, and
// saturate to uint8. KERNSMITH_MAX_ISA and ONEDNN_MAX_CPU_ISA cap them.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <oneapi/dnnl/dnnl.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "kernsmith/convolution.h"
#include "src/base/buffer.h"
#include "src/base/random.h"

namespace kernsmith::bench {
namespace {

constexpr int kRounds = 21;
constexpr int kCallsPerRound = 15;

struct Layer {
  int64_t size;
  int64_t channels;
  int64_t stride;
  int count;  // How often the network has it.

  int64_t output_size() const { return size / stride; }
  size_t input_bytes() const { return static_cast<size_t>(size * size * channels); }
  size_t output_bytes() const {
    return static_cast<size_t>(output_size() * output_size() * channels);
  }
};

constexpr Layer kLayers[] = {{112, 32, 1, 1}, {112, 96, 2, 1}, {56, 144, 1, 1}, {56, 144, 2, 1},
                             {28, 192, 1, 2}, {28, 192, 2, 1}, {14, 384, 1, 4}, {14, 576, 1, 2},
                             {14, 576, 2, 1}, {7, 960, 1, 3}};

struct Weights {
  std::vector<int8_t> taps;
  std::vector<int32_t> bias;
  std::vector<float> scales;
};

template <class T>
T OrThrow(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return *std::move(result);
}

Convolution MakeOurs(const Layer& layer, const Weights& weights) {
  const auto channels = static_cast<size_t>(layer.channels);
  const auto size = static_cast<size_t>(layer.size);
  const WindowAxis axis = {.size = 3, .stride = static_cast<size_t>(layer.stride)};
  const TensorFormat format = {DataType::kUint8, 1, 0};
  return OrThrow(Convolution::Create({.kind = ConvolutionKind::kDepthwise,
                                      .input_channels = channels,
                                      .output_channels = channels,
                                      .height = axis,
                                      .width = axis,
                                      .padding = Padding::kSame,
                                      .input = format,
                                      .output = format,
                                      .weight_type = DataType::kInt8,
                                      .weights = weights.taps.data(),
                                      .weight_scales = weights.scales,
                                      .bias = weights.bias.data()},
                                     {.height = size, .width = size}));
}

class OneDnnLayer {
 public:
  OneDnnLayer(const Layer& layer, Weights& weights, void* input, void* output) {
    using Desc = dnnl::memory::desc;
    using Tag = dnnl::memory::format_tag;
    using Type = dnnl::memory::data_type;
    const int64_t c = layer.channels;
    const Desc source({1, c, layer.size, layer.size}, Type::u8, Tag::nhwc);
    const Desc target({1, c, layer.output_size(), layer.output_size()}, Type::u8, Tag::nhwc);
    const Desc each_channel({c}, Type::f32, Tag::x);
    dnnl::primitive_attr attributes;
    attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 0b11);  // By group and output channel.
    const int64_t before = 2 - layer.stride;
    const dnnl::convolution_forward::primitive_desc plan(
        engine_, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, source,
        Desc({c, 1, 1, 3, 3}, Type::s8, Tag::any), each_channel, target,
        {layer.stride, layer.stride}, {before, before}, {1, 1}, attributes);
    name_ = plan.impl_info_str();
    convolution_ = dnnl::convolution_forward(plan);

    dnnl::memory plain({{c, 1, 1, 3, 3}, Type::s8, Tag::hwigo}, engine_, weights.taps.data());
    dnnl::memory packed(plan.weights_desc(), engine_);
    dnnl::reorder(plain, packed).execute(stream_, plain, packed);
    // oneDNN adds its bias after scaling.
    for (size_t i = 0; i < weights.bias.size(); ++i) {
      bias_.push_back(static_cast<float>(weights.bias[i]) * weights.scales[i]);
    }
    Bind(DNNL_ARG_SRC, {source, engine_, input});
    Bind(DNNL_ARG_DST, {target, engine_, output});
    Bind(DNNL_ARG_WEIGHTS, packed);
    Bind(DNNL_ARG_BIAS, {each_channel, engine_, bias_.data()});
    Bind(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, {each_channel, engine_, weights.scales.data()});
  }

  const std::string& name() const { return name_; }

  // Through the C interface, which spares the peer building a list of arguments on each call.
  void Run() {
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(convolution_.get(), stream_.get(),
                               static_cast<int>(arguments_.size()), arguments_.data()),
        "oneDNN failed");
    stream_.wait();
  }

 private:
  void Bind(int argument, const dnnl::memory& memory) {
    memories_.push_back(memory);
    arguments_.push_back({argument, memory.get()});
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  dnnl::convolution_forward convolution_;
  std::string name_;
  std::vector<float> bias_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

template <class Call>
double MedianSeconds(Call call) {
  call();  // Takes the caches back from the other side.
  std::vector<double> times(kCallsPerRound);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    call();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void Compare(const Layer& layer, Random& random) {
  const auto channels = static_cast<size_t>(layer.channels);
  Weights weights = {random.Ints<int8_t>(9 * channels, -127, 127), random.Ints(channels, 0, 40000),
                     random.Floats(channels, 0.001F, 0.003F)};
  Buffer input = OrThrow(Buffer::Allocate(layer.input_bytes()));
  Buffer our_output = OrThrow(Buffer::AllocateZeroed(layer.output_bytes()));
  Buffer their_output = OrThrow(Buffer::AllocateZeroed(layer.output_bytes()));
  std::generate_n(input.data<uint8_t>(), input.size(), [&] { return random.Int<uint8_t>(0, 255); });
  Convolution ours = MakeOurs(layer, weights);
  OneDnnLayer theirs(layer, weights, input.data(), their_output.data());

  std::printf(R"({"size": %d, "channels": %d, "stride": %d, "count": %d, "seconds": [)",
              static_cast<int>(layer.size), static_cast<int>(layer.channels),
              static_cast<int>(layer.stride), layer.count);
  for (int round = 0; round < kRounds; ++round) {
    const double our_time = MedianSeconds([&] { ours.Run(input.data(), our_output.data()); });
    const double their_time = MedianSeconds([&] { theirs.Run(); });
    std::printf("%s[%g, %g]", round == 0 ? "" : ", ", our_time, their_time);
  }
  int difference = 0;
  for (size_t i = 0; i < layer.output_bytes(); ++i) {
    difference = std::max(
        difference, std::abs(our_output.data<uint8_t>()[i] - their_output.data<uint8_t>()[i]));
  }
  const dnnl_version_t& version = *dnnl_version();
  std::printf(R"(], "difference": %d, "ours": "%s", "theirs": "%s", "version": "%d.%d.%d"})"
              "\n",
              difference, ours.kernel_name(), theirs.name().c_str(), version.major, version.minor,
              version.patch);
}

}  // namespace
}  // namespace kernsmith::bench

int main() {
  try {
    kernsmith::Random random;
    for (const auto& layer : kernsmith::bench::kLayers) kernsmith::bench::Compare(layer, random);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "depthwise: %s\n", error.what());
    return 1;
  }
}
