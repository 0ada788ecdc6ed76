// Making and passing on failures.
#pragma once

#include <initializer_list>
#include <new>
#include <utility>

#include "kernsmith/status.h"
#include "src/base/float_environment.h"
#include "src/base/text.h"

namespace kernsmith {

[[gnu::cold]] Status MakeStatus(StatusCode code, std::initializer_list<TextPiece> message);
// A copy, out of line: one in each place that can fail would be a twentieth of the code.
[[gnu::cold]] Status PassOn(const Status& failure);

template <class... Pieces>
Status InvalidArgument(const Pieces&... message) {
  return MakeStatus(StatusCode::kInvalidArgument, {TextPiece(message)...});
}

template <class... Pieces>
Status Unsupported(const Pieces&... message) {
  return MakeStatus(StatusCode::kUnsupported, {TextPiece(message)...});
}

template <class... Pieces>
Status IoError(const Pieces&... message) {
  return MakeStatus(StatusCode::kIoError, {TextPiece(message)...});
}

// The same failure, as "context: message".
template <class... Pieces>
Status WithContext(const Status& failure, const Pieces&... context) {
  return MakeStatus(failure.code(), {TextPiece(context)..., ": ", failure.message()});
}

// Wraps the body of a public call: it runs in the default floating-point environment, and a
// container's failure to grow becomes a status.
template <class Body>
auto GuardCall(Body body) -> decltype(body()) {
  const DefaultFloatEnvironment environment;
#if __cpp_exceptions
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return Status(StatusCode::kOutOfMemory, "out of memory");  // Short enough not to allocate.
  }
#else
  return body();
#endif
}

}  // namespace kernsmith

#define KERNSMITH_RETURN_IF_ERROR(expression)                        \
  do {                                                               \
    if (::kernsmith::Status failure_ = (expression); !failure_.ok()) \
      return ::kernsmith::PassOn(failure_);                          \
  } while (false)

// KERNSMITH_ASSIGN_OR_RETURN(const Foo foo, MakeFoo()), where MakeFoo returns Result<Foo>.
#define KERNSMITH_ASSIGN_OR_RETURN(target, ...) \
  KERNSMITH_ASSIGN_THROUGH(KERNSMITH_PASTE(result_, __LINE__), target, __VA_ARGS__)

#define KERNSMITH_ASSIGN_THROUGH(result, target, ...)            \
  auto result = (__VA_ARGS__);                                   \
  if (!result.ok()) return ::kernsmith::PassOn(result.status()); \
  target = *std::move(result)
#define KERNSMITH_PASTE(a, b) KERNSMITH_PASTE_EXPANDED(a, b)
#define KERNSMITH_PASTE_EXPANDED(a, b) a##b
