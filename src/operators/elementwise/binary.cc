#include "kernsmith/binary.h"

#include <tuple>
#include <utility>

#include "src/base/errors.h"
#include "src/base/text.h"
#include "src/generated/binary.h"
#include "src/operators/base/shapes.h"
#include "src/operators/elementwise/elementwise_step.h"
#include "src/operators/elementwise/kernel_functions.h"

namespace kernsmith {

struct Binary::State {
  std::unique_ptr<const Step> step;
  Shape output_shape;
  Executor* executor;
};

Result<Binary> Binary::Create(BinaryOp op, const BinaryParams& params, const Shape& a,
                              const Shape& b, const KernelOptions& options, Executor* executor) {
  return GuardCall([&]() -> Result<Binary> {
    const KernelList families[] = {Shipped<BinaryKernel>()};
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveChoice(options, families));
    if (a.size() > kMaxRank || b.size() > kMaxRank) {
      return Unsupported("shapes ", a, " and ", b, " have more than ", kMaxRank, " axes");
    }
    KERNSMITH_ASSIGN_OR_RETURN(Shape shape, BroadcastShapes(a, b));
    KERNSMITH_ASSIGN_OR_RETURN(ElementFunction function, BinaryFunctionOf(op, params, choice));
    FormulaBuilder builder(choice);
    const Term result =
        builder.Call(std::move(function), {builder.Input(0, params.a), builder.Input(1, params.b)},
                     params.output);
    KERNSMITH_ASSIGN_OR_RETURN(Formula formula, builder.Finish(result));
    KERNSMITH_ASSIGN_OR_RETURN(auto step,
                               PlanElementwise(std::move(formula), {a, b}, shape, choice));
    if (choice.forced != nullptr && choice.forced != step->kernel()) {
      return InvalidArgument("kernel ", Quote(options.kernel),
                             " is for another operation, type or requantization");
    }
    return Binary(std::make_unique<State>(State{std::move(step), std::move(shape), executor}));
  });
}

Binary::Binary(std::unique_ptr<State> state) : state_(std::move(state)) {}
Binary::Binary(Binary&&) noexcept = default;
Binary& Binary::operator=(Binary&&) noexcept = default;
Binary::~Binary() = default;

const Shape& Binary::output_shape() const { return state_->output_shape; }
const char* Binary::kernel_name() const { return state_->step->kernel()->name; }

void Binary::Run(const void* a, const void* b, void* output) const {
  const DefaultFloatEnvironment environment;
  const void* const inputs[] = {a, b};
  Scheduler scheduler(state_->executor);
  std::ignore = state_->step->Run({inputs, &output, scheduler});  // It takes every value.
}

}  // namespace kernsmith
