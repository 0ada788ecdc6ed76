#include "src/cli/labels.h"

#include <algorithm>
#include <string_view>

#include "src/base/errors.h"
#include "src/base/file.h"

namespace kernsmith::cli {
namespace {

constexpr size_t kMaxLabelBytes = size_t{64} << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// A label must not be able to steer the terminal.
std::string Printable(std::string_view line) {
  std::string label(line.substr(0, line.find_last_not_of(" \t") + 1));
  std::ranges::replace_if(label, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return label;
}

}  // namespace

Result<std::vector<std::string>> ReadLabels(const std::string& path) {
  KERNSMITH_ASSIGN_OR_RETURN(const Buffer file, ReadFile(path, kMaxLabelBytes));
  std::string_view text(file.data<char>(), file.size());
  if (text.find('\0') != std::string_view::npos) {
    return InvalidArgument(Quote(path), " is UTF-16 or not text; save the labels as UTF-8");
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> labels;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    labels.push_back(Printable(text.substr(0, end)));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  return labels;
}

bool FitLabels(std::vector<std::string>& labels, size_t classes) {
  if (labels.size() + 1 == classes) labels.insert(labels.begin(), "background");
  if (labels.size() == classes + 1) labels.erase(labels.begin());
  return labels.size() == classes;
}

}  // namespace kernsmith::cli
