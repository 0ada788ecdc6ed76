// Which of kernsmith's operators an entry in a file's table of operator codes is.
#pragma once

#include <string>
#include <string_view>

#include "src/tflite/model_file.h"

namespace kernsmith::tflite {

struct KnownOperator {
  BuiltinOperator code;
  std::string file_name;  // For messages.
  std::string_view name;  // In specs/operators.yaml, or empty if it makes no node.
  bool is_supported = false;
};

KnownOperator Identify(const OperatorCode& source);

}  // namespace kernsmith::tflite
