#include "src/cli/runner.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "src/base/errors.h"
#include "src/base/random.h"
#include "src/base/stopwatch.h"

namespace kernsmith::cli {
namespace {

// Keeps the samples of a very quick model small beside the model itself.
constexpr size_t kMaxSamples = 200'000;

void Randomize(const TensorInfo& info, OutputBuffer bytes, Random& random) {
  const size_t size = ElementSize(info.format.type);
  if (info.format.type == DataType::kFloat32 || info.format.type == DataType::kComplex64) {
    std::generate_n(reinterpret_cast<float*>(bytes.data()), bytes.size() / sizeof(float),
                    [&] { return random.Float(-1, 1); });
    return;
  }
  const bool holds_codes = info.format.scale != 0 || info.format.type == DataType::kUint8 ||
                           info.format.type == DataType::kInt8;
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = std::byte{random.Int<uint8_t>(0, holds_codes ? UINT8_MAX : i % size == 0 ? 1 : 0)};
  }
}

}  // namespace

Result<Runner> Runner::Create(const LoadedNetwork& loaded, const CompileOptions& options,
                              Executor* executor, std::string_view signature) {
  KERNSMITH_ASSIGN_OR_RETURN(auto instance, Instantiate(loaded, options, executor));
  KERNSMITH_ASSIGN_OR_RETURN(const size_t entry, instance->FindEntry(signature));
  Runner runner(std::move(instance), entry);
  KERNSMITH_RETURN_IF_ERROR(runner.Allocate());
  return runner;
}

Status Runner::Resize(std::span<const Shape> shapes) {
  KERNSMITH_RETURN_IF_ERROR(instance_->Resize(entry_, shapes));
  return Allocate();
}

Status Runner::Allocate() {
  buffers_.resize(info().inputs.size() + info().outputs.size());
  inputs_.clear();
  outputs_.clear();
  auto buffer = buffers_.begin();
  for (const TensorInfo& input : info().inputs) {
    KERNSMITH_RETURN_IF_ERROR(GrowTo(*buffer, input.bytes));
    inputs_.emplace_back((buffer++)->data(), input.bytes);
  }
  if (std::ranges::any_of(info().outputs, &TensorInfo::varies)) return {};
  for (const TensorInfo& output : info().outputs) {
    KERNSMITH_RETURN_IF_ERROR(GrowTo(*buffer, output.bytes));
    outputs_.emplace_back((buffer++)->data(), output.bytes);
  }
  return {};
}

void Runner::RandomizeInputs() {
  Random random;
  for (size_t i = 0; i < inputs_.size(); ++i) Randomize(info().inputs[i], input(i), random);
}

void Runner::UpdateInPlace() {
  for (size_t o = 0; o < outputs_.size(); ++o) {
    const TensorInfo& output = info().outputs[o];
    const auto twin = std::ranges::find(info().inputs, output.name, &TensorInfo::name);
    if (output.name.empty() || twin == info().inputs.end() || twin->bytes != output.bytes) continue;
    outputs_[o] = input(twin - info().inputs.begin());
  }
}

Status Runner::WarmUp(double seconds) {
  for (const Stopwatch watch; watch.Seconds() < seconds / 10;) KERNSMITH_RETURN_IF_ERROR(Run());
  return {};
}

Result<std::vector<double>> Runner::TimeRuns(double seconds) {
  KERNSMITH_RETURN_IF_ERROR(WarmUp(seconds));
  std::vector<double> samples;
  const Stopwatch total;
  do {
    const Stopwatch watch;
    KERNSMITH_RETURN_IF_ERROR(Run());
    samples.push_back(watch.Seconds());
  } while (total.Seconds() < seconds && samples.size() < kMaxSamples);
  std::ranges::sort(samples);
  return samples;
}

Result<std::vector<NodeProfile>> Runner::TimeNodes(double seconds) {
  KERNSMITH_RETURN_IF_ERROR(WarmUp(seconds));
  std::vector<NodeProfile> nodes;
  std::vector<std::vector<double>> samples;  // By node, then by run.
  std::unordered_map<const Node*, size_t> rows;
  size_t run = 0;
  instance_->machine().set_observer([&](const Plan& plan, const ScheduledStep& step, void* const*,
                                        std::span<const double> times) {
    for (size_t i = 0; i < times.size(); ++i) {
      const PlannedNode& planned = plan.schedule.nodes[step.first_node + i];
      const auto [row, is_new] = rows.try_emplace(planned.node, nodes.size());
      if (is_new) nodes.push_back({planned, i > 0});
      if (!is_new && run == 0) nodes[row->second].operations += planned.operations;
      samples.resize(nodes.size());
      samples[row->second].resize(run + 1);
      samples[row->second][run] += times[i];
    }
  });
  Status status;
  const Stopwatch total;
  do {
    status = Run();
  } while (status.ok() && total.Seconds() < seconds && ++run * (nodes.size() + 1) < kMaxSamples);
  instance_->machine().set_observer(nullptr);
  if (!status.ok()) return status;

  for (size_t i = 0; i < nodes.size(); ++i) {
    std::ranges::sort(samples[i]);
    nodes[i].seconds = samples[i][(samples[i].size() - 1) / 2];
  }
  return nodes;
}

}  // namespace kernsmith::cli
