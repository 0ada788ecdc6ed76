// What the int8 and float unipass depthwise kernels have in common.
//
// A unipass kernel sums all of an output's taps in registers, one tile of channels at a time. It
// finds the input through pointers, so it knows nothing of strides, dilation or padding.
#pragma once

#include <cstddef>

namespace kernsmith {

// The `taps` of a kernel that loops over as many as its row has.
inline constexpr size_t kAnyTaps = 0;

// Every target ships a vector kernel this narrow, for layers with few channels.
inline constexpr size_t kNarrowTile = 8;

struct UnipassTile {
  size_t taps;
  size_t channels;

  // A smaller window is filled up with weights of zero.
  constexpr bool Holds(size_t window_taps) const { return taps == kAnyTaps || taps >= window_taps; }
  constexpr size_t TapsRead(size_t window_taps) const {
    return taps == kAnyTaps ? window_taps : taps;
  }

  // Whether selection should consider it: it wastes no taps, and no more channels than it must.
  constexpr bool Suits(size_t window_taps, size_t layer_channels) const {
    return TapsRead(window_taps) == window_taps &&
           (channels <= layer_channels || channels <= kNarrowTile);
  }
};

// Consecutive output pixels. The kernel computes them in order.
struct UnipassRow {
  size_t pixels;
  // At least one tile. No kernel has a tail: where the tile does not divide the channels, the last
  // one moves back to end with them, and computes some channels twice.
  size_t channels;
  size_t taps;  // The tile's TapsRead.
  // Tap t of pixel p has its channels at input[p * input_step + t].
  const void* const* input;
  size_t input_step;
  // One block a tile, the first on a cache line; see packing.h.
  const void* weights;
  void* output;
  size_t output_step;  // In elements.
};

}  // namespace kernsmith
