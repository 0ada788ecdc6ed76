#include "src/runtime/instance.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "src/base/quantization.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

template <class Span>
Status CheckBuffers(const char* role, std::span<const Span> buffers,
                    const std::vector<TensorInfo>& wanted) {
  if (buffers.size() != wanted.size()) {
    return InvalidArgument("the model has ", wanted.size(), " ", role, "s, but got ",
                           buffers.size());
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    const TensorInfo& info = wanted[i];
    if (buffers[i].size() != info.bytes && !info.varies) {
      return InvalidArgument(role, " ", i, " is ", info.format.type, " ", info.shape, ", ",
                             info.bytes, " bytes, but its buffer has ", buffers[i].size());
    }
    const auto address = reinterpret_cast<uintptr_t>(buffers[i].data());
    const size_t alignment =
        info.format.type == DataType::kComplex64 ? 4 : ElementSize(info.format.type);
    if (!buffers[i].empty() && (address == 0 || (address & (alignment - 1)) != 0)) {
      return InvalidArgument(role, " ", i, " is null, or not aligned to its elements");
    }
  }
  return {};
}

bool Overlap(InputBuffer a, InputBuffer b) {
  const auto start = [](InputBuffer buffer) { return reinterpret_cast<uintptr_t>(buffer.data()); };
  return start(a) < start(b) + b.size() && start(b) < start(a) + a.size();
}

// Whether the plan is right as it stands if this output is the very memory of this input.
bool UpdatesInPlace(const Entry& entry, const Binding& binding, size_t input, size_t output) {
  const Routine& routine = *entry.routine;
  if (binding.runs > 1 || binding.plans.size() != 1 || binding.plans[0] == nullptr) return false;
  const TensorId source = routine.graph.inputs[entry.inputs[input].position];
  if (std::ranges::count(routine.graph.outputs, source) > 0) return false;
  const Segment& segment = routine.segments[0];
  const auto read = std::ranges::find(segment.inputs, source);
  const auto written = std::ranges::find(segment.output_positions, entry.outputs[output].position);
  // An output that no step writes is copied last.
  return read == segment.inputs.end() || written == segment.output_positions.end() ||
         binding.plans[0]->memory.MayShare(read - segment.inputs.begin(),
                                           written - segment.output_positions.begin());
}

bool HasOpenAxes(const SignatureInfo& info) {
  return std::ranges::any_of(info.inputs,
                             [](const TensorInfo& input) { return input.open_axes != 0; });
}

// Keeps the memory of the lists, to which callers may hold spans.
void Assign(std::vector<TensorInfo>& infos, const std::vector<TensorInfo>& from) {
  infos.resize(from.size());
  std::ranges::copy(from, infos.begin());
}

}  // namespace

Instance::Instance(std::shared_ptr<const Program> program, Executor* executor)
    : program_(std::move(program)),
      machine_(*program_, executor),
      bindings_(program_->entries.size()),
      infos_(program_->entries.size()) {}

Result<std::unique_ptr<Instance>> Instance::Create(std::shared_ptr<const Program> program,
                                                   Executor* executor, const Instance* original) {
  std::unique_ptr<Instance> instance(new Instance(std::move(program), executor));
  KERNSMITH_RETURN_IF_ERROR(instance->Start(original));
  return instance;
}

Status Instance::Start(const Instance* original) {
  for (size_t entry = 0; entry < bindings_.size(); ++entry) {
    const Entry& described = program_->entries[entry];
    Binding binding = original != nullptr ? original->bindings_[entry]
                                          : BindDeclared(described, program_->options, machine_);
    if (entry == 0 && !HasOpenAxes(binding.info)) KERNSMITH_RETURN_IF_ERROR(binding.failure);
    if (original != nullptr && binding.failure.ok()) {
      machine_.SharePlans(*described.routine, binding.plans);
      KERNSMITH_RETURN_IF_ERROR(
          machine_.Prepare(*described.routine, binding.shapes, binding.joined).status());
    }
    KERNSMITH_RETURN_IF_ERROR(Adopt(entry, std::move(binding)));
  }

  const KernelInfo* forced = program_->options.choice.forced;
  const Binding& main = bindings_[0];
  if (forced == nullptr || !main.failure.ok() || std::ranges::count(main.plans, nullptr) > 0)
    return {};
  for (size_t entry = 0; entry < bindings_.size(); ++entry) {
    if (std::ranges::count(PlannedNodes(entry), forced, &PlannedNode::kernel) > 0) return {};
  }
  return InvalidArgument("kernel ", forced->name, " suits no layer of this model");
}

