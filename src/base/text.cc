#include "src/base/text.h"

#include <bit>
#include <cstdio>

namespace kernsmith {
namespace {

struct Character {
  uint32_t code;
  size_t length;
};

// A byte that does not start a well-formed UTF-8 sequence counts as one control character.
Character FirstCharacter(std::string_view text) {
  constexpr uint32_t kLeastCodes[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<uint8_t>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(first));
  if (length == 0) return {first, 1};
  if (length == 1 || length > 4 || length > text.size()) return {0, 1};
  uint32_t code = first & (0x7Fu >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return {0, 1};
    code = code << 6 | (next & 0x3F);
  }
  const bool is_valid =
      code >= kLeastCodes[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  return is_valid ? Character{code, length} : Character{0, 1};
}

// C0 and C1 controls, line separators, and the marks that change the direction of text.
bool SteersTerminal(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E ||
         code == 0x200F || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

void TextPiece::AppendTo(std::string& out) const {
  switch (kind_) {
    case Kind::kText:
      out += text_;
      break;
    case Kind::kSigned:
      out += std::to_string(signed_);
      break;
    case Kind::kUnsigned:
      out += std::to_string(unsigned_);
      break;
    case Kind::kReal: {
      char digits[32];
      std::snprintf(digits, sizeof digits, "%g", real_);
      out += digits;
      break;
    }
    case Kind::kShape:
      out += '[';
      for (size_t axis = 0; axis < shape_->size(); ++axis) {
        if (axis > 0) out += ", ";
        out += std::to_string((*shape_)[axis]);
      }
      out += ']';
      break;
  }
}

std::string ConcatPieces(std::initializer_list<TextPiece> pieces) {
  std::string out;
  for (const TextPiece& piece : pieces) piece.AppendTo(out);
  return out;
}

std::string Escape(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto [code, length] = FirstCharacter(text);
    if (SteersTerminal(code)) {
      char escape[12];
      std::snprintf(escape, sizeof escape, length == 1 ? "\\x%02x" : "\\u%04x",
                    length == 1 ? unsigned{static_cast<unsigned char>(text[0])} : unsigned{code});
      out += escape;
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return out;
}

std::string Quote(std::string_view text) {
  constexpr size_t kMaxLength = 300;
  return Concat("'", Escape(text.substr(0, kMaxLength)), text.size() > kMaxLength ? "...'" : "'");
}

}  // namespace kernsmith
