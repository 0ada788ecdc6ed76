#include "src/operators/convolution/copy_runs.h"

#include <cstdint>
#include <cstring>

namespace kernsmith {
namespace {

// A run of kPiece to 2 * kPiece bytes is two pieces, which may overlap.
template <size_t kPiece>
void CopyInTwoPieces(size_t count, size_t bytes, const std::byte* source, size_t source_step,
                     std::byte* target, size_t target_step) {
  const size_t last = bytes - kPiece;
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(target + i * target_step, source + i * source_step, kPiece);
    if (last != 0)
      std::memcpy(target + i * target_step + last, source + i * source_step + last, kPiece);
  }
}

template <class Element>
void Repeat(size_t count, size_t times, const std::byte* source, std::byte* target) {
  constexpr size_t kSize = sizeof(Element);
  if (times == 2) {  // The commonest multiplier, in a form that compilers vectorize.
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(target + 2 * i * kSize, source + i * kSize, kSize);
      std::memcpy(target + (2 * i + 1) * kSize, source + i * kSize, kSize);
    }
    return;
  }
  if (kSize == 1 && times <= sizeof(uint64_t)) {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t copies = static_cast<uint64_t>(source[i]) * 0x0101010101010101;
      std::memcpy(target + i * times, &copies, sizeof(copies));
    }
    return;
  }
  for (size_t i = 0; i < count; ++i, target += times * kSize) {
    Element element;
    std::memcpy(&element, source + i * kSize, kSize);
    Element copies[kRepeatOverrun / kSize];
    for (Element& copy : copies) copy = element;
    for (size_t done = 0; done < times * kSize; done += sizeof(copies)) {
      std::memcpy(target + done, copies, sizeof(copies));
    }
  }
}

}  // namespace

void RepeatElements(size_t count, size_t element_bytes, size_t times, const std::byte* source,
                    std::byte* target) {
  if (times == 1) {
    std::memcpy(target, source, count * element_bytes);
  } else if (element_bytes == 1) {
    Repeat<uint8_t>(count, times, source, target);
  } else {
    Repeat<uint32_t>(count, times, source, target);
  }
}

void CopyRuns(size_t count, size_t bytes, const std::byte* source, size_t source_step,
              std::byte* target, size_t target_step) {
  if (bytes >= 128) {
    for (size_t i = 0; i < count; ++i)
      std::memcpy(target + i * target_step, source + i * source_step, bytes);
    return;
  }
  auto* copy = CopyInTwoPieces<1>;
  if (bytes >= 2) copy = CopyInTwoPieces<2>;
  if (bytes >= 4) copy = CopyInTwoPieces<4>;
  if (bytes >= 8) copy = CopyInTwoPieces<8>;
  if (bytes >= 16) copy = CopyInTwoPieces<16>;
  if (bytes >= 32) copy = CopyInTwoPieces<32>;
  if (bytes >= 64) copy = CopyInTwoPieces<64>;
  if (bytes != 0) copy(count, bytes, source, source_step, target, target_step);
}

}  // namespace kernsmith
