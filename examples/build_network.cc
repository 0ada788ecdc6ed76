// Builds a small network in code, and runs it at two sizes: it marks the vertical edges of a grey
// image, and says how much of the image they cover.

#include <kernsmith/graph.h>
#include <kernsmith/model.h>

#include <cstdio>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

namespace ks = kernsmith;

namespace {

void Check(const ks::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  std::exit(1);
}

template <class T>
T Take(ks::Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

ks::GraphHandle BuildEdgeMeter() {
  const float difference[] = {-1, 1};
  const int32_t all_axes[] = {0, 1, 2, 3};

  ks::GraphBuilder builder;
  // Tensors are float32 unless they say otherwise. Bits 1 and 2 leave the height and width open.
  const auto image = Take(builder.AddInput({.shape = {1, 2, 2, 1}, .open_axes = 0b0110}));
  const auto filter =
      Take(builder.AddConstant({.shape = {1, 1, 2, 1}}, {std::as_bytes(std::span(difference))}));
  const auto axes = Take(
      builder.AddConstant({{ks::DataType::kInt32}, {4}}, {std::as_bytes(std::span(all_axes))}));
  const auto edges = Take(builder.AddTensor({}));
  const auto share = Take(builder.AddTensor({}));
  Check(
      builder.AddNode({"CONV_2D",
                       {image, filter},
                       {edges},
                       {{"padding", ks::Padding::kValid}, {"activation", ks::Activation::kRelu}}}));
  Check(builder.AddNode({"MEAN", {edges, axes}, {share}}));
  return Take(builder.Finish({share}));
}

}  // namespace

int main() {
  ks::Model model = Take(ks::Model::Compile({BuildEdgeMeter()}));
  for (const size_t side : {5, 9}) {
    const ks::Shape shape = {1, side, side, 1};
    Check(model.Resize({&shape, 1}));

    std::vector<float> image(side * side);  // Black on the left, white on the right.
    for (size_t i = 0; i < image.size(); ++i) image[i] = i % side > side / 2 ? 1 : 0;
    float share = 0;
    const ks::InputBuffer input = std::as_bytes(std::span(image));
    const ks::OutputBuffer output = std::as_writable_bytes(std::span(&share, 1));
    Check(model.Run({&input, 1}, {&output, 1}));
    std::printf("%zu by %zu: %g\n", side, side, share);
  }
}
