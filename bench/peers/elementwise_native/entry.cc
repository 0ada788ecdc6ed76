// What elementwise.py calls through ctypes, so that both sides work on the same memory.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <utility>

#include "kernsmith/binary.h"
#include "kernsmith/export.h"
#include "kernsmith/round.h"

using kernsmith::Binary;

extern "C" {

// The formats are those of a, b and the output. Prints the reason if it returns null.
KERNSMITH_API Binary* CreateBinary(kernsmith::BinaryOp op, const kernsmith::TensorFormat* formats,
                                   kernsmith::Requantization requantization, size_t count) {
  auto binary = Binary::Create(op, {formats[0], formats[1], formats[2]}, {count}, {count},
                               {.requantization = requantization});
  if (binary.ok()) return new Binary(std::move(*binary));
  std::fprintf(stderr, "%s\n", binary.status().message().c_str());
  return nullptr;
}

KERNSMITH_API void DestroyBinary(Binary* binary) { delete binary; }

KERNSMITH_API void RunBinary(size_t calls, const Binary* binary, const void* a, const void* b,
                             void* output) {
  for (size_t i = 0; i < calls; ++i) binary->Run(a, b, output);
}

KERNSMITH_API void RunRound(size_t calls, kernsmith::Rounding rounding, size_t count,
                            const float* input, float* output) {
  for (size_t i = 0; i < calls; ++i) kernsmith::Round(rounding, count, input, output);
}

}  // extern "C"
