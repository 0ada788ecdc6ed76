#include "src/tflite/custom_operators.h"

#include <flatbuffers/flexbuffers.h>

#include <array>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "src/base/errors.h"

namespace kernsmith::tflite {
namespace {

constexpr size_t kMaxCustomOptionBytes = 4096;

constexpr std::pair<std::string_view, std::string_view> kCustomNames[] = {
    {"Convolution2DTransposeBias", "CONVOLUTION_2D_TRANSPOSE_BIAS"},
    {"MaxPoolingWithArgmax2D", "MAX_POOLING_WITH_ARGMAX_2D"},
    {"MaxUnpooling2D", "MAX_UNPOOLING_2D"},
    {"TFLite_Detection_PostProcess", "DETECTION_POST_PROCESS"},
};

// Keys that start with an underscore are the converter's notes to itself.
Result<Attributes> ReadFlexbuffer(std::span<const uint8_t> bytes) {
  const std::vector<uint8_t> aligned(bytes.begin(), bytes.end());
  std::vector<uint8_t> visited;
  if (!flexbuffers::VerifyBuffer(aligned.data(), aligned.size(), &visited) ||
      !flexbuffers::GetRoot(aligned).IsMap()) {
    return InvalidArgument("its options are corrupt");
  }
  const flexbuffers::Map map = flexbuffers::GetRoot(aligned).AsMap();
  Attributes attributes;
  for (size_t i = 0; i < map.size() && i < map.Keys().size(); ++i) {
    const std::string name = map.Keys()[i].AsKey();
    const flexbuffers::Reference value = map.Values()[i];
    if (name.starts_with('_')) continue;
    if (!value.IsBool() && !value.IsNumeric())
      return Unsupported("its option ", Quote(name), " is no number");
    if (value.IsFloat()) {
      attributes.push_back({name, value.AsDouble()});
    } else if (value.IsBool() || name.starts_with("use_")) {
      attributes.push_back({name, value.AsBool()});
    } else {
      attributes.push_back({name, value.AsInt64()});
    }
  }
  return attributes;
}

// MediaPipe stores a C struct of ints. What follows the first few is filled in at run time.
Result<Attributes> ReadMediaPipeStruct(std::span<const uint8_t> bytes, bool has_window) {
  constexpr const char* kSizes[] = {"stride_width", "stride_height", "window_width",
                                    "window_height"};
  constexpr size_t kPadding = 0, kActivation = 5;
  std::array<int32_t, 6> words = {};
  const size_t sizes = has_window ? 4 : 2,
               length = (has_window ? words.size() : 3) * sizeof(int32_t);
  if (bytes.size() < length) return InvalidArgument("its options are too short");
  std::memcpy(words.data(), bytes.data(), length);
  if (words[kPadding] != 1 && words[kPadding] != 2)
    return Unsupported("its padding is of unknown kind ", words[kPadding]);
  if (words[kActivation] != 0) return Unsupported("it has a fused activation");
  Attributes attributes = {{"padding", words[kPadding] == 1 ? Padding::kSame : Padding::kValid}};
  for (size_t i = 0; i < sizes; ++i) attributes.push_back({kSizes[i], words[1 + i]});
  return attributes;
}

}  // namespace

std::string_view CustomOperatorName(std::string_view name_in_file) {
  for (const auto& [theirs, ours] : kCustomNames) {
    if (theirs == name_in_file) return ours;
  }
  return {};
}

Result<Attributes> ReadCustomOptions(std::string_view name, std::span<const uint8_t> bytes) {
  if (bytes.size() > kMaxCustomOptionBytes)
    return InvalidArgument("its options have ", bytes.size(), " bytes");
  if (name == "DETECTION_POST_PROCESS") return ReadFlexbuffer(bytes);
  return ReadMediaPipeStruct(bytes, /*has_window=*/name.starts_with("MAX_"));
}

}  // namespace kernsmith::tflite
