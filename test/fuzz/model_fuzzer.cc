// Loads any bytes as a model, and runs those that load.

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "src/cli/runner.h"
#include "src/tflite/reader.h"

namespace kernsmith {
namespace {

// A valid model may be large. Those would take the fuzzer's time and find nothing new.
constexpr size_t kMaxBytes = size_t{1} << 20;
constexpr double kMaxOperations = 2e7;

void LoadAndRun(std::span<const std::byte> file) {
  Result<Graph> graph = ReadTflite(file);
  if (!graph.ok()) return;
  for (const Tensor& tensor : graph->tensors) {
    if (tensor.bytes() > kMaxBytes && tensor.bytes() < 2048 * kMaxBytes) return;
  }
  // The size picks the options, so that mutation reaches them all.
  const size_t pick = file.size() / 4;
  const CompileOptions options = {
      .choice = {.cpu = DetectedCpu().CappedAt(kIsas[pick % std::size(kIsas)].isa),
                 .requantization = static_cast<Requantization>(pick / 32 % 3)},
      .batch = pick % 11 == 0 ? size_t{2} : size_t{0},
      .workers = 1 + pick % 2,
  };
  Result<cli::Runner> runner = cli::Runner::Create(*std::move(graph), options, nullptr);
  if (!runner.ok()) {
    if (runner.status().message().find('\n') != std::string::npos) std::abort();
    return;
  }
  double operations = static_cast<double>(runner->arena_bytes());
  for (const LayerInfo& layer : runner->program().schedule.layers) operations += layer.operations;
  if (operations > kMaxOperations) return;
  runner->RandomizeInputs();
  runner->Run();
}

}  // namespace
}  // namespace kernsmith

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // A copy is aligned, and ends where the sanitizer says.
  const std::vector<uint8_t> file(data, data + size);
  kernsmith::LoadAndRun(std::as_bytes(std::span(file)));
  return 0;
}
