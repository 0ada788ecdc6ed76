#include "src/base/buffer.h"

#include <cstdint>
#include <cstring>
#include <new>

#include "src/base/errors.h"

namespace kernsmith {

Result<Buffer> Buffer::Allocate(size_t bytes) {
  Buffer buffer;
  if (bytes <= PTRDIFF_MAX) {
    buffer.data_.reset(::operator new(bytes, std::align_val_t{kCacheLineBytes}, std::nothrow));
  }
  if (!buffer.data_) {
    return MakeStatus(StatusCode::kOutOfMemory, {"out of memory for ", bytes, " bytes"});
  }
  buffer.size_ = bytes;
  return buffer;
}

Result<Buffer> Buffer::AllocateZeroed(size_t bytes) {
  Result<Buffer> buffer = Allocate(bytes);
  if (buffer.ok()) std::memset(buffer->data(), 0, bytes);
  return buffer;
}

void Buffer::Free::operator()(void* data) const {
  ::operator delete(data, std::align_val_t{kCacheLineBytes});
}

}  // namespace kernsmith
