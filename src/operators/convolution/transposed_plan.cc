#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/convolution/copy_runs.h"
#include "src/operators/convolution/plan.h"
#include "src/operators/convolution/transposed.h"

namespace kernsmith {
namespace {

// Output o is position o + crop of the full output. A *cell* is `stride` positions, one of each
// phase, and is one output of every part.
struct Axis {
  size_t input;
  size_t output;
  size_t window;
  size_t stride;
  size_t crop;

  static Axis Of(size_t input, size_t output, const WindowAxis& axis, Padding padding) {
    const size_t reach = (output - 1) / axis.stride * axis.stride + axis.size;
    const size_t crop = padding == Padding::kSame && reach > output ? (reach - output) / 2 : 0;
    return {input, output, axis.size, axis.stride, crop};
  }

  ItemRange Cells(ItemRange outputs) const {
    return {(outputs.begin + crop) / stride, (outputs.end - 1 + crop) / stride + 1};
  }
  // Those of `outputs` that are these phases of a cell. It may be empty.
  ItemRange Outputs(size_t cell, ItemRange phases, ItemRange outputs) const {
    const auto clip = [&](size_t phase) {
      return std::clamp(cell * stride + phase, outputs.begin + crop, outputs.end + crop) - crop;
    };
    return {clip(phases.begin), clip(phases.end)};
  }
  // Whether some output has no tap.
  bool HasGaps() const {
    return window < stride ||
           output + crop > SaturatingSum(SaturatingProduct({input - 1, stride}), window);
  }
};

struct PlannedPart {
  ItemRange row_phases;
  ItemRange column_phases;
  std::unique_ptr<const BandedStep> step;
  BandedStep::Rows rows;
};

class TransposedStep final : public BandedStep {
 public:
  TransposedStep(const TransposedWeights& weights, ImageSize input, ImageSize output,
                 std::vector<PlannedPart> parts, const Cpu& cpu)
      : background_(weights.background),
        height_(
            Axis::Of(input.height, output.height, weights.params.height, weights.params.padding)),
        width_(Axis::Of(input.width, output.width, weights.params.width, weights.params.padding)),
        parts_(std::move(parts)),
        rows_{.images = input.batch,
              .input = input.height,
              .output = output.height,
              .input_bytes = parts_[0].rows.input_bytes,
              .output_bytes = output.width * background_.size()} {
    size_t cell_row_bytes = 0;
    for (const PlannedPart& part : parts_) {
      rows_.weight_bytes += part.rows.weight_bytes;
      rows_.cost += part.rows.cost;
      cell_row_bytes = std::max(cell_row_bytes, part.rows.output_bytes);
      part_scratch_bytes_ = std::max(part_scratch_bytes_, part.step->scratch_bytes());
    }
    part_scratch_bytes_ = RoundUp(part_scratch_bytes_, kCacheLineBytes);
    // Every band reads all the weights, and that of a hybrid layer all the input.
    const size_t cells = parts_[0].rows.output;
    const size_t band_bytes = std::max(cpu.l2_bytes / 8, rows_.weight_bytes);
    band_cells_ = AsBanded() == nullptr ? DivideRoundUp(cells, 2) : band_bytes / cell_row_bytes;
    band_cells_ = std::min(RoundUp(std::max<size_t>(band_cells_, 1), parts_[0].rows.step), cells);
    scratch_bytes_ =
        SaturatingSum(part_scratch_bytes_, SaturatingProduct({band_cells_, cell_row_bytes}));
  }

  const KernelInfo* kernel() const override { return parts_[0].step->kernel(); }
  size_t scratch_bytes() const override { return scratch_bytes_; }
  double operations() const override {
    double total = 0;
    for (const PlannedPart& part : parts_) total += part.step->operations();
    return total;
  }

  const BandedStep* AsBanded() const override {
    return parts_[0].step->AsBanded() == nullptr ? nullptr : this;
  }
  Rows rows() const override { return rows_; }

  ItemRange InputRows(ItemRange output) const override {
    ItemRange all = {height_.input, height_.input};
    size_t end = 0;
    for (const PlannedPart& part : parts_) {
      const ItemRange cells = Clipped(height_.Cells(output), part);
      if (cells.size() == 0) continue;
      const ItemRange own = part.step->InputRows(cells);
      end = std::max(end, own.end);
      all = {std::min(all.begin, own.begin), end};
    }
    return all;
  }

  size_t MostInputRows(size_t output_rows) const override {
    // Parts may round their rows outward, each in its own way.
    const size_t cells = DivideRoundUp(output_rows - 1, height_.stride) + 1;
    size_t most = cells;
    for (const PlannedPart& part : parts_) {
      most = std::max(most, part.step->MostInputRows(cells) + 2 * (part.rows.step - 1));
    }
    return std::min(most + 1, height_.input);
  }

  void RunBand(const void* input, size_t first_input_row, void* output, ItemRange band,
               std::byte* scratch) const override {
    auto* const target = static_cast<std::byte*>(output);
    if (height_.HasGaps() || width_.HasGaps()) FillWithBackground(target, band.size());
    std::byte* const results = scratch + part_scratch_bytes_;
    const ItemRange all = height_.Cells(band);
    for (size_t first = all.begin; first < std::min(all.end, parts_[0].rows.output);
         first += band_cells_) {
      for (const PlannedPart& part : parts_) {
        const ItemRange cells = Clipped({first, std::min(first + band_cells_, all.end)}, part);
        if (cells.size() == 0) continue;
        part.step->RunBand(input, first_input_row, results, cells, scratch);
        Scatter(part, cells, results, band, target);
      }
    }
  }

