#include "test/harness/dwconv/unipass_case.h"

#include <string>
#include <vector>

#include "src/base/text.h"

namespace kernsmith::testing {

reference::ConvolutionShape UnipassCase::reference_shape() const {
  reference::ConvolutionShape shape;
  shape.width = {.input = pixel_of_pointer.size(), .window = taps, .stride = input_step};
  shape.groups = channels;
  shape.depthwise = true;
  return shape;
}

std::string UnipassCase::Describe() const {
  return Concat(pixels, " pixels, ", channels, " channels, ", taps, " taps, input step ",
                input_step, ", output step ", output_step);
}

std::vector<UnipassCase> UnipassCases(const UnipassTile& tile, Random& random) {
  const size_t n = tile.channels;
  std::vector<UnipassCase> cases;
  for (const size_t channels : {n, n + 1, 2 * n - 1, 2 * n, 2 * n + n / 2, 4 * n + 3}) {
    for (const Guard guard : kBothGuards) {
      // With one pixel in the pool, every tap touches the guard.
      for (const size_t pool_pixels : {size_t{1}, size_t{13}}) {
        const size_t pixels = random.Int<size_t>(1, 5);
        const size_t taps = tile.TapsRead(random.Pick<size_t>({1, 2, 3, 4, 7, 26, 49}));
        const size_t input_step = random.Pick<size_t>({1, 3, taps, taps + 2});
        const size_t pointers = (pixels - 1) * input_step + taps;
        cases.push_back({pixels, channels, taps, input_step, channels + random.Pick<size_t>({0, 5}),
                         pool_pixels, random.Ints<size_t>(pointers, 0, pool_pixels - 1), guard});
      }
    }
  }
  return cases;
}

}  // namespace kernsmith::testing
