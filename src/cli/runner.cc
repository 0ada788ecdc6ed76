#include "src/cli/runner.h"

#include <algorithm>
#include <utility>

#include "src/base/errors.h"
#include "src/base/random.h"
#include "src/base/stopwatch.h"

namespace kernsmith::cli {
namespace {

// Keeps the samples of a very quick model small beside the model itself.
constexpr size_t kMaxSamples = 200'000;

template <class Span>
Result<std::vector<Span>> Allocate(const std::vector<TensorInfo>& infos,
                                   std::vector<Buffer>& buffers) {
  std::vector<Span> spans;
  for (const TensorInfo& info : infos) {
    KERNSMITH_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(info.bytes));
    spans.emplace_back(buffer.data(), buffer.size());
    buffers.push_back(std::move(buffer));
  }
  return spans;
}

}  // namespace

Result<Runner> Runner::Create(Graph graph, const CompileOptions& options, Executor* executor) {
  KERNSMITH_ASSIGN_OR_RETURN(const auto program, Compile(std::move(graph), options));
  KERNSMITH_ASSIGN_OR_RETURN(Instance instance, Instance::Create(program, executor));
  Runner runner(std::move(instance));
  KERNSMITH_ASSIGN_OR_RETURN(const auto inputs,
                             Allocate<InputBuffer>(program->inputs, runner.inputs_));
  KERNSMITH_ASSIGN_OR_RETURN(const auto outputs,
                             Allocate<OutputBuffer>(program->outputs, runner.outputs_));
  KERNSMITH_RETURN_IF_ERROR(runner.instance_.Bind(inputs, outputs));
  return runner;
}

void Runner::RandomizeInputs() {
  Random random;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    Buffer& buffer = inputs_[i];
    if (program().inputs[i].format.type == DataType::kFloat32) {
      std::generate_n(buffer.data<float>(), buffer.size() / sizeof(float),
                      [&] { return random.Float(-1, 1); });
    } else {
      std::generate_n(buffer.data<uint8_t>(), buffer.size(),
                      [&] { return random.Int<uint8_t>(0, 255); });
    }
  }
}

void Runner::WarmUp(double seconds) {
  for (const Stopwatch watch; watch.Seconds() < seconds / 10;) Run();
}

std::vector<double> Runner::TimeRuns(double seconds) {
  WarmUp(seconds);
  std::vector<double> samples;
  const Stopwatch total;
  do {
    const Stopwatch watch;
    Run();
    samples.push_back(watch.Seconds());
  } while (total.Seconds() < seconds && samples.size() < kMaxSamples);
  std::ranges::sort(samples);
  return samples;
}

std::vector<double> Runner::TimeLayers(double seconds) {
  WarmUp(seconds);
  const size_t layers = program().schedule.layers.size();
  std::vector<std::vector<double>> runs;
  const Stopwatch total;
  do {
    instance_.Profile(runs.emplace_back(layers));
  } while (total.Seconds() < seconds && runs.size() * (layers + 1) < kMaxSamples);

  std::vector<double> medians(layers), samples(runs.size());
  for (size_t layer = 0; layer < layers; ++layer) {
    for (size_t run = 0; run < runs.size(); ++run) samples[run] = runs[run][layer];
    std::ranges::sort(samples);
    medians[layer] = samples[(samples.size() - 1) / 2];
  }
  return medians;
}

}  // namespace kernsmith::cli
