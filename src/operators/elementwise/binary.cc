#include "kernsmith/binary.h"

#include <utility>

#include "src/base/errors.h"
#include "src/base/text.h"
#include "src/generated/binary.h"
#include "src/operators/elementwise/broadcast_binary.h"

namespace kernsmith {

struct Binary::State {
  BroadcastBinary operation;
  Executor* executor;
};

Result<Binary> Binary::Create(BinaryOp op, const BinaryParams& params, const Shape& a,
                              const Shape& b, const KernelOptions& options, Executor* executor) {
  return CatchOutOfMemory([&]() -> Result<Binary> {
    const KernelList families[] = {ShippedBinaryKernels()};
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveChoice(options, families));
    KERNSMITH_ASSIGN_OR_RETURN(BroadcastBinary operation,
                               BroadcastBinary::Create(op, params, a, b, choice));
    if (choice.forced != nullptr && choice.forced != &operation.kernel()) {
      return InvalidArgument("kernel ", Quote(options.kernel),
                             " is for another operation, type or requantization");
    }
    return Binary(std::make_unique<State>(State{std::move(operation), executor}));
  });
}

Binary::Binary(std::unique_ptr<State> state) : state_(std::move(state)) {}
Binary::Binary(Binary&&) noexcept = default;
Binary& Binary::operator=(Binary&&) noexcept = default;
Binary::~Binary() = default;

const Shape& Binary::output_shape() const { return state_->operation.output_shape(); }
const char* Binary::kernel_name() const { return state_->operation.kernel().name; }

void Binary::Run(const void* a, const void* b, void* output) const {
  state_->operation.Run(a, b, output, state_->executor);
}

}  // namespace kernsmith
