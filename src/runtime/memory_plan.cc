#include "src/runtime/memory_plan.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"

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
      if (before + size == offset) {
        offset = before;
        bytes += Remove(offset);
      }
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
std::vector<Place> PlaceExternals(Schedule& schedule) {
  std::vector<Place> places(schedule.tensors.size(), {Place::Kind::kArena});
  for (TensorId id = 0; id < places.size(); ++id) {
    if (schedule.tensors[id].data != nullptr) places[id] = {Place::Kind::kConstant};
  }
  for (size_t i = 0; i < schedule.inputs.size(); ++i) {
    places[schedule.inputs[i]] = {Place::Kind::kInput, i};
  }
  for (size_t i = 0; i < schedule.outputs.size(); ++i) {
    TensorId& id = schedule.outputs[i];
    if (places[id].kind != Place::Kind::kArena) {
      const auto twin = static_cast<TensorId>(places.size());
      schedule.tensors.push_back(Tensor(schedule.tensors[id]));
      places.emplace_back();
      schedule.steps.push_back({*PlanCopy(schedule.tensors[id].bytes()), {id}, {twin}});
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
    // A later step may change a variable.
    if (scheduled.step->is_copy() && !schedule.tensors[scheduled.inputs[0]].is_variable) {
      const TensorId from = scheduled.inputs[0], to = scheduled.outputs[0];
      if (places[from].kind == Place::Kind::kArena) places[from] = places[to];
      if (places[to].kind == Place::Kind::kArena || places[from] == places[to]) {
        sources[to] = from;
        continue;
      }
    }
    kept.push_back(std::move(scheduled));
  }
  schedule.steps = std::move(kept);
}

// Which tensors lie inside others: slices inside their source, and the inputs of a concatenation
// inside its output. A tensor that lies in no other is a host, and only hosts are given memory.
class Nesting {
 public:
  struct Position {
    TensorId host;
    size_t offset;
  };

  explicit Nesting(size_t tensors) : positions_(tensors) {
    for (TensorId id = 0; id < tensors; ++id) positions_[id] = {id, 0};
  }

  bool IsHost(TensorId id) const { return positions_[id].host == id; }

  // `part` is a host until now.
  void Put(TensorId part, TensorId whole, size_t offset) { positions_[part] = {whole, offset}; }

  Position Find(TensorId id) {
    Position found = {id, 0};
    for (; !IsHost(found.host); found.host = positions_[found.host].host) {
      found.offset += positions_[found.host].offset;
    }
    // Everything on the way then points straight at the host, so long chains are walked once.
    for (Position rest = found; id != found.host;) {
      const Position next = std::exchange(positions_[id], rest);
      rest.offset -= next.offset;
      id = next.host;
    }
    return found;
  }

 private:
  std::vector<Position> positions_;
};

// Nests what the steps allow, and drops each step that is left with nothing to copy.
void NestParts(const std::vector<Place>& places, Schedule& schedule, Nesting& nesting) {
  const auto nest = [&](TensorId part, TensorId whole, size_t offset) {
    if (schedule.tensors[part].bytes() == 0) return true;
    // A later step may change a variable.
    if (places[part].kind != Place::Kind::kArena || !nesting.IsHost(part) ||
        places[whole].kind == Place::Kind::kConstant || schedule.tensors[whole].is_variable) {
      return false;
    }
    nesting.Put(part, whole, offset);
    return true;
  };
  std::vector<ScheduledStep> kept;
  for (ScheduledStep& scheduled : schedule.steps) {
    const auto& [step, inputs, outputs, first_node, node_count] = scheduled;
    size_t nested_inputs = 0, nested_outputs = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto part = step->InputAsPart(i);
      if (part && nest(inputs[i], outputs[part->whole], part->offset)) ++nested_inputs;
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const auto part = step->OutputAsPart(i);
      if (part && nest(outputs[i], inputs[part->whole], part->offset)) ++nested_outputs;
    }
    const auto is_all = [](size_t count, const auto& all) {
      return count > 0 && count == all.size();
    };
    if (is_all(nested_inputs, inputs) || is_all(nested_outputs, outputs)) continue;
    kept.push_back(std::move(scheduled));
  }
  schedule.steps = std::move(kept);
}

// Whether output 0 may be the memory of all the inputs that `is_it` accepts.
template <class Predicate>
bool MayOverwrite(const ScheduledStep& scheduled, Predicate is_it) {
  for (size_t i = 0; i < scheduled.inputs.size(); ++i) {
    const TensorId id = scheduled.inputs[i];
    if (id != kNoTensor && is_it(id) && !scheduled.step->MayOverwrite(i)) return false;
  }
  return true;
}

