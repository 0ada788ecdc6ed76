// Asking the processor and the operating system directly. Needs neither /proc nor /sys.
#pragma once

#include <cstdint>
#include <string>

#include "src/generated/isa_probes.h"

namespace kernsmith {

FeatureWords ReadFeatureWords();

// The model name that the processor itself reports, or "".
std::string ReadBrandName();

bool IsIntel();

// The ISAs that the words show, or `also` holds, that are not `vetoed`, and whose implied ISAs are
// all there too.
uint64_t IsasFrom(const FeatureWords& words, uint64_t also = 0, uint64_t vetoed = 0);

}  // namespace kernsmith
