// Asking the processor and the operating system directly. Needs neither /proc nor /sys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "src/generated/isa_probes.h"

namespace kernsmith {

FeatureWords ReadFeatureWords();

// The model name that the processor itself reports, or "".
std::string ReadBrandName();

// The maker and the model, such as "intel-6-207" or "arm-41-d05". Where cores differ, it is the
// last, which is a big one.
std::string ReadCore();

// The size of the data cache of level 1, 2 or 3, or 0 if that is not known.
size_t ReadCacheBytes(int level);

// The ISAs that the words show, or `also` holds, that are not `vetoed`, and whose implied ISAs are
// all there too.
uint64_t IsasFrom(const FeatureWords& words, uint64_t also = 0, uint64_t vetoed = 0);

}  // namespace kernsmith
