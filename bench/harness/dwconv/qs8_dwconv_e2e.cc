// Times whole networks with one variant in every depthwise layer.
#include <cstddef>
#include <cstdio>

#include "bench/harness/harness.h"
#include "src/base/errors.h"
#include "src/cli/runner.h"
#include "src/kernels/dwconv/qs8_dwconv.h"
#include "src/runtime/mobilenet.h"

namespace kernsmith::bench {
namespace {

constexpr size_t kMobileNetTaps = 9;

// Copies of a graph share its weights, which are slow to make.
template <Graph (*kBuild)()>
Graph SharedGraph() {
  static const Graph graph = kBuild();
  return graph;
}

// The bytes of every operator's operands, weights included.
double OperandBytes(const Graph& graph) {
  double bytes = 0;
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) bytes += static_cast<double>(graph.tensors[id].bytes());
    for (const TensorId id : node.outputs) bytes += static_cast<double>(graph.tensors[id].bytes());
  }
  return bytes;
}

Status TimeNetwork(benchmark::State& state, const Graph& graph, const KernelInfo& kernel) {
  const CompileOptions options = {.choice = {HostCpu(), kernel.requantization, &kernel}};
  KERNSMITH_ASSIGN_OR_RETURN(cli::Runner runner, cli::Runner::Create(graph, options, nullptr));
  double operations = 0;
  for (const LayerInfo& layer : runner.program().schedule.layers) {
    if (layer.op == Op::kDepthwiseConv2d && layer.kernel != &kernel) {
      return Unsupported(kernel.name, " did not run operator ", layer.index);
    }
    operations += layer.operations;
  }
  runner.RandomizeInputs();
  for (auto _ : state) runner.Run();
  ReportWork(state, operations, OperandBytes(graph));
  return {};
}

void RegisterNetwork(const KernelInfo& kernel, const char* name, Graph (*graph)()) {
  Register(kernel, name, [&kernel, graph](benchmark::State& state) {
    const Status status = TimeNetwork(state, graph(), kernel);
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
  RegisterNetwork(kernel.info, "mobilenet_v1", SharedGraph<BuildMobileNetV1>);
  RegisterNetwork(kernel.info, "mobilenet_v2", SharedGraph<BuildMobileNetV2>);
}

}  // namespace kernsmith::bench
