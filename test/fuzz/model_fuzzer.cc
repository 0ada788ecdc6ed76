// Loads any bytes as a model, and runs those that load.

#include <cstdint>
#include <cstdlib>
#include <tuple>
#include <vector>

#include "src/cli/runner.h"

namespace kernsmith {
namespace {

// A valid model may be large. Those would take the fuzzer's time and find nothing new.
constexpr size_t kMaxBytes = size_t{1} << 20;
constexpr double kMaxOperations = 2e7;

void LoadAndRun(std::span<const std::byte> file) {
  const Result<LoadedNetwork> loaded = ReadNetwork(file);
  if (!loaded.ok()) return;
  // The size picks the options, so that mutation reaches them all.
  const size_t pick = file.size() / 4;
  const CompileOptions options = {
      .choice = {.cpu = DetectedCpu().CappedAt(kIsas[pick % std::size(kIsas)].isa),
                 .requantization = static_cast<Requantization>(pick / 32 % 3)},
      .batch = pick % 11 == 0 ? size_t{2} : size_t{0},
      .workers = 1 + pick % 2,
      .limits = {.weight_bytes = 8 * kMaxBytes, .run_bytes = kMaxBytes},
  };
  Result<cli::Runner> runner = cli::Runner::Create(*loaded, options, nullptr);
  if (!runner.ok()) {
    if (runner.status().message().find('\n') != std::string::npos) std::abort();
    return;
  }
  double operations = 0;
  for (const PlannedNode& node : runner->PlannedNodes()) operations += node.operations;
  if (operations > kMaxOperations) return;
  runner->RandomizeInputs();
  // A loop may never end.
  runner->instance().machine().scheduler().set_interrupt([] { return true; });
  for (int run = 0; run < 2; ++run) std::ignore = runner->Run();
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