Status Instance::Adopt(size_t entry, Binding binding) {
  KERNSMITH_RETURN_IF_ERROR(GrowState(binding.runs));
  const size_t inputs = binding.info.inputs.size(), outputs = binding.info.outputs.size();
  inputs_.reserve(inputs);
  values_.reserve(inputs);
  results_.reserve(outputs);
  targets_.reserve(program_->entries[entry].routine->graph.outputs.size());
  input_copies_.resize(std::max(input_copies_.size(), inputs));
  kept_results_.resize(std::max(kept_results_.size(), outputs));
  batched_shape_.reserve(kMaxRank + 1);
  infos_[entry].name = binding.info.name;
  Assign(infos_[entry].inputs, binding.info.inputs);
  Assign(infos_[entry].outputs, binding.info.outputs);
  bindings_[entry] = std::move(binding);
  return {};
}

Result<size_t> Instance::FindEntry(std::string_view signature) const {
  const auto found = std::ranges::find(infos_, signature, &SignatureInfo::name);
  if (found != infos_.end()) return static_cast<size_t>(found - infos_.begin());
  std::string names;
  for (const SignatureInfo& info : entries().subspan(1)) {
    names += Concat(names.empty() ? "" : ", ", Quote(info.name));
  }
  return InvalidArgument("the model has no signature ", Quote(signature), "; it has ",
                         names.empty() ? "none" : names);
}

std::vector<PlannedNode> Instance::PlannedNodes(size_t entry) const {
  std::vector<PlannedNode> nodes;
  for (const auto& plan : bindings_[entry].plans) {
    if (plan != nullptr) std::ranges::copy(plan->schedule.nodes, std::back_inserter(nodes));
  }
  return nodes;
}

Status Instance::Resize(size_t entry, std::span<const Shape> shapes) {
  const Binding& now = bindings_[entry];
  if (now.failure.ok() && std::ranges::equal(shapes, now.info.inputs, {}, {}, &TensorInfo::shape))
    return {};
  KERNSMITH_ASSIGN_OR_RETURN(Binding binding, Bind(program_->entries[entry], shapes, now.layout,
                                                   program_->options, machine_));
  return Adopt(entry, std::move(binding));
}

Status Instance::GrowState(size_t items) {
  if (program_->state_bytes == 0) return {};
  if (SaturatingProduct({items, program_->state_bytes}) > program_->options.limits.run_bytes) {
    return Unsupported("the variables are past the limit of ", program_->options.limits.run_bytes,
                       " bytes");
  }
  while (states_.size() < items) {
    KERNSMITH_ASSIGN_OR_RETURN(Buffer state, Buffer::Allocate(program_->state_bytes));
    states_.push_back(std::move(state));
  }
  return {};
}

Status Instance::ResetItem(Buffer& state) {
  for (const auto& [name, variable] : program_->variables) {
    const TensorFormat& format = variable.format;
    std::memset(state.data() + variable.offset, IsQuantized(format.type) ? format.zero_point : 0,
                ByteSize(format.type, SaturatingProduct(variable.shape)));
  }
  if (program_->initializer == nullptr) return {};
  return machine_.Run(*program_->initializer, {.state = state.data()}).status();
}

void Instance::Reset() { started_items_ = 0; }

// An input that an output would overwrite too early is read from a copy.
Status Instance::SeparateInputs(size_t entry, std::span<const OutputBuffer> outputs) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const InputBuffer input = inputs_[i];
    // What the model kept of the last run may come back as an input.
    bool is_at_risk = outputs.empty() && std::ranges::any_of(results_, [&](InputBuffer kept) {
                        return Overlap(input, kept);
                      });
    for (size_t o = 0; o < outputs.size() && !is_at_risk; ++o) {
      is_at_risk = Overlap(input, outputs[o]) &&
                   (input.data() != outputs[o].data() ||
                    !UpdatesInPlace(program_->entries[entry], bindings_[entry], i, o));
    }
    if (!is_at_risk) continue;
    KERNSMITH_RETURN_IF_ERROR(GrowTo(input_copies_[i], input.size()));
    std::memcpy(input_copies_[i].data(), input.data(), input.size());
    inputs_[i] = {input_copies_[i].data(), input.size()};
  }
  return {};
}

