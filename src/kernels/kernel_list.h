// Lists of kernels. The generator defines them all.
#pragma once

#include <cstddef>
#include <span>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// One family's kernels. src/generated/FAMILY.h gives the shipped ones, in falling priority.
using KernelList = std::span<const KernelInfo* const>;

// Every family's shipped kernels. Link //src/generated:shipped.
std::span<const KernelList> ShippedKernels();

// Every family's kernels, experimental ones too. Link //src/generated:catalog.
std::span<const KernelList> AllKernels();

// Generated arrays end in a null, since a build may leave out all of their kernels.
template <size_t kSize>
constexpr KernelList WithoutTerminator(const KernelInfo* const (&kernels)[kSize]) {
  return {kernels, kSize - 1};
}

}  // namespace kernsmith
