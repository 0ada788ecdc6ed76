// MobileNet 1.0/224 in int8 with seeded weights, for benchmarks and tests that need no download.
// The layers are the real networks'; the answers mean nothing.
#pragma once

#include "src/runtime/graph.h"

namespace kernsmith {

Graph BuildMobileNetV1();
Graph BuildMobileNetV2();

}  // namespace kernsmith
