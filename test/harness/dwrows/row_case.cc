#include "test/harness/dwrows/row_case.h"

#include "src/base/text.h"

namespace kernsmith::testing {
namespace {

constexpr size_t kCases = 24;

reference::Axis RandomAxis(size_t window, size_t stride, size_t input, Random& random) {
  reference::Axis axis = {.input = input, .window = window, .stride = stride};
  if (random.Int(0, 2) == 0) return reference::WithSamePadding(axis);
  axis.pad_before = random.Pick<size_t>({0, 0, 1, window / 2, window + 1});
  axis.pad_after = random.Pick<size_t>({0, 0, 1, window / 2, window + 1});
  while (axis.pad_before + input + axis.pad_after < window) ++axis.pad_after;
  return axis;
}

}  // namespace

bool RowCase::Computes(size_t output_index) const {
  const size_t channel = output_index % shape.groups;
  return channel >= first_channel && channel < end_channel;
}

RowWalk RowCase::Walk(size_t element_bytes, const void* input, void* output,
                      const void* padding) const {
  return {.input = static_cast<const std::byte*>(input) + first_channel * element_bytes,
          .output = static_cast<std::byte*>(output) + first_channel * element_bytes,
          .padding_row = static_cast<const std::byte*>(padding),
          .pixel_bytes = shape.groups * element_bytes,
          .input_height = shape.height.input,
          .input_width = shape.width.input,
          .output_height = shape.height.output(),
          .output_width = shape.width.output(),
          .pad_top = shape.height.pad_before,
          .pad_left = shape.width.pad_before,
          .blocks = blocks};
}

std::string RowCase::Describe() const {
  return Concat(shape.height.input, "x", shape.width.input, "x", shape.groups, " to ",
                shape.height.output(), "x", shape.width.output(), ", padded ",
                shape.height.pad_before, " and ", shape.width.pad_before, ", channels ",
                first_channel, " to ", end_channel);
}

std::vector<RowCase> RowCases(size_t window, size_t stride, size_t rows, size_t channels,
                              Random& random) {
  std::vector<RowCase> cases;
  for (size_t i = 0; i < kCases; ++i) {
    const size_t height = 1 + i % (2 * rows * stride + window);
    const size_t width = random.Int<size_t>(1, window + 2 * stride);
    const size_t first = random.Pick<size_t>({0, 0, 1});
    const size_t blocks = random.Pick<size_t>({1, 1, 2});
    const size_t end = first + blocks * channels;
    cases.push_back({.shape = {.height = RandomAxis(window, stride, height, random),
                               .width = RandomAxis(window, stride, width, random),
                               .groups = end + random.Pick<size_t>({0, 0, 3}),
                               .depthwise = true},
                     .first_channel = first,
                     .blocks = blocks,
                     .end_channel = end});
  }
  return cases;
}

}  // namespace kernsmith::testing