  // Threads share out rows of cells, so that none is computed twice.
  Status Run(const StepArgs& args) const override {
    const ItemRange everything = {0, height_.output};
    const ItemRange cells = height_.Cells(everything);
    args.scheduler.Run(
        rows_.images * cells.size(), rows_.cost, [&](ItemRange items, std::byte* scratch) {
          for (size_t image = items.begin / cells.size(); items.begin < items.end; ++image) {
            const size_t top = image * cells.size(), end = std::min(items.end, top + cells.size());
            const ItemRange band =
                height_.Outputs(cells.begin + items.begin - top,
                                {0, (end - items.begin) * height_.stride}, everything);
            RunBand(args.input() + image * rows_.input * rows_.input_bytes, 0,
                    args.output() + (image * rows_.output + band.begin) * rows_.output_bytes, band,
                    scratch);
            items.begin = end;
          }
        });
    return {};
  }

 private:
  static ItemRange Clipped(ItemRange cells, const PlannedPart& part) {
    return {std::min(cells.begin, part.rows.output), std::min(cells.end, part.rows.output)};
  }

  void FillWithBackground(std::byte* target, size_t rows) const {
    const size_t bytes = rows * rows_.output_bytes;
    std::memcpy(target, background_.data(), background_.size());
    for (size_t done = background_.size(); done < bytes; done *= 2) {
      std::memcpy(target + done, target, std::min(done, bytes - done));
    }
  }

  // Moves a part's results to those of the output rows `band` that they belong in.
  void Scatter(const PlannedPart& part, ItemRange cells, const std::byte* results, ItemRange band,
               std::byte* output) const {
    const size_t run_bytes = part.column_phases.size() * background_.size();
    for (size_t cell = cells.begin; cell < cells.end; ++cell, results += part.rows.output_bytes) {
      const ItemRange rows = height_.Outputs(cell, part.row_phases, band);
      for (size_t y = rows.begin; y < rows.end; ++y) {
        const size_t phase = y + height_.crop - cell * height_.stride - part.row_phases.begin;
        ScatterRow(part, results + phase * run_bytes,
                   output + (y - band.begin) * rows_.output_bytes);
      }
    }
  }

  // Each cell gives a run of pixels, which only the first and the last may cut short.
  void ScatterRow(const PlannedPart& part, const std::byte* source, std::byte* row) const {
    const size_t pixel_bytes = background_.size();
    const size_t run_bytes = part.column_phases.size() * pixel_bytes;
    const size_t cell_bytes = part.row_phases.size() * run_bytes;
    const ItemRange everything = {0, width_.output};
    const ItemRange cells = width_.Cells(everything);
    const size_t end = std::min(cells.end, part.rows.output_bytes / cell_bytes);
    if (end <= cells.begin) return;
    for (const size_t cell : {cells.begin, end - 1}) {
      const ItemRange pixels = width_.Outputs(cell, part.column_phases, everything);
      if (pixels.size() == 0) continue;
      const size_t skipped =
          pixels.begin + width_.crop - cell * width_.stride - part.column_phases.begin;
      std::memcpy(row + pixels.begin * pixel_bytes,
                  source + cell * cell_bytes + skipped * pixel_bytes, pixels.size() * pixel_bytes);
    }
    if (end - cells.begin <= 2) return;
    const size_t second = cells.begin + 1;
    CopyRuns(end - 1 - second, run_bytes, source + second * cell_bytes, cell_bytes,
             row + (second * width_.stride + part.column_phases.begin - width_.crop) * pixel_bytes,
             width_.stride * pixel_bytes);
  }

  const std::vector<std::byte>& background_;
  Axis height_;
  Axis width_;
  std::vector<PlannedPart> parts_;  // The first has the most taps.
  Rows rows_;
  size_t band_cells_ = 0;
  size_t part_scratch_bytes_ = 0;
  size_t scratch_bytes_ = 0;
};

}  // namespace

StepResult PlanTransposedConvolution(const TransposedWeights& weights, ImageSize input,
                                     ImageSize output, const Cpu& cpu) {
  const ConvolutionParams& params = weights.params;
  if (output.height == 0 || output.width == 0) {
    return InvalidArgument("an image cannot have a height or width of 0");
  }
  if (SaturatingSum(SaturatingSum(output.height, params.height.size), params.height.stride) >
          INT32_MAX ||
      SaturatingSum(SaturatingSum(output.width, params.width.size), params.width.stride) >
          INT32_MAX) {
    return Unsupported("the output, the window and the stride span 2^31 pixels or more");
  }
  std::vector<PlannedPart> parts;
  for (const TransposedWeights::Part& part : weights.parts) {
    KERNSMITH_ASSIGN_OR_RETURN(auto step, PlanBandedConvolution(part.weights, input));
    const BandedStep::Rows rows = step->rows();
    parts.push_back({part.row_phases, part.column_phases, std::move(step), rows});
  }
  return MakeStep<TransposedStep>(weights, input, output, std::move(parts), cpu);
}

}  // namespace kernsmith
