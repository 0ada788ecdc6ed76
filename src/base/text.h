// Building messages from strings, numbers, types and shapes.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "kernsmith/types.h"

namespace kernsmith {

// One argument of Concat. It is formatted out of line, which keeps error paths small.
class TextPiece {
 public:
  TextPiece(const char* text) : TextPiece(std::string_view(text)) {}
  TextPiece(const std::string& text) : TextPiece(std::string_view(text)) {}
  TextPiece(std::string_view text) : kind_(Kind::kText), text_(text) {}
  TextPiece(std::signed_integral auto value) : kind_(Kind::kSigned), signed_(value) {}
  TextPiece(std::unsigned_integral auto value) : kind_(Kind::kUnsigned), unsigned_(value) {}
  TextPiece(double value) : kind_(Kind::kReal), real_(value) {}
  TextPiece(DataType type) : TextPiece(TypeName(type)) {}
  TextPiece(const Shape& shape) : kind_(Kind::kShape), shape_(&shape) {}

  void AppendTo(std::string& out) const;

 private:
  enum class Kind { kText, kSigned, kUnsigned, kReal, kShape };
  Kind kind_;
  union {
    std::string_view text_;
    int64_t signed_;
    uint64_t unsigned_;
    double real_;
    const Shape* shape_;
  };
};

std::string ConcatPieces(std::initializer_list<TextPiece> pieces);

template <class... Pieces>
std::string Concat(const Pieces&... pieces) {
  return ConcatPieces({TextPiece(pieces)...});
}

// Spells out whatever could steer a terminal, and bytes that are not UTF-8.
std::string Escape(std::string_view text);

// Text from a user or a file, fit for a one-line message: quoted, escaped and cut if very long.
std::string Quote(std::string_view text);

}  // namespace kernsmith
