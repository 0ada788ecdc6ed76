// Times whole networks with one variant in every depthwise layer.
#include <cstddef>
#include <cstdio>

#include "bench/harness/harness.h"
#include "src/base/errors.h"
#include "src/cli/runner.h"
#include "src/kernels/dwconv/qs8_dwconv.h"

namespace kernsmith::bench {
namespace {

constexpr size_t kMobileNetTaps = 9;

// The bytes of every operator's operands, weights included.
double OperandBytes(const Graph& graph) {
  double bytes = 0;
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) bytes += static_cast<double>(graph.tensors[id].bytes());
    for (const TensorId id : node.outputs) bytes += static_cast<double>(graph.tensors[id].bytes());
  }
  return bytes;
}

Status TimeNetwork(benchmark::State& state, const char* name, const KernelInfo& kernel) {
  KERNSMITH_ASSIGN_OR_RETURN(const LoadedNetwork loaded, LoadNetwork(name));
  const CompileOptions options = {.choice = {HostCpu(), kernel.requantization, &kernel}};
  KERNSMITH_ASSIGN_OR_RETURN(cli::Runner runner, cli::Runner::Create(loaded, options, nullptr));
  double operations = 0;
  for (const PlannedNode& layer : runner.PlannedNodes()) {
    if (layer.node->Is("DEPTHWISE_CONV_2D") && layer.kernel != &kernel) {
      return Unsupported(kernel.name, " did not run operator ", layer.node->index);
    }
    operations += layer.operations;
  }
  runner.RandomizeInputs();
  for (auto _ : state) KERNSMITH_RETURN_IF_ERROR(runner.Run());
  ReportWork(state, operations, OperandBytes(*loaded.network.main));
  return {};
}

void RegisterNetwork(const KernelInfo& kernel, const char* name) {
  Register(kernel, name, [&kernel, name](benchmark::State& state) {
    const Status status = TimeNetwork(state, name, kernel);
    if (!status.ok()) Fail(state, status.message());
  });
}

}  // namespace

void RegisterBenchmarks(const Qs8DwconvKernel& kernel) {
  if (!kernel.tile().Holds(kMobileNetTaps)) {
    std::fprintf(stderr, "%s SKIPPED: MobileNet needs %zu taps\n", kernel.info.name,
                 kMobileNetTaps);
    return;
  }
  RegisterNetwork(kernel.info, "mobilenet_v1");
  RegisterNetwork(kernel.info, "mobilenet_v2");
}

}  // namespace kernsmith::bench
