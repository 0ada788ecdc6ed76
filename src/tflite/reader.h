// Reading .tflite and .litertlm files, which are not trusted.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernsmith/graph.h"

namespace kernsmith {

inline constexpr size_t kTfliteAlignment = 8;

struct TfliteNetwork {
  // All that keeps the main graph from running, the unsupported operators first. If there is
  // nothing, `network` is whole.
  std::vector<Status> blockers;
  Network network;
  std::vector<std::string> warnings;  // Signatures that are left out.
};

// `file` starts at a multiple of kTfliteAlignment. The graphs point into it, and hold on to
// `owner`. It fails only if the file cannot be read at all.
Result<TfliteNetwork> ReadTflite(std::span<const std::byte> file,
                                 const std::shared_ptr<const void>& owner);

}  // namespace kernsmith
