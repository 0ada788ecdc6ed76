#include "src/runtime/fuse_chains.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "src/operators/elementwise/elementwise_step.h"
#include "src/runtime/chain.h"

namespace kernsmith {
namespace {

// What it costs threads to meet and to fetch each other's rows.
constexpr Cost kBarrierCost = 800;
// And what a byte costs that leaves the second-level cache and comes back.
constexpr Cost kSpillCost = 0.008;

class ChainBuilder {
 public:
  ChainBuilder(std::span<const uint32_t> uses, const Cpu& cpu, size_t workers)
      : uses_(uses), cpu_(cpu), workers_(workers) {}

  // Takes the longest worthwhile chain at the front of `steps`, and returns its length.
  size_t Extend(std::span<const ScheduledStep> steps) {
    size_t length = 0;
    first_node_ = steps.front().first_node;
    for (const ScheduledStep& next : steps) {
      if (length > 0 && uses_[tip_] != 1) break;
      if (!AddLink(next) && !AddEpilogue(next)) break;
      tip_ = next.outputs[0];
      ++length;
    }
    return length;
  }

  ScheduledStep Build(std::span<ScheduledStep> steps) && {
    std::vector<std::unique_ptr<const Step>> parts;
    for (ScheduledStep& part : steps) parts.push_back(std::move(part.step));
    return {MakeChainStep(std::move(links_), cpu_.l2_bytes / 2, std::move(parts)),
            std::move(inputs_),
            {tip_},
            first_node_,
            steps.back().first_node + steps.back().node_count - first_node_};
  }

 private:
  bool AddLink(const ScheduledStep& next) {
    if (next.step->AsBanded() == nullptr) return false;
    const ChainLink link = {next.step->AsBanded(), next.first_node - first_node_};
    if (link.step->SplitsByChannels(UsefulWorkers(link.rows.cost, workers_))) return false;
    if (links_.empty()) {
      inputs_.push_back(next.inputs[0]);
    } else if (next.inputs[0] != tip_ || !PaysToJoin(link)) {
      return false;
    }
    links_.push_back(link);
    weight_bytes_ += link.rows.weight_bytes;
    return true;
  }

  bool PaysToJoin(const ChainLink& link) {
    const BandedStep::Rows& last = links_.back().rows;
    if (link.rows.images != last.images || link.rows.input != last.output) return false;
    // Every band reads all the weights again.
    if (links_.size() == kMaxChainLinks ||
        weight_bytes_ + link.rows.weight_bytes > cpu_.l2_bytes / 4) {
      return false;
    }
    const size_t bytes = link.rows.images * link.rows.input * link.rows.input_bytes;
    const bool spills = bytes / workers_ > cpu_.l2_bytes / 2;
    if (workers_ == 1) return spills;

    const double apart =
        ChainCostPerWorker(links_, workers_) + ChainCostPerWorker({&link, 1}, workers_);
    links_.push_back(link);
    const double together = ChainCostPerWorker(links_, workers_);
    links_.pop_back();
    return together < apart + kBarrierCost + (spills ? kSpillCost * static_cast<double>(bytes) : 0);
  }

  bool AddEpilogue(const ScheduledStep& next) {
    const ElementwiseStep* step = next.step->AsElementwise();
    if (step == nullptr || links_.empty() || step->formula().CanRefuse()) return false;
    // The tip has just this use.
    const auto tip =
        static_cast<size_t>(std::ranges::find(next.inputs, tip_) - next.inputs.begin());
    if (tip == next.inputs.size() || !step->MayOverwrite(tip)) return false;
    ChainEpilogue epilogue = {step, {}, next.first_node - first_node_};
    for (const TensorId id : next.inputs) {
      epilogue.inputs.push_back(id == tip_ ? ChainEpilogue::kBand : inputs_.size());
      if (id != tip_) inputs_.push_back(id);
    }
    links_.back().epilogues.push_back(std::move(epilogue));
    return true;
  }

  std::span<const uint32_t> uses_;
  const Cpu& cpu_;
  size_t workers_;
  std::vector<ChainLink> links_;
  std::vector<TensorId> inputs_;
  TensorId tip_ = kNoTensor;  // What the chain gives so far.
  size_t first_node_ = 0;
  size_t weight_bytes_ = 0;
};

}  // namespace

[[gnu::cold]] void FuseChains(const Cpu& cpu, size_t workers, Schedule& schedule) {
  const std::vector<uint32_t> uses = CountUses(schedule);
  std::vector<ScheduledStep> fused;
  for (std::span<ScheduledStep> rest = schedule.steps; !rest.empty();) {
    ChainBuilder chain(uses, cpu, workers);
    const size_t length = std::max<size_t>(chain.Extend(rest), 1);
    fused.push_back(length == 1 ? std::move(rest[0]) : std::move(chain).Build(rest.first(length)));
    rest = rest.subspan(length);
  }
  schedule.steps = std::move(fused);
}

}  // namespace kernsmith
