// A layer in a runtime of your own: it packs int4 weights into its own memory, saves them, maps
// them again, and shares the tiles among its own threads.  own_runtime FILE

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>
#include <thread>
#include <vector>

#include "kernsmith/bare_kernel.h"

using kernsmith::BareKernel;

namespace {

void Check(const kernsmith::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  std::exit(1);
}

struct alignas(BareKernel::kAlignment) Line {
  std::byte bytes[BareKernel::kAlignment];
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  constexpr size_t kRows = 40, kThreads = 2;
  const kernsmith::LowbitFormat format = {kernsmith::DataType::kInt4, /*n=*/96, /*k=*/64,
                                          /*block=*/32};
  const kernsmith::Result<BareKernel> kernel = BareKernel::Select(format, kRows);
  Check(kernel.status());

  const std::vector<uint8_t> codes(format.n * format.k / 2, 0x33);  // Every weight is 3 * 0.5.
  const std::vector<float> scales(format.n * format.k / format.block, 0.5f);
  const size_t bytes = kernel->packed_bytes();
  std::vector<Line> packed(bytes / sizeof(Line));
  Check(kernel->Pack({.weights = codes.data(), .scales = scales.data()},
                     std::as_writable_bytes(std::span(packed))));
  if (!std::ofstream(argv[1]).write(reinterpret_cast<char*>(packed.data()), bytes).flush())
    return 1;

  // A later run can start here. If Check fails, as it may on another CPU, it packs again.
  const void* start = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, open(argv[1], O_RDONLY), 0);
  if (start == MAP_FAILED) return 1;
  const std::span mapped(static_cast<const std::byte*>(start), bytes);
  Check(kernel->Check(mapped));

  const std::vector<float> input(kRows * format.k, 2);
  std::vector<float> output(kRows * format.n);
  std::vector<std::thread> threads;
  for (size_t t = 0; t < kThreads; ++t) {
    threads.emplace_back([&, t] {
      std::vector<Line> scratch(kernel->scratch_bytes() / sizeof(Line));
      Check(kernel->Run(mapped, input.data(), output.data(), kernel->tiles() * t / kThreads,
                        kernel->tiles() * (t + 1) / kThreads,
                        std::as_writable_bytes(std::span(scratch))));
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::printf("%.0f ... %.0f by %s\n", output.front(), output.back(), kernel->name());
}
