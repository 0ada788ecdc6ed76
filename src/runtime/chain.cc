#include "src/runtime/chain.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "src/base/buffer.h"
#include "src/base/sizes.h"
#include "src/base/stopwatch.h"
#include "src/operators/elementwise/elementwise_step.h"

namespace kernsmith {
namespace {

// Adds the time between laps to one node after another, if there is a profile to add to.
class NodeClock {
 public:
  explicit NodeClock(double* seconds) : seconds_(seconds) {
    if (seconds != nullptr) watch_.emplace();
  }
  void Lap(size_t node) {
    if (watch_) seconds_[node] += watch_->Lap();
  }

 private:
  double* seconds_;
  std::optional<Stopwatch> watch_;
};

class ChainStep final : public Step {
 public:
  ChainStep(std::vector<ChainLink> links, size_t band_bytes,
            std::vector<std::unique_ptr<const Step>> parts)
      : links_(std::move(links)), parts_(std::move(parts)), buffers_(links_.size() - 1) {
    const BandedStep::Rows& last = links_.back().rows;
    const size_t height = last.output;
    // Row kernels compute two rows at a time, and some links more.
    size_t multiple = 2;
    for (const ChainLink& link : links_) {
      if (link.rows.step == 4) multiple = 4;
    }
    size_t bands = 1;
    do {
      band_rows_ = RoundUp(DivideRoundUp(height, bands), multiple);
      bands += DivideRoundUp(bands, 8);
    } while (LayOutBuffers() + band_rows_ * last.output_bytes > band_bytes &&
             band_rows_ > multiple);
    link_scratch_offset_ = LayOutBuffers();
    for (const ChainLink& link : links_) {
      scratch_bytes_ = std::max(scratch_bytes_, link_scratch_offset_ + link.step->scratch_bytes());
      cost_ += link.rows.cost;
    }
  }

  size_t scratch_bytes() const override { return scratch_bytes_; }

  Status Run(const StepArgs& args) const override {
    const size_t height = links_.back().rows.output;
    args.scheduler.Run(
        links_.back().rows.images * height, cost_, [&](ItemRange rows, std::byte* scratch) {
          NodeClock clock(rows.begin == 0 ? args.node_seconds : nullptr);
          for (size_t image = rows.begin / height; rows.begin < rows.end;
               rows.begin = ++image * height) {
            const size_t top = image * height;
            RunRows(args, image, {rows.begin - top, std::min(rows.end - top, height)}, scratch,
                    clock);
          }
        });
    return {};
  }

 private:
  // Where a link's output rows are kept for the next link.
  struct SlidingBuffer {
    size_t offset = 0;    // In the scratch.
    size_t capacity = 0;  // In rows.
  };

  // Returns the bytes that they take.
  size_t LayOutBuffers() {
    size_t rows = band_rows_, bytes = 0;
    for (size_t i = buffers_.size(); i-- > 0;) {
      const BandedStep::Rows& writer = links_[i].rows;
      rows = std::min(links_[i + 1].step->MostInputRows(rows), writer.output);
      buffers_[i] = {bytes, rows};
      bytes += RoundUp(rows * writer.output_bytes, kCacheLineBytes);
    }
    return bytes;
  }

  // Makes room for `needed` in buffer i, which holds `held`. Returns the rows left to compute.
  ItemRange Slide(size_t i, ItemRange needed, ItemRange& held, std::byte* scratch) const {
    if (needed.begin >= held.end) {
      held = {needed.begin, needed.begin};
    } else if (needed.end > held.begin + buffers_[i].capacity) {
      const size_t row_bytes = links_[i].rows.output_bytes;
      std::byte* buffer = scratch + buffers_[i].offset;
      std::memmove(buffer, buffer + (needed.begin - held.begin) * row_bytes,
                   (held.end - needed.begin) * row_bytes);
      held.begin = needed.begin;
    }
    const ItemRange missing = {held.end, std::max(held.end, needed.end)};
    held.end = missing.end;
    return missing;
  }

