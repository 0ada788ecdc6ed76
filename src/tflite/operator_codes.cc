#include "src/tflite/operator_codes.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "src/base/text.h"
#include "src/runtime/graph.h"
#include "src/tflite/custom_operators.h"
#include "src/tflite/versions.h"

namespace kernsmith::tflite {
namespace {

// Operators that have another name here. The reader itself deals with those that have none.
constexpr std::pair<std::string_view, std::string_view> kBuiltinNames[] = {
    {"CALL", "?"},      {"CALL_ONCE", ""}, {"DENSIFY", "IDENTITY"}, {"STABLEHLO_COMPOSITE", "CALL"},
    {"VAR_HANDLE", ""},
};

std::string_view BuiltinName(std::string_view name_in_file) {
  for (const auto& [theirs, ours] : kBuiltinNames) {
    if (theirs == name_in_file) return ours;
  }
  return name_in_file.empty() ? "?" : name_in_file;
}

}  // namespace

KnownOperator Identify(const OperatorCode& source) {
  // A converter may have filled in the old field, the new one or both.
  KnownOperator known = {std::max(static_cast<BuiltinOperator>(source.deprecated_builtin_code()),
                                  source.builtin_code())};
  const std::string_view builtin = EnumNameBuiltinOperator(known.code);
  if (known.code == BuiltinOperator_CUSTOM) {
    const std::string_view name = TextOf(source.custom_code());
    known.file_name = (name.starts_with("Flex") ? "TensorFlow's " : "custom ") + Quote(name);
    known.name = CustomOperatorName(name);
    if (known.name.empty()) known.name = "?";
  } else {
    known.file_name = builtin.empty() ? Concat("builtin ", static_cast<int>(known.code)) : builtin;
    known.name = BuiltinName(builtin);
  }
  known.is_supported = known.name.empty() || FindOperator(known.name) != nullptr;
  if (known.is_supported && source.version() > NewestVersion(builtin)) {
    known.file_name += Concat(" of version ", source.version());
    known.is_supported = false;
  }
  return known;
}

}  // namespace kernsmith::tflite
