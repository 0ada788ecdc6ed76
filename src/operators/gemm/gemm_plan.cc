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
#include "src/operators/gemm/staging.h"

namespace kernsmith {
namespace {

// The height of a band, for weighing the two ways to stage it.
constexpr size_t kTypicalBandRows = 8;

// Whether each output reads just its own pixel.
bool IsPointwise(const ConvolutionProblem& problem, const ConvolutionGeometry& geometry) {
  return problem.window_height == 1 && problem.window_width == 1 && problem.stride_height == 1 &&
         problem.stride_width == 1 && geometry.pad_top == 0 && geometry.pad_left == 0 &&
         geometry.output_height == geometry.input_height &&
         geometry.output_width == geometry.input_width;
}

class GemmPlan final : public ConvolutionPlan {
 public:
  GemmPlan(const GemmLayer& layer, const AnyGemmKernel& kernel) : layer_(layer), kernel_(kernel) {}

  Status Prepare(const ConvolutionGeometry& geometry, const Cpu& cpu) {
    const ConvolutionProblem& problem = layer_.problem;
    const GemmTile& tile = kernel_.tile;
    DescribeInput(geometry);
    staged_ = tile.input != tile.left || layer_.depth.run_length < tile.depth ||
              image_.height.ReadsPadding() || image_.width.ReadsPadding();

    // Each tile of rows passes over a block of panels, which must stay in L2.
    const size_t panel_bytes = layer_.panels.bytes() / layer_.panels.panel_count();
    block_panels_ = std::max<size_t>(cpu.l2_bytes / 4 / panel_bytes, 1);
    traits_ = {
        .kernel = kernel_.info,
        .channel_step = problem.groups == 1 ? size_t{tile.columns} : 0,
        .row_step = RowStep(geometry.output_width),
    };
    // A band stays in L1, unless every band has to fetch the panels anew.
    if (staged_) PlanBands(group_panels_ > block_panels_ ? cpu.l2_bytes / 4 : cpu.l1_bytes / 2);
    if (layer_.quantize != nullptr) {
      // The image's codes come first, and the staged band after them.
      codes_bytes_ =
          RoundUp(image_.height.input * image_.width.input * image_.channels, kCacheLineBytes);
      traits_.scratch_bytes = SaturatingSum(codes_bytes_, traits_.scratch_bytes);
    }
    return PlanSteps();
  }

  Traits traits() const override { return traits_; }

  void Run(const ConvolutionTile& tile) const override {
    const size_t begin = tile.row_begin * row_factor_;
    const size_t end = tile.row_end * row_factor_;
    StagedBand band = {tile.input, tile.first_input_row * row_factor_, begin, end - begin};
    GemmOutputParams params = layer_.output;
    if (layer_.quantize != nullptr) params.input_scale = Quantize(band, tile.scratch);
    auto* output = static_cast<std::byte*>(tile.output);
    if (!staged_) {
      const size_t skipped =
          (begin * image_.height.stride - band.first_input_row) * input_row_size_;
      Multiply(tile, static_cast<const std::byte*>(band.input) + skipped * left_bytes_, band.rows,
               output, params);
      return;
    }
    std::byte* staged = static_cast<std::byte*>(tile.scratch) + codes_bytes_;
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
  // Replaces the band's input, a whole float image, by the codes of the rows that the band reads.
  // Returns their scale.
  float Quantize(StagedBand& band, void* codes) const {
    const StagedAxis& height = image_.height;
    const size_t row_size = image_.width.input * image_.channels;
    const size_t first = height.InputsBefore(band.row_begin, 0);
    const size_t last = height.InputsBefore(band.row_begin + band.rows - 1, height.window);
    const float largest = layer_.quantize({.input = static_cast<const float*>(band.input),
                                           .count = height.input * row_size,
                                           .begin = first * row_size,
                                           .end = last * row_size,
                                           .output = static_cast<uint8_t*>(codes),
                                           .zero_point = static_cast<uint8_t>(image_.zero_point)});
    band.input = codes;
    band.first_input_row = first;
    return largest / INT8_MAX;
  }

  size_t RowStep(size_t width) const {
    return kernel_.tile.rows / std::gcd(size_t{kernel_.tile.rows}, width);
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
        .staged_type = kernel_.tile.left,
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
                                          kernel_.tile.depth * left_bytes_);
  }

