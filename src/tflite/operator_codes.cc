#include "src/tflite/operator_codes.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "src/base/text.h"
#include "src/runtime/graph.h"
#include "src/tflite/versions.h"

namespace kernsmith::tflite {
namespace {

// Operators that have another name here. The reader itself deals with those that have none.
constexpr std::pair<std::string_view, std::string_view> kBuiltinNames[] = {
    {"CALL", "?"},      {"CALL_ONCE", ""}, {"DENSIFY", "IDENTITY"}, {"STABLEHLO_COMPOSITE", "CALL"},
    {"VAR_HANDLE", ""},
};
constexpr std::pair<std::string_view, std::string_view> kCustomNames[] = {
    {"Convolution2DTransposeBias", "CONVOLUTION_2D_TRANSPOSE_BIAS"},
    {"MaxPoolingWithArgmax2D", "MAX_POOLING_WITH_ARGMAX_2D"},
    {"MaxUnpooling2D", "MAX_UNPOOLING_2D"},
    {"TFLite_Detection_PostProcess", "DETECTION_POST_PROCESS"},
};

template <class Value, size_t kRows>
Value Lookup(const std::pair<std::string_view, Value> (&rows)[kRows], std::string_view key,
             Value absent) {
  const auto* row = std::ranges::find(rows, key, &std::pair<std::string_view, Value>::first);
  return row == std::end(rows) ? absent : row->second;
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
    known.name = Lookup(kCustomNames, name, std::string_view("?"));
  } else {
    known.file_name = builtin.empty() ? Concat("builtin ", static_cast<int>(known.code)) : builtin;
    known.name = Lookup(kBuiltinNames, builtin, builtin.empty() ? "?" : builtin);
  }
  known.is_supported = known.name.empty() || FindOperator(known.name) != nullptr;
  if (known.is_supported && source.version() > NewestVersion(builtin)) {
    known.file_name += Concat(" of version ", source.version());
    known.is_supported = false;
  }
  return known;
}

}  // namespace kernsmith::tflite
