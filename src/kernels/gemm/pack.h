// Packing weights into the panels that GemmArgs describes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/base/buffer.h"
#include "src/kernels/gemm/gemm.h"
#include "src/kernels/gemm/shape.h"
#include "src/kernels/requantize/channel_scale.h"

namespace kernsmith {

// Arrays have one entry for each of groups * columns, and `weights` a row of depth.total() for
// each.
struct GemmWeights {
  size_t groups = 1;
  size_t columns = 0;
  GemmDepth depth;
  const void* weights = nullptr;  // float for f32_gemm, otherwise int8.
  const void* bias = nullptr;     // int32 for qs8_gemm, otherwise float.

  int32_t input_zero_point = 0;
  int32_t weight_zero_point = 0;
  const ChannelScale* scales = nullptr;  // Only for qs8_gemm.
  Requantization requantization = Requantization::kFp32;
  const float* weight_scales = nullptr;  // Only for hybrid_gemm.
};

// The offsets that GemmArgs::steps points to.
struct GemmSteps {
  std::vector<uint32_t> table;
  size_t stride = 0;
};

// The panels of every group in turn. Any kernel with the same tile, rows aside, can run on them.
//
// The weights' zero point is subtracted here. Where a difference does not fit in int8, the panel
// repeats that step with what is left over. In trained models a few steps in a hundred do.
class GemmPanels {
 public:
  static Result<GemmPanels> Pack(const GemmTile& tile, const GemmWeights& weights);

  const std::byte* panel(size_t index) const { return data_.data() + starts_[index]; }
  size_t panel_count() const { return starts_.size(); }
  size_t bytes() const { return data_.size(); }

  // The steps for rows whose runs start at these offsets.
  GemmSteps MakeSteps(const std::vector<size_t>& run_offsets) const;

 private:
  GemmTile tile_ = {};
  GemmDepth depth_;
  Buffer data_;
  std::vector<size_t> starts_;
  // For each panel, the steps that it takes again at its end, in rising order.
  std::vector<std::vector<uint32_t>> repeats_;
};

}  // namespace kernsmith
