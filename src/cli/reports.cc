// kernsmith kernels and kernsmith bench: the commands that print a table or JSON.

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/base/stopwatch.h"
#include "src/cli/commands.h"
#include "src/cli/runner.h"

namespace kernsmith::cli {
namespace {

using Json = nlohmann::json;

void PrintJson(const Json& json) {
  std::puts(json.dump(1, ' ', false, Json::error_handler_t::replace).c_str());
}

struct BenchResult {
  const Runner& runner;
  double load_seconds;
  std::vector<double> run_seconds;    // Sorted.
  std::vector<double> layer_seconds;  // Medians, if asked for.

  double Quantile(size_t quarters) const {
    return run_seconds[(run_seconds.size() - 1) * quarters / 4];
  }
  double Spread() const { return (Quantile(3) - Quantile(1)) / Quantile(2); }
  const std::vector<LayerInfo>& layers() const { return runner.program().schedule.layers; }
  double Operations() const {
    double total = 0;
    for (const LayerInfo& layer : layers()) total += layer.operations;
    return total;
  }
};

double Gops(double operations, double seconds) {
  return seconds > 0 ? operations / seconds * 1e-9 : 0;
}

void PrintBenchJson(const Invocation& call, const BenchResult& result) {
  Json json = {
      {"model", call.flags.model},
      {"cpu", DetectedCpuName()},
      {"requant", RequantizationName(call.options.choice.requantization)},
      {"threads", call.options.workers},
      {"runs", result.run_seconds.size()},
      {"median_ms", result.Quantile(2) * 1e3},
      {"min_ms", result.Quantile(0) * 1e3},
      {"spread", result.Spread()},
      {"gops", Gops(result.Operations(), result.Quantile(2))},
      {"load_ms", result.load_seconds * 1e3},
      {"arena_bytes", result.runner.arena_bytes()},
  };
  for (size_t i = 0; i < result.layer_seconds.size(); ++i) {
    const LayerInfo& layer = result.layers()[i];
    json["layers"].push_back({
        {"index", layer.index},
        {"op", OpName(layer.op)},
        {"shape", layer.shape},
        {"kernel", layer.kernel == nullptr ? Json() : Json(layer.kernel->name)},
        {"median_ms", result.layer_seconds[i] * 1e3},
        {"gops", Gops(layer.operations, result.layer_seconds[i])},
    });
  }
  PrintJson(json);
}

void PrintLayerTable(const BenchResult& result) {
  std::printf("%5s  %-18s %-20s %-48s %9s %7s\n", "index", "operator", "output", "kernel", "us",
              "GOPS");
  for (const ScheduledStep& step : result.runner.program().schedule.steps) {
    for (size_t i = step.first_layer; i < step.first_layer + step.layer_count; ++i) {
      const LayerInfo& layer = result.layers()[i];
      std::printf("%5zu %c%-18s %-20s %-48s %9.2f %7.1f\n", layer.index,
                  i > step.first_layer ? '+' : ' ', OpName(layer.op), Concat(layer.shape).c_str(),
                  layer.kernel == nullptr ? "-" : layer.kernel->name, result.layer_seconds[i] * 1e6,
                  Gops(layer.operations, result.layer_seconds[i]));
    }
  }
  std::printf("A layer marked + runs together with the one above, a band of rows at a time.\n\n");
}

}  // namespace

Status KernelsCommand(const Invocation& call) {
  Json list = Json::array();
  for (const KernelList family : AllKernels()) {
    for (const KernelInfo* kernel : family) {
      const bool runs = call.options.choice.cpu.Has(kernel->isa);
      const char* isa = Describe(kernel->isa).name;
      if (call.flags.json) {
        list.push_back({{"name", kernel->name},
                        {"family", kernel->family},
                        {"isa", isa},
                        {"method", kernel->method},
                        {"shipped", kernel->shipped},
                        {"runs", runs}});
      } else {
        std::printf("%-56s %-13s %s\n", kernel->name, kernel->shipped ? "shipped" : "experimental",
                    runs ? "runs" : Concat("needs ", isa).c_str());
      }
    }
  }
  if (call.flags.json) PrintJson(list);
  return {};
}

Status BenchCommand(const Invocation& call) {
  const Stopwatch loading;
  KERNSMITH_ASSIGN_OR_RETURN(Graph graph, LoadGraph(call.flags.model));
  KERNSMITH_ASSIGN_OR_RETURN(Runner runner,
                             Runner::Create(std::move(graph), call.options, call.executor));
  BenchResult result = {runner, loading.Seconds()};
  runner.RandomizeInputs();
  result.run_seconds = runner.TimeRuns(call.flags.seconds);
  if (call.flags.per_layer) result.layer_seconds = runner.TimeLayers(call.flags.seconds / 2);

  if (call.flags.json) {
    PrintBenchJson(call, result);
    return {};
  }
  if (call.flags.per_layer) PrintLayerTable(result);
  std::printf("median %.4g ms (min %.4g, spread %.1f%%, %zu runs), %.1f GOPS on %zu thread%s\n",
              result.Quantile(2) * 1e3, result.Quantile(0) * 1e3, result.Spread() * 100,
              result.run_seconds.size(), Gops(result.Operations(), result.Quantile(2)),
              call.options.workers, call.options.workers == 1 ? "" : "s");
  std::printf("loaded in %.3g ms; arena %zu KiB\n", result.load_seconds * 1e3,
              runner.arena_bytes() >> 10);
  return {};
}

}  // namespace kernsmith::cli
