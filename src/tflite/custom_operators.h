// The custom operators that kernsmith has. The reader and the delegate both meet them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernsmith/graph.h"

namespace kernsmith::tflite {

// Its name in specs/operators.yaml, or nothing.
std::string_view CustomOperatorName(std::string_view name_in_file);

Result<Attributes> ReadCustomOptions(std::string_view name, std::span<const uint8_t> bytes);

}  // namespace kernsmith::tflite
