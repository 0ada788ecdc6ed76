// What the parts of the C API share. Each part is a file of its own, so that a static user of one
// does not link the others.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "kernsmith/c_api.h"
#include "kernsmith/executor.h"
#include "kernsmith/options.h"
#include "src/base/errors.h"

namespace kernsmith::c {

kernsmith_status Report(Status status);

// Wraps the body of a fallible call.
template <class Body>
kernsmith_status Guard(Body body) {
  return Report(GuardCall([&]() -> Status { return body(); }));
}

Status NotNull(const void* pointer, const char* what);

// The C constants have the values of the C++ enumerators, from 0 to `last`.
template <class Enum>
Result<Enum> ToEnum(int value, Enum last, const char* what) {
  if (value < 0 || value > static_cast<int>(last))
    return InvalidArgument("unknown ", what, " ", value);
  return static_cast<Enum>(value);
}

Result<TensorFormat> ToFormat(const kernsmith_format& format);

Result<Shape> ToShape(const kernsmith_shape& shape);

template <class T>
Result<std::span<const T>> ToSpan(const T* values, size_t count, const char* what) {
  if (count > 0) KERNSMITH_RETURN_IF_ERROR(NotNull(values, what));
  return std::span(values, count);
}

// A struct that starts with its size, as this release knows it. Null gives the defaults.
template <class Struct>
Result<Struct> ReadSized(const Struct* given, const char* what) {
  Struct known = {};
  if (given == nullptr) return known;
  if (given->size < sizeof(size_t) || given->size > 4096)
    return InvalidArgument("the size of ", what, " is ", given->size);
  const auto* bytes = reinterpret_cast<const char*>(given);
  std::memcpy(&known, bytes, std::min(given->size, sizeof known));
  for (size_t i = sizeof known; i < given->size; ++i) {
    if (bytes[i] != 0) return Unsupported("a member of ", what, " is of a later release");
  }
  return known;
}

struct Options {
  KernelOptions kernels;
  std::unique_ptr<Executor> pool;  // Null for one thread.
};

// What a caller gives. Either may be null.
struct GivenOptions {
  GivenOptions(const kernsmith_options* options, const kernsmith_executor* executor = nullptr)
      : options(options), executor(executor) {}

  const kernsmith_options* options;
  const kernsmith_executor* executor;
};

Result<Options> ToOptions(GivenOptions given);

// An operator and its threads, which outlive it.
template <class Operator>
struct Handle {
  std::unique_ptr<Executor> pool;
  Operator object;
};

// Sets *handle to what `create` makes of the options, or to null.
template <class CHandle, class Create>
kernsmith_status CreateHandle(GivenOptions options, CHandle** handle, Create create) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(
        NotNull(static_cast<const void*>(handle), "the place for the handle"));
    *handle = nullptr;
    KERNSMITH_ASSIGN_OR_RETURN(Options resolved, ToOptions(options));
    KERNSMITH_ASSIGN_OR_RETURN(auto object, create(resolved.kernels, resolved.pool.get()));
    *handle = new CHandle({std::move(resolved.pool), std::move(object)});
    return {};
  });
}

}  // namespace kernsmith::c
