#include "src/base/text.h"

#include <cstdio>

namespace kernsmith {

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

std::string Quote(std::string_view text) {
  constexpr size_t kMaxLength = 300;
  std::string out = "'";
  for (const char c : text.substr(0, kMaxLength)) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\x%02x", c);
      out += escape;
    } else {
      out += c;
    }
  }
  return out + (text.size() > kMaxLength ? "...'" : "'");
}

}  // namespace kernsmith
