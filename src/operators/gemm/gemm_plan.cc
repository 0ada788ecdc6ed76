#include "src/operators/gemm/gemm_plan.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/gemm/driver.h"
#include "src/operators/gemm/staging.h"

namespace kernsmith {
namespace {

// The height of a band, for weighing the two ways to stage it.
constexpr size_t kTypicalBandRows = 8;

class GemmPlan final : public ConvolutionPlan {
 public:
  GemmPlan(const GemmLayer& layer, const AnyGemmKernel& kernel, const KernelChoice& choice)
      : layer_(layer),
        tile_(*kernel.tile),
        driver_(kernel, layer.weights.problem(), choice, &layer.weights.panels()),
        traits_{.kernel = kernel.info} {}

  Status Prepare(const ConvolutionGeometry& geometry, const KernelChoice& choice) {
    DescribeInput(geometry);
    if (tile_.input != tile_.left) {
      image_.widen = &SelectPacker({.type = tile_.input}, {.type = tile_.left}, choice);
    }
    staged_ = image_.widen != nullptr || depth_.run_length < tile_.depth ||
              image_.height.ReadsPadding() || image_.width.ReadsPadding();
    traits_.channel_step = layer_.problem.groups == 1 ? size_t{tile_.columns} : 0;
    traits_.row_step = RowStep(geometry.output_width);
    // A band stays in L1, unless every band has to fetch the panels anew.
    const GemmBlocks& blocks = driver_.blocks();
    const bool is_one_block =
        group_columns_ <= blocks.columns && blocks.depth == driver_.args().depth;
    if (staged_) PlanBands(is_one_block ? choice.cpu.l1_bytes / 2 : choice.cpu.l2_bytes / 4);
    return PlanSteps();
  }

  Traits traits() const override { return traits_; }

  void Run(const ConvolutionTile& tile) const override {
    const size_t begin = tile.row_begin * row_factor_;
    const size_t end = tile.row_end * row_factor_;
    StagedBand band = {tile.input, tile.first_input_row * row_factor_, begin, end - begin};
    EpilogueParams params = layer_.weights.epilogue();
    auto* output = static_cast<std::byte*>(tile.output);
    if (!staged_) {
      const size_t skipped =
          (begin * image_.height.stride - band.first_input_row) * input_row_size_;
      Multiply(tile, static_cast<const std::byte*>(band.input) + skipped * left_bytes_, band.rows,
               output, params);
      return;
    }
    std::byte* staged = static_cast<std::byte*>(tile.scratch);
    const size_t output_row_bytes =
        image_.width.output * layer_.problem.output_channels * output_bytes_;
    for (; band.row_begin < end; band.row_begin += band.rows) {
      band.rows = std::min(band_rows_, end - band.row_begin);
      Stage(image_, band, staged);
      Multiply(tile, staged, band.rows, output + (band.row_begin - begin) * output_row_bytes,
               params);
    }
  }

 private:
  size_t RowStep(size_t width) const {
    if (tile_.by_lines && width > 1) return 2;
    return tile_.rows / std::gcd(size_t{tile_.rows}, width);
  }

  // A pointwise layer's image becomes one column of pixels, which bands can cut anywhere.
  void DescribeInput(ConvolutionGeometry geometry) {
    const ConvolutionProblem& problem = layer_.problem;
    if (IsPointwise(problem, geometry)) {
      row_factor_ = geometry.input_width;
      const size_t pixels = geometry.input_height * geometry.input_width;
      geometry = {.input_height = pixels, .output_height = pixels};
    }
    image_ = {
        .height = {geometry.input_height, geometry.output_height, problem.window_height,
                   problem.stride_height, problem.dilation_height, geometry.pad_top},
        .width = {geometry.input_width, geometry.output_width, problem.window_width,
                  problem.stride_width, problem.dilation_width, geometry.pad_left},
        .channels = problem.input_channels,
        .staged_type = tile_.left,
        .zero_point = layer_.input_zero_point,
    };
    input_row_size_ = geometry.input_width * problem.input_channels;
  }

