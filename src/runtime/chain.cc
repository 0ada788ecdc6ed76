#include "src/runtime/chain.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "src/base/buffer.h"
#include "src/base/load_balancer.h"
#include "src/base/sizes.h"
#include "src/base/stopwatch.h"

namespace kernsmith {
namespace {

// Adds the time between laps to one layer after another, if there is a profile to add to.
class LayerClock {
 public:
  explicit LayerClock(double* seconds) : seconds_(seconds) {
    if (seconds != nullptr) watch_.emplace();
  }
  void Lap(size_t layer) {
    if (watch_) seconds_[layer] += watch_->Lap();
  }

 private:
  double* seconds_;
  std::optional<Stopwatch> watch_;
};

class ChainStep final : public Step {
 public:
  ChainStep(std::vector<ChainStage> stages, size_t band_bytes,
            std::vector<std::unique_ptr<const Step>> parts)
      : stages_(std::move(stages)), parts_(std::move(parts)), buffers_(stages_.size() - 1) {
    const ConvolutionLayer& last = *stages_.back().layer;
    // Even, since row kernels compute two rows at a time.
    const size_t height = last.output_size().height;
    size_t bands = 1;
    do {
      band_rows_ = RoundUp(DivideRoundUp(height, bands), 2);
      bands += DivideRoundUp(bands, 8);
    } while (LayOutBuffers() + band_rows_ * last.output_row_bytes() > band_bytes && band_rows_ > 2);
    layer_scratch_offset_ = LayOutBuffers();
    for (const ChainStage& stage : stages_) {
      scratch_bytes_ =
          std::max(scratch_bytes_, layer_scratch_offset_ + stage.layer->scratch_bytes());
      cost_ += stage.layer->cost();
    }
  }

  size_t scratch_bytes() const override { return scratch_bytes_; }

  void Run(const StepArgs& args) const override {
    const size_t workers = UsefulWorkers(cost_, args.balancer->available_workers());
    const ImageSize size = stages_.back().layer->output_size();
    args.balancer->Run(
        workers, size.batch * size.height, [&](size_t row, size_t end, size_t worker) {
          LayerClock clock(row == 0 ? args.layer_seconds : nullptr);
          for (size_t image = row / size.height; row < end; row = ++image * size.height) {
            const size_t top = image * size.height;
            RunRows(args, image, {row - top, std::min(end - top, size.height)},
                    args.scratch + worker * args.scratch_stride, clock);
          }
        });
  }

 private:
  // Where a stage's output rows are kept for the next stage.
  struct SlidingBuffer {
    size_t offset = 0;    // In the scratch.
    size_t capacity = 0;  // In rows.
  };

  // Returns the bytes that they take.
  size_t LayOutBuffers() {
    size_t rows = band_rows_, bytes = 0;
    for (size_t i = buffers_.size(); i-- > 0;) {
      const ConvolutionLayer& writer = *stages_[i].layer;
      rows = std::min(stages_[i + 1].layer->MostInputRows(rows), writer.output_size().height);
      buffers_[i] = {bytes, rows};
      bytes += RoundUp(rows * writer.output_row_bytes(), kCacheLineBytes);
    }
    return bytes;
  }

  // Makes room for `needed` in buffer i, which holds `held`. Returns the rows left to compute.
  RowRange Slide(size_t i, RowRange needed, RowRange& held, std::byte* scratch) const {
    if (needed.begin >= held.end) {
      held = {needed.begin, needed.begin};
    } else if (needed.end > held.begin + buffers_[i].capacity) {
      const size_t row_bytes = stages_[i].layer->output_row_bytes();
      std::byte* buffer = scratch + buffers_[i].offset;
      std::memmove(buffer, buffer + (needed.begin - held.begin) * row_bytes,
                   (held.end - needed.begin) * row_bytes);
      held.begin = needed.begin;
    }
    const RowRange missing = {held.end, std::max(held.end, needed.end)};
    held.end = missing.end;
    return missing;
  }

