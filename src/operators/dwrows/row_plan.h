// Runs row kernels over tiles of an image. It knows their geometry, and nothing of their types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "src/base/buffer.h"
#include "src/kernels/dwrows/row_walk.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Consecutive channels that one kernel computes.
struct RowSegment {
  const KernelInfo* kernel = nullptr;
  size_t tile_rows = 0;
  size_t tile_channels = 0;
  size_t first_channel = 0;
  size_t blocks = 0;
  size_t block_bytes = 0;
  Buffer packed;
};

struct RowLayer {
  DataType input_type = DataType::kFloat32;
  size_t window = 0;
  size_t stride = 0;
  size_t channels = 0;
  size_t multiplier = 1;  // Above 1, the input's channels are repeated in scratch.
  uint8_t padding_byte = 0;
  size_t cache_bytes = 0;  // How much of an image to visit before changing channels.
  // A body, and perhaps a tail of one block that ends at the last channel and may overlap the body.
  // A layer narrower than the body's tile has one block, and is widened in scratch.
  std::vector<RowSegment> segments;
};

class PackedRows : public PackedConvolution {
 public:
  explicit PackedRows(RowLayer layer) : layer_(std::move(layer)) {}

  DataType input_type() const override { return layer_.input_type; }
  Result<std::unique_ptr<ConvolutionPlan>> Plan(const ConvolutionGeometry& geometry) const override;

  const RowLayer& layer() const { return layer_; }
  virtual void RunKernel(const KernelInfo& kernel, const RowWalk& walk) const = 0;

 private:
  RowLayer layer_;
};

}  // namespace kernsmith
