#include "src/runtime/plan_cache.h"

#include <algorithm>
#include <utility>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

constexpr size_t kLeastPlans = 8, kMostBytes = size_t{1} << 20;

// Roughly: a tensor stands for its share of the steps too.
size_t BytesOf(const Plan& plan) {
  constexpr size_t kBytesPerTensor = 512;
  size_t bytes = (1 + plan.schedule.tensors.size()) * kBytesPerTensor;
  for (const Buffer& value : plan.values) bytes += value.size();
  return bytes;
}

uint64_t KeyOf(const Segment& segment, std::span<const Value> inputs) {
  uint64_t hash = 0;
  const auto take = [&hash](uint64_t word) { hash = (hash + word) * 0x100000001B3; };
  for (size_t i = 0; i < segment.inputs.size(); ++i) {
    std::ranges::for_each(*inputs[i].shape, take);
    if (!segment.plans_with[i]) continue;
    const DataType type = segment.graph.tensors[segment.graph.inputs[i]].format.type;
    const auto* bytes = static_cast<const uint8_t*>(inputs[i].data);
    std::for_each(bytes, bytes + ByteSize(type, SaturatingProduct(*inputs[i].shape)), take);
  }
  return hash;
}

}  // namespace

Status PlanCache::Find(const Segment& segment, std::span<const Value> inputs, JoinedBatch batch,
                       const CompileOptions& options) {
  const auto suits = [&](size_t i) {
    return i < entries_.size() && entries_[i].plan->Suits(segment, inputs, batch);
  };
  const auto use = [&](size_t i) {
    entries_[current_ = i].last_use = ++uses_;
    return Status();
  };
  if (suits(current_)) return use(current_);
  if (suits(current_ + 1)) return use(current_ + 1);  // A loop meets its plans in order.

  const uint64_t key = KeyOf(segment, inputs);
  for (size_t i = 0; i < entries_.size(); ++i) {
    if ((entries_[i].key == key || entries_[i].key == 0) && suits(i)) return use(i);
  }
  KERNSMITH_ASSIGN_OR_RETURN(auto plan, PlanSegment(segment, inputs, batch, options));
  const size_t bytes = BytesOf(*plan);
  while (entries_.size() >= kLeastPlans && bytes_ + bytes > kMostBytes) {
    const auto oldest = std::ranges::min_element(entries_, {}, &Entry::last_use);
    bytes_ -= BytesOf(*oldest->plan);
    entries_.erase(oldest);
  }
  entries_.push_back({std::move(plan), key});
  bytes_ += bytes;
  return use(entries_.size() - 1);
}

void PlanCache::Reset(std::shared_ptr<const Plan> plan) {
  bytes_ = BytesOf(*plan);
  entries_ = {{std::move(plan)}};
  current_ = 0;
}

}  // namespace kernsmith
