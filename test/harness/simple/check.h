// The test of every simple family.
#pragma once

#include <functional>
#include <tuple>

#include "test/reference/simple/case.h"

namespace kernsmith::testing {

// Each of the two draws its arguments from the case, and runs.
using RunCase = std::function<void(reference::Case&)>;
void CheckCases(const RunCase& kernel, const RunCase& reference, double tolerance);

template <class Reference, class Kernel>
void CheckSimpleKernel(const Kernel& kernel) {
  CheckCases([&](reference::Case& test) { std::apply(kernel.run, Reference::Arguments(test)); },
             [](reference::Case& test) { std::apply(Reference::Run, Reference::Arguments(test)); },
             Reference::kTolerance);
}

}  // namespace kernsmith::testing
