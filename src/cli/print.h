// What several commands print.
#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "kernsmith/status.h"
#include "src/base/text.h"

namespace kernsmith::cli {

using Json = nlohmann::json;

// In ASCII, so that no text from a file can steer the terminal.
inline void PrintJson(const Json& json) {
  std::puts(json.dump(1, ' ', true, Json::error_handler_t::replace).c_str());
}

template <class... Pieces>
void PrintLine(const Pieces&... pieces) {
  std::puts(Concat(pieces...).c_str());
}

inline void Warn(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) {
    std::fprintf(stderr, "kernsmith: warning: %s\n", warning.c_str());
  }
}

inline void PrintFailure(const Status& failure) {
  std::fprintf(stderr, "kernsmith: %s\n", failure.message().c_str());
}

}  // namespace kernsmith::cli
