// Packed: each panel's column parameters, then the panels.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/gemm_cost.h"
#include "src/generated/f32_gemm.h"
#include "src/generated/qs8_gemm.h"
#include "src/operators/bare/work.h"
#include "src/operators/gemm/column_params.h"

namespace kernsmith {
namespace {

class BareProduct final : public BareWork {
 public:
  BareProduct(OwnedProblem layer, size_t rows, const AnyGemmKernel& kernel, Requantization mode)
      : owned_(std::move(layer)), kernel_(kernel), mode_(mode), rows_(rows) {
    traits_ = {.kernel = kernel.info,
               .bands = DivideRoundUp(rows, band_rows_),
               .panels = DivideRoundUp(layer_.output_channels, tile_.columns)};
    params_bytes_ = RoundUp(traits_.panels * ColumnParamsBytes(kernel), kCacheLineBytes);
    traits_.packed_bytes = params_bytes_ + traits_.panels * panel_size_ * ElementSize(tile_.right);
    if (layer_.input.type != tile_.left || depth_ != layer_.input_channels) {
      traits_.scratch_bytes = std::min(rows, band_rows_) * depth_ * ElementSize(tile_.left);
    }
    steps_.push_back(static_cast<uint32_t>(depth_ / tile_.depth));
    for (size_t k = 0; k < depth_; k += tile_.depth) steps_.push_back(static_cast<uint32_t>(k));
  }

  Status Pack(const BareKernel::Weights& weights, std::byte* packed) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const ConvolutionProblem layer, WithWeights(layer_, weights, mode_));
    for (size_t panel = 0; panel < traits_.panels; ++panel) {
      PackColumnParams(tile_, layer, mode_, ColumnsOf({panel, panel + 1}),
                       packed + panel * ColumnParamsBytes(kernel_));
    }
    std::byte* panels = packed + params_bytes_;
    if (tile_.right == DataType::kFloat32) PackPanels<float, float>(layer.weights, panels);
    if (tile_.right == DataType::kInt16) PackPanels<int8_t, int16_t>(layer.weights, panels);
    if (tile_.right == DataType::kInt8) PackPanels<int8_t, int8_t>(layer.weights, panels);
    return {};
  }

  void Run(const Buffers& buffers, size_t band, ItemRange panels) const override {
    const size_t first = band * band_rows_, rows = std::min(band_rows_, rows_ - first);
    const size_t size = ElementSize(layer_.input.type);
    const std::byte* left = buffers.input + first * layer_.input_channels * size;
    if (traits_.scratch_bytes != 0) {
      if (tile_.left == DataType::kInt16) {
        StageRows<uint8_t, int16_t>(left, rows, buffers.scratch);
      } else if (size == 1) {
        StageRows<uint8_t, uint8_t>(left, rows, buffers.scratch);
      } else {
        StageRows<uint32_t, uint32_t>(left, rows, buffers.scratch);
      }
      left = buffers.scratch;
    }
    // The rows pass over as many panels at a time as stay in the cache.
    const size_t panel_bytes = panel_size_ * ElementSize(tile_.right);
    const size_t together = std::max<size_t>(kCachedBytes / panel_bytes, 1);
    for (size_t panel = panels.begin; panel < panels.end; panel += together) {
      const ItemRange columns = ColumnsOf({panel, std::min(panel + together, panels.end)});
      kernel_.run(
          {.rows = rows,
           .columns = columns.size(),
           .depth = depth_,
           .left = left,
           .left_stride = depth_,
           .right = buffers.packed + params_bytes_ + panel * panel_bytes,
           .right_stride = panel_size_,
           .output = buffers.output + (first * layer_.output_channels + columns.begin) * size,
           .output_stride = layer_.output_channels,
           .windows = {.line_rows = rows, .steps = steps_.data()},
           .epilogue = &epilogue_,
           .column_params = buffers.packed + panel * ColumnParamsBytes(kernel_)});
    }
  }

 private:
  static constexpr size_t kLeastBandRows = 64, kCachedBytes = size_t{128} << 10;

  ItemRange ColumnsOf(ItemRange panels) const {
    return {panels.begin * tile_.columns,
            std::min(panels.end * tile_.columns, layer_.output_channels)};
  }

  template <class Source, class Target>
  void PackPanels(const void* weights, std::byte* panels) const {
    const OperandLayout layout = {
        .width = tile_.columns, .group = tile_.group, .stride = panel_size_};
    const auto* source = static_cast<const Source*>(weights);
    for (size_t column = 0; column < layer_.output_channels; ++column) {
      for (size_t k = 0; k < layer_.input_channels; ++k) {
        reinterpret_cast<Target*>(panels)[layout.Offset(column, k)] = *source++;
      }
    }
  }

  // Into the kernel's type, with zeros up to a whole step.
  template <class Source, class Target>
  void StageRows(const std::byte* input, size_t rows, std::byte* scratch) const {
    const auto* __restrict source = reinterpret_cast<const Source*>(input);
    auto* __restrict target = reinterpret_cast<Target*>(scratch);
    const size_t length = layer_.input_channels;
    const Source flip = layer_.input.type == tile_.input ? 0 : 0x80;
    for (size_t row = 0; row < rows; ++row, source += length, target += depth_) {
      for (size_t k = 0; k < length; ++k) target[k] = static_cast<Target>(source[k] ^ flip);
      std::fill(target + length, target + depth_, Target{0});
    }
  }

  OwnedProblem owned_;
  AnyGemmKernel kernel_;
  Requantization mode_;
  size_t rows_;
  const ConvolutionProblem& layer_ = owned_.problem;
  const GemmTile& tile_ = *kernel_.tile;
  EpilogueParams epilogue_ = EpilogueOf(layer_, mode_);
  size_t band_rows_ = RoundUp(kLeastBandRows, tile_.rows);
  size_t depth_ = RoundUp(layer_.input_channels, tile_.depth);
  size_t panel_size_ = depth_ * tile_.columns;
  size_t params_bytes_ = 0;
  std::vector<uint32_t> steps_;
};

}  // namespace

[[gnu::cold]] BareWorkResult MakeBareProduct(OwnedProblem layer, size_t rows,
                                             const KernelChoice& choice) {
  const GemmProblem problem = {.rows = std::max<size_t>(rows, 1),
                               .columns = layer.problem.output_channels,
                               .depth = {.run_length = layer.problem.input_channels},
                               .right = {.is_constant = true}};
  // Floats are summed as a fully connected layer of a model sums them.
  const auto fits = [&](const AnyGemmKernel& kernel) {
    return kernel.tile->sum != DataType::kFloat32 ||
           (!kernel.tile->widens_right &&
            (kernel.info == choice.forced ||
             SumsInOrder(kernel, choice.cpu, problem.depth.run_length)));
  };
  const AnyGemmKernel kernel =
      layer.problem.arithmetic == Arithmetic::kFloat
          ? AnyGemmKernel(*SelectGemmKernel<F32GemmKernel>(problem, choice, fits))
          : AnyGemmKernel(*SelectGemmKernel<Qs8GemmKernel>(problem, choice, fits));
  return std::unique_ptr<const BareWork>(
      std::make_unique<BareProduct>(std::move(layer), rows, kernel, choice.requantization));
}

}  // namespace kernsmith