  void PlanBands(size_t band_bytes) {
    StagedAxis& height = image_.height;
    height.ChooseLayout(std::min(height.output, kTypicalBandRows));
    image_.width.ChooseLayout(image_.width.output);
    input_row_size_ =
        SaturatingProduct({image_.width.Extent(image_.width.output), image_.channels});
    const size_t row_bytes = SaturatingProduct({input_row_size_, left_bytes_});
    // Neighbouring bands stage the rows that their windows share twice: keep those the fewer.
    const size_t fitting =
        std::max(band_bytes / row_bytes, height.Extent(1)) / height.staged_stride();
    band_rows_ = std::min(RoundUp(std::max<size_t>(fitting, 1), RowStep(image_.width.output)),
                          height.output);
    // A step reads past a run that is shorter than it.
    traits_.scratch_bytes = SaturatingSum(SaturatingProduct({height.Extent(band_rows_), row_bytes}),
                                          tile_.depth * left_bytes_);
  }

  Status PlanSteps() {
    const StagedAxis& height = image_.height;
    const StagedAxis& width = image_.width;
    if (SaturatingProduct({height.Extent(1), input_row_size_}) >= UINT32_MAX) {
      return Unsupported("the input rows under one window hold 2^32 elements or more");
    }
    const size_t runs_per_row = depth_.runs / height.window;
    std::vector<size_t> run_offsets(depth_.runs);
    for (size_t run = 0; run < run_offsets.size(); ++run) {
      run_offsets[run] = run / runs_per_row * height.staged_dilation() * input_row_size_ +
                         run % runs_per_row * width.staged_dilation() * image_.channels;
    }
    steps_ = layer_.weights.MakeSteps(run_offsets);
    return {};
  }

  // Computes `lines` output rows, whose first window starts at `input`.
  void Multiply(const ConvolutionTile& tile, const std::byte* input, size_t lines,
                std::byte* output, const EpilogueParams& params) const {
    GemmArgs args = driver_.args();
    args.left_stride = image_.width.staged_stride() * image_.channels;
    args.output_stride = layer_.problem.output_channels;
    args.windows = {.line_rows = image_.width.output,
                    .line_stride = image_.height.staged_stride() * input_row_size_,
                    .steps = steps_.table.data(),
                    .steps_stride = steps_.stride};
    args.epilogue = &params;
    args.column_params = layer_.weights.column_params();
    // Kernels find their rows fastest within a line, so make one of them all where possible.
    GemmWindows& windows = args.windows;
    const size_t rows = lines * windows.line_rows;
    if (windows.line_rows == 1) args.left_stride = windows.line_stride;
    if (windows.line_stride == windows.line_rows * args.left_stride) windows.line_rows = rows;

    const size_t end = std::min(tile.channel_end, group_columns_);
    for (size_t group = 0; group < layer_.problem.groups; ++group) {
      args.left = input + group * depth_.run_length * left_bytes_;
      args.output = output + (group * group_columns_ + tile.channel_begin) * output_bytes_;
      const size_t first = group * packed_group_columns_;
      driver_.Run(args, {0, rows}, {first + tile.channel_begin, first + end}, nullptr);
    }
  }

  const GemmLayer& layer_;
  const GemmTile& tile_;
  GemmDriver driver_;
  Traits traits_;
  GemmDepth depth_ = DepthOf(layer_.problem);
  size_t left_bytes_ = ElementSize(tile_.left);
  size_t output_bytes_ = ElementSize(tile_.output);
  size_t group_columns_ = layer_.problem.output_channels / layer_.problem.groups;
  size_t packed_group_columns_ = RoundUp(group_columns_, tile_.columns);
  Staging image_ = {};
  size_t row_factor_ = 1;      // Rows of `image_` in a row of the caller's.
  size_t input_row_size_ = 0;  // Elements in a row of what the kernel reads.
  bool staged_ = false;
  size_t band_rows_ = 0;
  GemmSteps steps_;
};

}  // namespace

bool IsPointwise(const ConvolutionProblem& problem, const ConvolutionGeometry& geometry) {
  return problem.window_height == 1 && problem.window_width == 1 && problem.stride_height == 1 &&
         problem.stride_width == 1 && geometry.pad_top == 0 && geometry.pad_left == 0 &&
         geometry.output_height == geometry.input_height &&
         geometry.output_width == geometry.input_width;
}

Result<std::unique_ptr<ConvolutionPlan>> PlanGemm(const GemmLayer& layer,
                                                  const AnyGemmKernel& kernel,
                                                  const ConvolutionGeometry& geometry,
                                                  const KernelChoice& choice) {
  auto plan = std::make_unique<GemmPlan>(layer, kernel, choice);
  KERNSMITH_RETURN_IF_ERROR(plan->Prepare(geometry, choice));
  return std::unique_ptr<ConvolutionPlan>(std::move(plan));
}

}  // namespace kernsmith
