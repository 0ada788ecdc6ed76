#include "src/base/errors.h"

namespace kernsmith {

Status MakeStatus(StatusCode code, std::initializer_list<TextPiece> message) {
  return {code, ConcatPieces(message)};
}

Status PassOn(const Status& failure) { return failure; }

}  // namespace kernsmith
