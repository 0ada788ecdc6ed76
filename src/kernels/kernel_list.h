// Lists of kernels. The generator defines them all.
#pragma once

#include <cstddef>
#include <span>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// Kernels of one family.
using KernelList = std::span<const KernelInfo* const>;

// A family's shipped kernels, in falling priority. Include src/generated/FAMILY.h.
template <class Kernel>
KernelList Shipped() = delete;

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
