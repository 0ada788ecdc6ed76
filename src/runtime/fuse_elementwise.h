// Joining neighbouring elementwise steps into one formula.
#pragma once

#include "src/configs/kernel_choice.h"
#include "src/runtime/schedule.h"

namespace kernsmith {

// Joins consecutive elementwise steps of one shape wherever only the last one's result is read
// elsewhere. The tensors between them then never exist, and no byte of the result changes. Nor
// does the result of a TILE or a BROADCAST_TO that such a step can broadcast for itself.
Status FuseElementwise(const KernelChoice& choice, Schedule& schedule);

}  // namespace kernsmith
