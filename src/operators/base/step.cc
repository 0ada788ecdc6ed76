#include "src/operators/base/step.h"

#include <cstring>

namespace kernsmith {
namespace {

class Copy final : public Step {
 public:
  explicit Copy(size_t bytes) : bytes_(bytes) {}

  Status Run(const StepArgs& args) const override {
    if (bytes_ > 0 && args.output() != args.input())
      std::memcpy(args.output(), args.input(), bytes_);
    return {};
  }
  bool is_copy() const override { return true; }
  bool MayOverwrite(size_t input) const override { return input == 0; }

 private:
  size_t bytes_;
};

}  // namespace

StepResult PlanCopy(size_t bytes) { return MakeStep<Copy>(bytes); }

}  // namespace kernsmith
