// Replacing arithmetic on narrow values by tables.
#pragma once

#include <cstddef>

#include "src/configs/kernel_choice.h"
#include "src/operators/elementwise/formula.h"

namespace kernsmith {

// Where a value of 8 or 16 bits depends on one other such value and on nothing else that varies,
// looks it up instead, if that pays over `elements`. The formula fills each table, so no byte of
// its results changes.
void Tabulate(Formula& formula, size_t elements, const KernelChoice& choice);

}  // namespace kernsmith
