#include "src/cli/labels.h"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "src/base/errors.h"
#include "src/base/file.h"
#include "src/cli/embedded.h"

namespace kernsmith::cli {
namespace {

constexpr size_t kMaxLabelBytes = size_t{64} << 20, kMaxLabels = 1'000'000;
constexpr size_t kImageNetClasses = 1000;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Result<Labels> ParseLabels(std::string_view text, const std::string& name) {
  if (text.find('\0') != std::string_view::npos) {
    return InvalidArgument(Quote(name), " is UTF-16 or not text; save the labels as UTF-8");
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  Labels labels;
  while (!text.empty()) {
    if (labels.size() == kMaxLabels) {
      return Unsupported(Quote(name), " is past the limit of ", kMaxLabels, " lines");
    }
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end);
    std::string& label = labels.emplace_back(line.substr(0, line.find_last_not_of(" \t") + 1));
    std::ranges::replace(label, '\t', ' ');
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return labels;
}

// Without the number and the marks that files put around a name: "0: __Background__".
std::string BareName(std::string_view label) {
  std::string name;
  for (const unsigned char c : label) {
    if (std::isalpha(c) != 0 || c == '?') name += static_cast<char>(std::tolower(c));
  }
  return name;
}

bool IsBackground(std::string_view label) {
  const std::string name = BareName(label);
  return name == "background" || name == "dummy" || name == "???";
}

bool IsFirstOfImageNet(std::string_view label) {
  return label.starts_with("n01440764") || BareName(label).find("tench") <= 1;
}

}  // namespace

Result<Labels> ReadLabels(const std::string& path) {
  KERNSMITH_ASSIGN_OR_RETURN(const Buffer file, ReadFile(path, kMaxLabelBytes));
  return ParseLabels({file.data<char>(), file.size()}, path);
}

Result<Labels> ReadPackedLabels(const std::string& model_path, const std::string& name) {
  KERNSMITH_ASSIGN_OR_RETURN(const std::string text,
                             ReadPackedFile(model_path, name, kMaxLabelBytes));
  return ParseLabels(text, name);
}

bool FitLabels(Labels& labels, size_t classes, const Labels& packed) {
  if (labels.empty()) return false;
  const bool model_has_background = packed.size() == classes && IsBackground(packed[0]);
  if (labels.size() == classes + 1 && IsBackground(labels[0]) && !model_has_background &&
      (!IsFirstOfImageNet(labels[1]) || classes == kImageNetClasses)) {
    labels.erase(labels.begin());
  } else if (labels.size() + 1 == classes && !IsBackground(labels[0]) &&
             (model_has_background ||
              (IsFirstOfImageNet(labels[0]) && labels.size() == kImageNetClasses))) {
    labels.insert(labels.begin(), "background");
  }
  return labels.size() == classes;
}

}  // namespace kernsmith::cli
