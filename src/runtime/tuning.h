// Tuning files: the kernel that `kernsmith tune` found best for each kind of layer.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/runtime/program.h"

namespace kernsmith {

inline constexpr size_t kMaxTuningBytes = size_t{4} << 20;

std::string FormatTuning(const TunedKernels& kernels);

// Whether it is JSON with the keys of a tuning file, of any version.
bool LooksLikeTuning(std::string_view text);

// A malformed file is an error. One from another CPU gives no kernels and a warning; so does each
// kernel that is not in `families`, or that `choice` does not allow, for its own layer.
Result<TunedKernels> ParseTuning(std::string_view text, const KernelChoice& choice,
                                 std::span<const KernelList> families,
                                 std::vector<std::string>& warnings);

}  // namespace kernsmith