  void RunRows(const StepArgs& args, size_t image, RowRange rows, std::byte* scratch,
               LayerClock& clock) const {
    const size_t last = stages_.size() - 1;
    std::array<RowRange, kMaxChainStages> held, missing;
    for (size_t row = rows.begin; row < rows.end; row = missing[last].end) {
      missing[last] = {row, std::min(row + band_rows_, rows.end)};
      for (size_t i = last; i > 0; --i) {
        missing[i - 1] =
            missing[i].size() == 0
                ? RowRange{}
                : Slide(i - 1, stages_[i].layer->InputRows(missing[i]), held[i - 1], scratch);
      }

      const ConvolutionLayer& first = *stages_[0].layer;
      const std::byte* input = static_cast<const std::byte*>(args.inputs[0]) +
                               image * first.input_size().height * first.input_row_bytes();
      size_t layer = 0;
      for (size_t i = 0; i <= last; ++i) {
        const ChainStage& stage = stages_[i];
        const size_t row_bytes = stage.layer->output_row_bytes();
        if (missing[i].size() > 0) {
          // Where these rows lie in the whole tensor.
          const size_t offset =
              (image * stage.layer->output_size().height + missing[i].begin) * row_bytes;
          std::byte* output = i == last ? static_cast<std::byte*>(args.outputs[0]) + offset
                                        : scratch + buffers_[i].offset +
                                              (missing[i].begin - held[i].begin) * row_bytes;
          stage.layer->RunRows(input, i == 0 ? 0 : held[i - 1].begin, output, missing[i],
                               scratch + layer_scratch_offset_);
          clock.Lap(layer);
          for (size_t e = 0; e < stage.epilogues.size(); ++e) {
            RunEpilogue(stage.epilogues[e], args, offset,
                        missing[i].size() * row_bytes / stage.element_size, output);
            clock.Lap(layer + 1 + e);
          }
        }
        layer += 1 + stage.epilogues.size();
        if (i < last) input = scratch + buffers_[i].offset;
      }
    }
  }

  static void RunEpilogue(const ChainEpilogue& epilogue, const StepArgs& args, size_t offset,
                          size_t count, std::byte* band) {
    const void *a = band, *b = nullptr;
    if (epilogue.step->input_count() == 2) {
      b = static_cast<const std::byte*>(args.inputs[epilogue.other_input]) + offset;
      if (epilogue.other_is_first) std::swap(a, b);
    }
    epilogue.step->RunElements(count, a, b, band);
  }

  std::vector<ChainStage> stages_;
  std::vector<std::unique_ptr<const Step>> parts_;
  std::vector<SlidingBuffer> buffers_;
  size_t band_rows_ = 0;  // Of the last stage.
  size_t layer_scratch_offset_ = 0;
  size_t scratch_bytes_ = 0;
  double cost_ = 0;
};

}  // namespace

std::unique_ptr<const Step> MakeChainStep(std::vector<ChainStage> stages, size_t band_bytes,
                                          std::vector<std::unique_ptr<const Step>> parts) {
  return std::make_unique<ChainStep>(std::move(stages), band_bytes, std::move(parts));
}

double ChainCostPerWorker(std::span<const ChainStage> stages, size_t workers) {
  // Only one image's share of the batch matters: whole images repeat nothing.
  const ImageSize size = stages.back().layer->output_size();
  const size_t parts = DivideRoundUp(workers, size.batch);
  double busiest = 0;
  for (size_t part = 0; part < parts; ++part) {
    double cost = 0;
    const auto cut = [&](uint64_t index) {
      return static_cast<size_t>(index * size.height / parts);
    };
    RowRange rows = {cut(part), cut(part + 1)};
    for (size_t i = stages.size(); i-- > 0 && rows.size() > 0;) {
      const ConvolutionLayer& layer = *stages[i].layer;
      cost += layer.cost() * static_cast<double>(rows.size()) /
              static_cast<double>(layer.output_size().height);
      rows = layer.InputRows(rows);
    }
    busiest = std::max(busiest, cost);
  }
  return busiest * static_cast<double>(parts) / static_cast<double>(workers);
}

}  // namespace kernsmith