  void RunRows(const StepArgs& args, size_t image, ItemRange rows, std::byte* scratch,
               NodeClock& clock) const {
    const size_t last = links_.size() - 1;
    std::array<ItemRange, kMaxChainLinks> held, missing;
    for (size_t row = rows.begin; row < rows.end; row = missing[last].end) {
      missing[last] = {row, std::min(row + band_rows_, rows.end)};
      for (size_t i = last; i > 0; --i) {
        missing[i - 1] =
            missing[i].size() == 0
                ? ItemRange{}
                : Slide(i - 1, links_[i].step->InputRows(missing[i]), held[i - 1], scratch);
      }

      const BandedStep::Rows& first = links_[0].rows;
      const std::byte* input =
          static_cast<const std::byte*>(args.inputs[0]) + image * first.input * first.input_bytes;
      for (size_t i = 0; i <= last; ++i) {
        const ChainLink& link = links_[i];
        const size_t row_bytes = link.rows.output_bytes;
        if (missing[i].size() > 0) {
          // Where these rows lie in the whole tensor.
          const size_t offset = (image * link.rows.output + missing[i].begin) * row_bytes;
          std::byte* output = i == last ? static_cast<std::byte*>(args.outputs[0]) + offset
                                        : scratch + buffers_[i].offset +
                                              (missing[i].begin - held[i].begin) * row_bytes;
          link.step->RunBand(input, i == 0 ? 0 : held[i - 1].begin, output, missing[i],
                             scratch + link_scratch_offset_);
          clock.Lap(link.node);
          for (const ChainEpilogue& epilogue : link.epilogues) {
            RunEpilogue(epilogue, args, offset, missing[i].size() * row_bytes, output);
            clock.Lap(epilogue.node);
          }
        }
        if (i < last) input = scratch + buffers_[i].offset;
      }
    }
  }

  static void RunEpilogue(const ChainEpilogue& epilogue, const StepArgs& args, size_t offset,
                          size_t bytes, std::byte* band) {
    const void* inputs[Formula::kMaxValues];
    std::ranges::transform(epilogue.inputs, inputs, [&](size_t input) {
      return input == ChainEpilogue::kBand ? nullptr : args.inputs[input];
    });
    const size_t size = epilogue.step->element_bytes();
    epilogue.step->RunElements({offset / size, (offset + bytes) / size}, inputs, band);
  }

  std::vector<ChainLink> links_;
  std::vector<std::unique_ptr<const Step>> parts_;
  std::vector<SlidingBuffer> buffers_;
  size_t band_rows_ = 0;  // Of the last link.
  size_t link_scratch_offset_ = 0;
  size_t scratch_bytes_ = 0;
  Cost cost_ = 0;
};

}  // namespace

std::unique_ptr<const Step> MakeChainStep(std::vector<ChainLink> links, size_t band_bytes,
                                          std::vector<std::unique_ptr<const Step>> parts) {
  return std::make_unique<ChainStep>(std::move(links), band_bytes, std::move(parts));
}

Cost ChainCostPerWorker(std::span<const ChainLink> links, size_t workers) {
  // Only one image's share of the batch matters: whole images repeat nothing.
  const BandedStep::Rows& last = links.back().rows;
  const size_t parts = DivideRoundUp(workers, last.images);
  double busiest = 0;
  for (size_t part = 0; part < parts; ++part) {
    double cost = 0;
    const auto cut = [&](uint64_t index) {
      return static_cast<size_t>(index * last.output / parts);
    };
    ItemRange rows = {cut(part), cut(part + 1)};
    for (size_t i = links.size(); i-- > 0 && rows.size() > 0;) {
      const ChainLink& link = links[i];
      cost +=
          link.rows.cost * static_cast<double>(rows.size()) / static_cast<double>(link.rows.output);
      rows = link.step->InputRows(rows);
    }
    busiest = std::max(busiest, cost);
  }
  return busiest * static_cast<double>(parts) / static_cast<double>(workers);
}

}  // namespace kernsmith
