#include "src/runtime/step.h"

#include <algorithm>
#include <cstring>

#include "src/base/buffer.h"
#include "src/base/parallel.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// Less than this takes about as long as handing it to another thread.
constexpr size_t kMinBytesPerWorker = size_t{32} << 10;

class CopyStep final : public Step {
 public:
  explicit CopyStep(size_t bytes) : bytes_(bytes) {}
  void Run(const StepArgs& args) const override {
    std::memcpy(args.outputs[0], args.inputs[0], bytes_);
  }
  bool is_copy() const override { return true; }

 private:
  size_t bytes_;
};

}  // namespace

void ElementwiseStep::Run(const StepArgs& args) const {
  const auto* a = static_cast<const std::byte*>(args.inputs[0]);
  const auto* b = input_count_ == 2 ? static_cast<const std::byte*>(args.inputs[1]) : nullptr;
  auto* output = static_cast<std::byte*>(args.outputs[0]);
  const size_t workers =
      std::min(elements_ * element_size_ / kMinBytesPerWorker, WorkerCount(args.executor));
  if (workers <= 1) return RunElements(elements_, a, b, output);

  const size_t share = RoundUp(DivideRoundUp(elements_, workers), kCacheLineBytes);
  ParallelFor(args.executor, DivideRoundUp(elements_, share), [&](size_t item, size_t) {
    const size_t offset = item * share * element_size_;
    RunElements(std::min(share, elements_ - item * share), a + offset,
                b == nullptr ? nullptr : b + offset, output + offset);
  });
}

StepResult MakeCopyStep(size_t bytes) { return MakeStep<CopyStep>(bytes); }

}  // namespace kernsmith
