// Times unipass depthwise kernels on the layers of real networks.
#pragma once

#include "kernsmith/types.h"
#include "src/kernels/dwconv/unipass.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith::bench {

// Registers the kernel on each layer whose window it fills. The time includes that of writing the
// pointers, as it does in a network.
void RegisterDepthwiseLayers(const KernelInfo& kernel, UnipassTile tile, DataType input_type);

}  // namespace kernsmith::bench