Status Instance::Run(size_t entry, std::span<const InputBuffer> inputs,
                     std::span<const OutputBuffer> outputs) {
  const Binding& binding = bindings_[entry];
  if (!binding.failure.ok()) return WithContext(binding.failure, "at its declared input shapes");
  KERNSMITH_RETURN_IF_ERROR(CheckBuffers("input", inputs, infos_[entry].inputs));
  if (!outputs.empty())
    KERNSMITH_RETURN_IF_ERROR(CheckBuffers("output", outputs, infos_[entry].outputs));
  inputs_.assign(inputs.begin(), inputs.end());
  KERNSMITH_RETURN_IF_ERROR(SeparateInputs(entry, outputs));
  results_.assign(outputs.empty() ? infos_[entry].outputs.size() : 0, {});
  machine_.scheduler().Resume();
  for (size_t item = 0; item < binding.runs; ++item) {
    KERNSMITH_RETURN_IF_ERROR(RunItem(entry, item, outputs));
  }
  return {};
}

Status Instance::RunItem(size_t entry, size_t item, std::span<const OutputBuffer> outputs) {
  const Entry& described = program_->entries[entry];
  const Binding& binding = bindings_[entry];
  const auto part = [&](auto whole) {
    const size_t bytes = binding.runs == 1 ? whole.size() : whole.size() / binding.runs;
    return whole.subspan(item * bytes, bytes);
  };
  values_.resize(inputs_.size());
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const size_t position = described.inputs[i].position;
    values_[position] = {&binding.shapes[position],
                         (binding.is_per_run[position] ? part(inputs_[i]) : inputs_[i]).data()};
  }
  targets_.assign(described.routine->graph.outputs.size(), {});
  for (size_t i = 0; i < outputs.size(); ++i)
    targets_[described.outputs[i].position] = part(outputs[i]);

  std::byte* state = states_.empty() ? nullptr : states_[item].data();
  if (state != nullptr && item >= started_items_) {
    KERNSMITH_RETURN_IF_ERROR(ResetItem(states_[item]));
    started_items_ = item + 1;
  }
  KERNSMITH_ASSIGN_OR_RETURN(
      const std::span<const Value> results,
      machine_.Run(*described.routine, {values_, targets_, state, binding.joined}));
  for (size_t port = 0; port < described.outputs.size(); ++port) {
    KERNSMITH_RETURN_IF_ERROR(
        Collect(entry, item, port, results[described.outputs[port].position], outputs));
  }
  return {};
}

// Puts one run's result where the caller will look for it.
Status Instance::Collect(size_t entry, size_t item, size_t port, const Value& value,
                         std::span<const OutputBuffer> outputs) {
  const Binding& binding = bindings_[entry];
  TensorInfo& info = infos_[entry].outputs[port];
  if (info.varies) {
    BatchedShape(binding, *value.shape, batched_shape_);
    if (item > 0 && batched_shape_ != info.shape) {
      return InvalidArgument("output ", port, " has another shape for item ", item,
                             " than for item 0");
    }
    info.shape = batched_shape_;
    info.bytes = ByteSize(info.format.type, SaturatingProduct(info.shape));
  }
  OutputBuffer whole;
  if (outputs.empty()) {
    const size_t limit = program_->options.limits.run_bytes;
    if (info.bytes > limit)
      return Unsupported("output ", port, " is past the limit of ", limit, " bytes");
    KERNSMITH_RETURN_IF_ERROR(GrowTo(kept_results_[port], info.bytes));
    results_[port] = whole = {kept_results_[port].data(), info.bytes};
  } else if (whole = outputs[port]; whole.size() != info.bytes) {
    return InvalidArgument("output ", port, " came out as ", info.format.type, " ", info.shape,
                           ", ", info.bytes, " bytes, but its buffer has ", whole.size());
  }
  const size_t bytes = binding.runs == 1 ? info.bytes : info.bytes / binding.runs;
  std::byte* target = whole.data() + item * bytes;
  if (bytes > 0 && target != value.data) std::memmove(target, value.data, bytes);
  return {};
}

}  // namespace kernsmith
