// kernsmith kernels and kernsmith bench: the commands that print a table or JSON.

#include <algorithm>
#include <cstdio>

#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/base/stopwatch.h"
#include "src/cli/commands.h"
#include "src/cli/open.h"
#include "src/cli/print.h"

namespace kernsmith::cli {
namespace {

struct BenchResult {
  size_t arena_bytes;
  double load_seconds;
  std::vector<double> run_seconds;  // Sorted.
  std::vector<NodeProfile> nodes;

  double Quantile(size_t quarters) const {
    return run_seconds[(run_seconds.size() - 1) * quarters / 4];
  }
  double Spread() const { return (Quantile(3) - Quantile(1)) / Quantile(2); }
  double Operations() const {
    double total = 0;
    for (const NodeProfile& node : nodes) total += node.operations;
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
      {"arena_bytes", result.arena_bytes},
  };
  for (const NodeProfile& row :
       std::span(result.nodes).first(call.flags.per_layer ? result.nodes.size() : 0)) {
    json["layers"].push_back({
        {"index", row.node->index},
        {"op", row.node->op->name},
        {"shape", row.shape},
        {"kernel", row.kernel == nullptr ? Json() : Json(row.kernel->name)},
        {"median_ms", row.seconds * 1e3},
        {"gops", Gops(row.operations, row.seconds)},
    });
  }
  PrintJson(json);
}

void PrintLayerTable(const BenchResult& result) {
  std::printf("%5s  %-18s %-20s %-48s %9s %7s\n", "index", "operator", "output", "kernel", "us",
              "GOPS");
  for (const NodeProfile& row : result.nodes) {
    std::printf("%5zu %c%-18s %-20s %-48s %9.2f %7.1f\n", row.node->index,
                row.joins_previous ? '+' : ' ', row.node->op->name, Concat(row.shape).c_str(),
                row.kernel == nullptr ? "-" : row.kernel->name, row.seconds * 1e6,
                Gops(row.operations, row.seconds));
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
  KERNSMITH_ASSIGN_OR_RETURN(const LoadedNetwork loaded, LoadNetwork(call.flags.model));
  KERNSMITH_ASSIGN_OR_RETURN(Runner runner, OpenRunner(call, loaded));
  BenchResult result = {.load_seconds = loading.Seconds()};
  KERNSMITH_RETURN_IF_ERROR(PrepareForTiming(call.flags, runner));
  KERNSMITH_ASSIGN_OR_RETURN(result.run_seconds, runner.TimeRuns(call.flags.seconds));
  KERNSMITH_ASSIGN_OR_RETURN(result.nodes,
                             runner.TimeNodes(call.flags.per_layer ? call.flags.seconds / 2 : 0));
  result.arena_bytes = runner.instance().machine().arena_bytes();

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
              result.arena_bytes >> 10);
  return {};
}

}  // namespace kernsmith::cli