// Gives each host in the arena its offset, from the first step that writes any of it to the last
// that touches any of it. Returns the arena's size.
Result<size_t> PlaceHosts(const Schedule& schedule, Nesting& nesting, size_t max_bytes,
                          std::vector<Place>& places) {
  // For each tensor, its host if that needs room in the arena. No step writes an empty tensor.
  const auto host_of = [&](TensorId id) {
    if (id == kNoTensor || schedule.tensors[id].bytes() == 0) return kNoTensor;
    const TensorId host = nesting.Find(id).host;
    return places[host].kind == Place::Kind::kArena ? host : kNoTensor;
  };
  // Null once it is freed.
  std::vector<const ScheduledStep*> last_use(places.size());
  for (const ScheduledStep& scheduled : schedule.steps) {
    for (const auto* operands : {&scheduled.inputs, &scheduled.outputs}) {
      for (const TensorId id : *operands) {
        if (const TensorId host = host_of(id); host != kNoTensor) last_use[host] = &scheduled;
      }
    }
  }

  ArenaAllocator arena;
  std::vector<bool> is_placed(places.size());
  const auto size = [&](TensorId id) {
    return RoundUp(schedule.tensors[id].bytes(), kCacheLineBytes);
  };
  for (const ScheduledStep& scheduled : schedule.steps) {
    const auto ends_here = [&](TensorId host) {
      return host != kNoTensor && last_use[host] == &scheduled;
    };
    // Whether output 0 can take over the memory of this input, which the step reads only as a
    // whole.
    const auto is_spent = [&](TensorId input) {
      const auto is_part = [&](TensorId other) {
        return other != input && host_of(other) == input;
      };
      return ends_here(input) && size(input) == size(scheduled.outputs[0]) &&
             MayOverwrite(scheduled, [&](TensorId other) { return other == input; }) &&
             std::ranges::none_of(scheduled.inputs, is_part);
    };
    for (const TensorId id : scheduled.outputs) {
      const TensorId host = host_of(id);
      if (host == kNoTensor || is_placed[host]) continue;
      is_placed[host] = true;
      if (host == scheduled.outputs[0]) {
        const auto spent = std::ranges::find_if(scheduled.inputs, is_spent);
        if (spent != scheduled.inputs.end()) {
          places[host] = places[*spent];
          last_use[*spent] = nullptr;
          continue;
        }
      }
      places[host].offset = arena.Allocate(size(host));
      if (arena.peak() > max_bytes)
        return Unsupported("the arena is past the limit of ", max_bytes, " bytes");
    }
    for (const auto* operands : {&scheduled.inputs, &scheduled.outputs}) {
      for (const TensorId id : *operands) {
        const TensorId host = host_of(id);
        if (!ends_here(host)) continue;
        arena.Free(places[host].offset, size(host));
        last_use[host] = nullptr;
      }
    }
  }
  return arena.peak();
}

void TimeExternals(const Schedule& schedule, MemoryPlan& plan) {
  plan.last_reads.assign(schedule.inputs.size(), 0);
  plan.first_writes.assign(schedule.outputs.size(), SIZE_MAX);
  plan.overwritten.assign(schedule.outputs.size(), SIZE_MAX);
  size_t time = 1;
  for (const ScheduledStep& scheduled : schedule.steps) {
    time += 2;
    size_t overwritten = SIZE_MAX;
    for (size_t i = 0; i < scheduled.inputs.size(); ++i) {
      const TensorId id = scheduled.inputs[i];
      if (id == kNoTensor || plan.places[id].kind != Place::Kind::kInput) continue;
      const Place& place = plan.places[id];
      const bool is_early = scheduled.step->MayOverwrite(i) && place.offset == 0;
      plan.last_reads[place.buffer] =
          std::max(plan.last_reads[place.buffer], is_early ? time - 1 : time);
      if (is_early && overwritten == SIZE_MAX) overwritten = place.buffer;
    }
    for (const TensorId id : scheduled.outputs) {
      const Place& place = plan.places[id];
      if (place.kind != Place::Kind::kOutput || plan.first_writes[place.buffer] != SIZE_MAX)
        continue;
      plan.first_writes[place.buffer] = time;
      if (id == scheduled.outputs[0] && place.offset == 0)
        plan.overwritten[place.buffer] = overwritten;
    }
  }
}

}  // namespace

[[gnu::cold]] Result<MemoryPlan> PlanMemory(Schedule& schedule, bool drop_copies,
                                            size_t max_bytes) {
  std::vector<Place> places = PlaceExternals(schedule);
  Nesting nesting(places.size());
  if (drop_copies) {
    DropCopies(places, schedule);
    NestParts(places, schedule, nesting);
  }
  KERNSMITH_ASSIGN_OR_RETURN(const size_t arena_bytes,
                             PlaceHosts(schedule, nesting, max_bytes, places));
  for (TensorId id = 0; id < places.size(); ++id) {
    const auto [host, offset] = nesting.Find(id);
    places[id] = {places[host].kind, places[host].buffer, places[host].offset + offset};
  }
  MemoryPlan plan = {std::move(places), arena_bytes};
  TimeExternals(schedule, plan);
  return plan;
}

}  // namespace kernsmith
