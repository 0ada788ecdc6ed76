// Parses any bytes as a .npy file. What parses must survive being written and read again.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "src/cli/npy.h"
#include "src/runtime/graph.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kernsmith::cli;
  const auto array = ParseNpy({reinterpret_cast<const char*>(data), size});
  if (!array.ok() || array->shape.size() > kernsmith::kMaxRank) return 0;
  std::string elements(array->data.size() / (array->is_float64 ? 2 : 1), 0);
  CopyElements(*array, reinterpret_cast<std::byte*>(elements.data()));
  const std::string written = NpyHeader(array->type, array->shape) + elements;
  const auto again = ParseNpy(written);
  if (!again.ok() || again->type != array->type || again->shape != array->shape ||
      again->data != elements) {
    std::abort();
  }
  return 0;
}