  Status PlanSteps() {
    const StagedAxis& height = image_.height;
    const StagedAxis& width = image_.width;
    if (SaturatingProduct({height.Extent(1), input_row_size_}) >= UINT32_MAX) {
      return Unsupported("the input rows under one window hold 2^32 elements or more");
    }
    const size_t runs_per_row = layer_.depth.runs / height.window;
    std::vector<size_t> run_offsets(layer_.depth.runs);
    for (size_t run = 0; run < run_offsets.size(); ++run) {
      run_offsets[run] = run / runs_per_row * height.staged_dilation() * input_row_size_ +
                         run % runs_per_row * width.staged_dilation() * image_.channels;
    }
    steps_ = layer_.panels.MakeSteps(run_offsets);
    return {};
  }

  // Computes `lines` output rows, whose first window starts at `input`.
  void Multiply(const ConvolutionTile& tile, const std::byte* input, size_t lines,
                std::byte* output, const GemmOutputParams& params) const {
    const ConvolutionProblem& problem = layer_.problem;
    GemmArgs args = {
        .rows = {.lines = lines,
                 .line_rows = image_.width.output,
                 .line_stride = image_.height.staged_stride() * input_row_size_,
                 .row_stride = image_.width.staged_stride() * image_.channels},
        .steps_stride = steps_.stride,
        .output_stride = problem.output_channels,
        .params = &params,
    };
    // Kernels find their rows fastest within a line, so make one of them all where possible.
    if (args.rows.line_rows == 1) args.rows.row_stride = args.rows.line_stride;
    if (args.rows.line_stride == args.rows.line_rows * args.rows.row_stride) {
      args.rows.line_rows *= std::exchange(args.rows.lines, 1);
    }
    const size_t block_columns = block_panels_ * kernel_.tile.columns;
    const size_t end = std::min(tile.channel_end, group_columns_);
    const size_t first_panel =
        tile.channel_begin == 0 ? 0 : tile.channel_begin / kernel_.tile.columns;
    for (size_t group = 0; group < problem.groups; ++group) {
      args.rows.first = input + group * layer_.depth.run_length * left_bytes_;
      size_t panel = group * group_panels_ + first_panel;
      for (size_t column = tile.channel_begin; column < end;
           column += block_columns, panel += block_panels_) {
        args.columns = std::min(block_columns, end - column);
        args.panels = layer_.panels.panel(panel);
        args.steps = steps_.table.data() + panel * steps_.stride;
        args.output = output + (group * group_columns_ + column) * output_bytes_;
        kernel_.run(args);
      }
    }
  }

  const GemmLayer& layer_;
  AnyGemmKernel kernel_;
  size_t left_bytes_ = ElementSize(kernel_.tile.left);
  size_t output_bytes_ = layer_.problem.arithmetic == Arithmetic::kQuantized ? 1 : sizeof(float);
  size_t group_columns_ = layer_.problem.output_channels / layer_.problem.groups;
  size_t group_panels_ = DivideRoundUp(group_columns_, kernel_.tile.columns);
  Traits traits_;
  Staging image_ = {};
  size_t row_factor_ = 1;      // Rows of `image_` in a row of the caller's.
  size_t input_row_size_ = 0;  // Elements in a row of what the kernel reads.
  size_t codes_bytes_ = 0;     // Of the scratch, for a hybrid layer.
  bool staged_ = false;
  size_t band_rows_ = 0;
  size_t block_panels_ = 0;
  GemmSteps steps_;
};

}  // namespace

Result<std::unique_ptr<ConvolutionPlan>> PlanGemm(const GemmLayer& layer,
                                                  const AnyGemmKernel& kernel,
                                                  const ConvolutionGeometry& geometry,
                                                  const Cpu& cpu) {
  auto plan = std::make_unique<GemmPlan>(layer, kernel);
  KERNSMITH_RETURN_IF_ERROR(plan->Prepare(geometry, cpu));
  return std::unique_ptr<ConvolutionPlan>(std::move(plan));
}

}  // namespace kernsmith
