// MobileNet 1.0/224 in int8 with seeded weights, for benchmarks and tests that need no download.
// The layers are the real networks'; the answers mean nothing.
#pragma once

#include "kernsmith/graph.h"

namespace kernsmith {

Result<GraphHandle> BuildMobileNetV1();
Result<GraphHandle> BuildMobileNetV2();

}  // namespace kernsmith
