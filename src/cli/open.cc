#include "src/cli/open.h"

#include <algorithm>

#include "src/base/errors.h"
#include "src/cli/print.h"

namespace kernsmith::cli {

Result<std::vector<std::optional<Shape>>> ShapesFromFlags(const Flags& flags,
                                                          const SignatureInfo& signature) {
  const std::vector<TensorInfo>& inputs = signature.inputs;
  std::vector<std::optional<Shape>> shapes(inputs.size());
  for (const auto& [name, shape] : flags.shapes) {
    size_t i = std::ranges::find(inputs, name, &TensorInfo::name) - inputs.begin();
    if (name.empty()) i = inputs.size() == 1 ? 0 : inputs.size();
    for (size_t number = 0; i == inputs.size() && number < inputs.size(); ++number) {
      if (name == Concat(number)) i = number;
    }
    if (i == inputs.size()) {
      std::string names;
      for (const TensorInfo& input : inputs) names += Concat(" ", Quote(input.name));
      return InvalidArgument("--shape must start with INPUT=, the name or number of one of:",
                             names);
    }
    shapes[i] = shape;
  }
  return shapes;
}

Result<Runner> OpenRunner(const Invocation& call, const LoadedNetwork& loaded) {
  Warn(loaded.warnings);
  Result<Runner> runner = Runner::Create(loaded, call.options, call.executor, call.flags.signature);
  if (runner.ok()) Warn(runner->instance().program()->warnings);
  return runner;
}

Status PrepareForTiming(const Flags& flags, Runner& runner) {
  KERNSMITH_ASSIGN_OR_RETURN(const auto given, ShapesFromFlags(flags, runner.info()));
  std::vector<Shape> shapes;
  for (const TensorInfo& input : runner.info().inputs) {
    const std::optional<Shape>& shape = given[shapes.size()];
    for (size_t axis = 1; !shape && axis < input.shape.size(); ++axis) {
      if ((input.open_axes >> axis & 1) == 0 || input.shape[axis] != 1) continue;
      return InvalidArgument("input ", Quote(input.name), " ", input.shape, " leaves axis ", axis,
                             " open; give its sizes with --shape");
    }
    shapes.push_back(shape.value_or(input.shape));
  }
  if (!flags.shapes.empty()) KERNSMITH_RETURN_IF_ERROR(runner.Resize(shapes));
  runner.RandomizeInputs();
  runner.UpdateInPlace();
  return {};
}

}  // namespace kernsmith::cli
