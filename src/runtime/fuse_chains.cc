#include "src/runtime/fuse_chains.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "src/runtime/chain.h"

namespace kernsmith {
namespace {

// What it costs threads to meet and to fetch each other's rows, in ConvolutionLayer::cost units.
constexpr double kBarrierCost = 4e5;
// And what a byte costs that leaves the second-level cache and comes back.
constexpr double kSpillCost = 4;

class ChainBuilder {
 public:
  ChainBuilder(const Graph& graph, std::span<const uint32_t> uses, const Cpu& cpu, size_t workers)
      : graph_(graph), uses_(uses), cpu_(cpu), workers_(workers) {}

  // Takes the longest worthwhile chain at the front of `steps`, and returns its length.
  size_t Extend(std::span<const ScheduledStep> steps) {
    size_t length = 0;
    for (const ScheduledStep& next : steps) {
      if (length > 0 && uses_[tip_] != 1) break;
      if (!AddConvolution(next) && !AddEpilogue(next)) break;
      tip_ = next.outputs[0];
      ++length;
    }
    return length;
  }

  ScheduledStep Build(std::span<ScheduledStep> steps) && {
    std::vector<std::unique_ptr<const Step>> parts;
    for (ScheduledStep& part : steps) parts.push_back(std::move(part.step));
    return {MakeChainStep(std::move(stages_), cpu_.l2_bytes / 2, std::move(parts)),
            std::move(inputs_),
            {tip_},
            steps.front().first_layer,
            steps.size()};
  }

 private:
  bool AddConvolution(const ScheduledStep& next) {
    const ConvolutionLayer* layer = next.step->AsConvolution();
    if (layer == nullptr || layer->SplitsByChannels(UsefulWorkers(layer->cost(), workers_))) {
      return false;
    }
    const ChainStage stage = {layer, ElementSize(graph_.tensors[next.outputs[0]].format.type)};
    if (stages_.empty()) {
      inputs_.push_back(next.inputs[0]);
    } else if (next.inputs[0] != tip_ || !PaysToJoin(stage)) {
      return false;
    }
    stages_.push_back(stage);
    weight_bytes_ += layer->weight_bytes();
    return true;
  }

  bool PaysToJoin(const ChainStage& stage) {
    // Every band reads all the weights again.
    if (stages_.size() == kMaxChainStages ||
        weight_bytes_ + stage.layer->weight_bytes() > cpu_.l2_bytes / 4) {
      return false;
    }
    const size_t bytes = graph_.tensors[tip_].bytes();
    const bool spills = bytes / workers_ > cpu_.l2_bytes / 2;
    if (workers_ == 1) return spills;

    const double apart =
        ChainCostPerWorker(stages_, workers_) + ChainCostPerWorker({&stage, 1}, workers_);
    stages_.push_back(stage);
    const double together = ChainCostPerWorker(stages_, workers_);
    stages_.pop_back();
    return together < apart + kBarrierCost + (spills ? kSpillCost * static_cast<double>(bytes) : 0);
  }

  bool AddEpilogue(const ScheduledStep& next) {
    const ElementwiseStep* step = next.step->AsElementwise();
    if (step == nullptr || stages_.empty()) return false;
    const bool has_other = step->input_count() == 2;
    const bool other_is_first = has_other && next.inputs[1] == tip_;
    if (next.inputs[0] != tip_ && !other_is_first) return false;
    stages_.back().epilogues.push_back({step, inputs_.size(), other_is_first});
    if (has_other) inputs_.push_back(next.inputs[other_is_first ? 0 : 1]);
    return true;
  }

  const Graph& graph_;
  std::span<const uint32_t> uses_;
  const Cpu& cpu_;
  size_t workers_;
  std::vector<ChainStage> stages_;
  std::vector<TensorId> inputs_;
  TensorId tip_ = kNoTensor;  // What the chain gives so far.
  size_t weight_bytes_ = 0;
};

}  // namespace

void FuseChains(const Graph& graph, const Cpu& cpu, size_t workers, Schedule& schedule) {
  const std::vector<uint32_t> uses = CountUses(graph);
  std::vector<ScheduledStep> fused;
  for (std::span<ScheduledStep> rest = schedule.steps; !rest.empty();) {
    ChainBuilder chain(graph, uses, cpu, workers);
    const size_t length = std::max<size_t>(chain.Extend(rest), 1);
    fused.push_back(length == 1 ? std::move(rest[0]) : std::move(chain).Build(rest.first(length)));
    rest = rest.subspan(length);
  }
  schedule.steps = std::move(fused);
}

}  // namespace kernsmith
