// The rows on which both unipass families are checked.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "src/base/random.h"
#include "src/kernels/dwconv/packing.h"
#include "src/kernels/dwconv/unipass.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/convolution/convolution.h"

namespace kernsmith::testing {

// One call of a kernel. Its pointers lead at random into a pool of pixels, so what it computes is a
// one-row convolution of the pixels in the order of the pointers.
struct UnipassCase {
  size_t pixels;
  size_t channels;
  size_t taps;
  size_t input_step;
  size_t output_step;
  size_t pool_pixels;
  std::vector<size_t> pixel_of_pointer;
  Guard guard;

  size_t pool_size() const { return pool_pixels * channels; }
  size_t output_size() const { return (pixels - 1) * output_step + channels; }
  DepthwiseShape weight_shape() const { return {1, taps, channels}; }
  reference::ConvolutionShape reference_shape() const;
  std::string Describe() const;

  // The image that the pointers spell out.
  template <class T>
  std::vector<T> Gather(const std::vector<T>& pool) const {
    std::vector<T> image;
    for (const size_t pixel : pixel_of_pointer) {
      image.insert(image.end(), &pool[pixel * channels], &pool[pixel * channels] + channels);
    }
    return image;
  }

  // Calls run(row) with every buffer against an unmapped page, and returns the output. The gaps
  // between its pixels keep their first value, `untouched`.
  template <class Output, class Input, class Run>
  std::vector<Output> Execute(const std::vector<Input>& pool, const UnipassBlocks& weights,
                              Output untouched, Run run) const {
    const GuardedBuffer<Input> input(pool, guard);
    const GuardedBuffer<const void*> pointers(pixel_of_pointer.size(), guard);
    for (size_t i = 0; i < pointers.size(); ++i) {
      pointers[i] = input.data() + pixel_of_pointer[i] * channels;
    }
    const GuardedBuffer<Output> output(std::vector<Output>(output_size(), untouched), guard);
    run(UnipassRow{pixels, channels, taps, pointers.data(), input_step, weights.bytes.data(),
                   output.data(), output_step});
    return output.ToVector();
  }

  // Where element `index` of the dense reference output is in the kernel's.
  size_t OutputIndex(size_t index) const {
    return index / channels * output_step + index % channels;
  }
};

// Channels round each edge of the tile, with assorted pixel counts, steps and, if the kernel takes
// any number, taps.
std::vector<UnipassCase> UnipassCases(const UnipassTile& tile, Random& random);

}  // namespace kernsmith::testing
