#include "src/runtime/memory_plan.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/runtime/limits.h"

namespace kernsmith {
namespace {

// Hands out offsets, best fit first, in logarithmic time.
class ArenaAllocator {
 public:
  size_t Allocate(size_t bytes) {
    const auto fit = by_size_.lower_bound({bytes, 0});
    if (fit == by_size_.end()) {
      peak_ = std::max(peak_, top_ += bytes);
      return top_ - bytes;
    }
    const auto [size, offset] = *fit;
    Remove(offset);
    if (size > bytes) Insert(offset + bytes, size - bytes);
    return offset;
  }

  void Free(size_t offset, size_t bytes) {
    if (by_offset_.contains(offset + bytes)) bytes += Remove(offset + bytes);
    if (const auto next = by_offset_.lower_bound(offset); next != by_offset_.begin()) {
      const auto [before, size] = *std::prev(next);
      if (before + size == offset) bytes += Remove(offset = before);
    }
    if (offset + bytes == top_) {
      top_ = offset;
    } else {
      Insert(offset, bytes);
    }
  }

  size_t peak() const { return peak_; }

 private:
  void Insert(size_t offset, size_t bytes) {
    by_offset_[offset] = bytes;
    by_size_.insert({bytes, offset});
  }
  size_t Remove(size_t offset) {
    const size_t bytes = by_offset_.extract(offset).mapped();
    by_size_.erase({bytes, offset});
    return bytes;
  }

  // The gaps below `top_`.
  std::map<size_t, size_t> by_offset_;
  std::set<std::pair<size_t, size_t>> by_size_;
  size_t top_ = 0, peak_ = 0;
};

// Gives constants, inputs and outputs their places, and leaves the rest to the arena.
std::vector<Place> PlaceExternals(Graph& graph, Schedule& schedule) {
  std::vector<Place> places(graph.tensors.size(), {Place::Kind::kArena});
  for (TensorId id = 0; id < places.size(); ++id) {
    if (graph.tensors[id].data != nullptr) places[id] = {.constant = graph.tensors[id].data};
  }
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    places[graph.inputs[i]] = {Place::Kind::kInput, i};
  }
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    TensorId& id = graph.outputs[i];
    if (places[id].kind != Place::Kind::kArena) {
      const auto twin = static_cast<TensorId>(places.size());
      graph.tensors.push_back(Tensor(graph.tensors[id]));
      places.emplace_back();
      schedule.steps.push_back({*MakeCopyStep(graph.tensors[id].bytes()), {id}, {twin}});
      id = twin;
    }
    places[id] = {Place::Kind::kOutput, i};
  }
  return places;
}

// Rewires the readers of each dropped copy to its source.
void DropCopies(std::vector<Place>& places, Schedule& schedule) {
  std::vector<TensorId> sources(places.size());
  std::iota(sources.begin(), sources.end(), 0);
  std::vector<ScheduledStep> kept;
  for (ScheduledStep& scheduled : schedule.steps) {
    for (TensorId& id : scheduled.inputs) {
      if (id != kNoTensor) id = sources[id];
    }
    if (scheduled.step->is_copy()) {
      const TensorId from = scheduled.inputs[0], to = scheduled.outputs[0];
      if (places[from].kind == Place::Kind::kArena) places[from] = places[to];
      if (places[to].kind == Place::Kind::kArena ||
          (places[from].kind == places[to].kind && places[from].position == places[to].position)) {
        sources[to] = from;
        continue;
      }
    }
    kept.push_back(std::move(scheduled));
  }
  schedule.steps = std::move(kept);
}

}  // namespace

Result<MemoryPlan> PlanMemory(Graph& graph, bool drop_copies, Schedule& schedule) {
  std::vector<Place> places = PlaceExternals(graph, schedule);
  if (drop_copies) DropCopies(places, schedule);

  // The last step that touches each tensor in the arena; null once it is freed.
  std::vector<const ScheduledStep*> last_use(places.size());
  for (const ScheduledStep& scheduled : schedule.steps) {
    for (const auto* operands : {&scheduled.inputs, &scheduled.outputs}) {
      for (const TensorId id : *operands) {
        if (id != kNoTensor && places[id].kind == Place::Kind::kArena) last_use[id] = &scheduled;
      }
    }
  }

  ArenaAllocator arena;
  const auto size = [&](TensorId id) {
    return RoundUp(graph.tensors[id].bytes(), kCacheLineBytes);
  };
  for (const ScheduledStep& scheduled : schedule.steps) {
    const auto ends_here = [&](TensorId id) {
      return id != kNoTensor && last_use[id] == &scheduled;
    };
    for (const TensorId id : scheduled.outputs) {
      if (places[id].kind != Place::Kind::kArena) continue;
      const auto spent = scheduled.step->AsElementwise() == nullptr
                             ? scheduled.inputs.end()
                             : std::ranges::find_if(scheduled.inputs, ends_here);
      if (spent != scheduled.inputs.end()) {
        places[id] = places[*spent];
        last_use[*spent] = nullptr;
        continue;
      }
      places[id].position = arena.Allocate(size(id));
      if (arena.peak() > kMaxPlannedBytes) {
        return Unsupported("with ", DescribeTensor(graph, id), " the arena is past the limit of ",
                           kMaxPlannedBytes, " bytes");
      }
    }
    for (const auto* operands : {&scheduled.inputs, &scheduled.outputs}) {
      for (const TensorId id : *operands) {
        if (!ends_here(id)) continue;
        arena.Free(places[id].position, size(id));
        last_use[id] = nullptr;
      }
    }
  }
  return MemoryPlan{std::move(places), arena.peak()};
}

}  // namespace kernsmith
