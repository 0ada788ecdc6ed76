// How fallible calls report. No exception crosses the API.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace kernsmith {

enum class StatusCode {
  kOk = 0,
  kInvalidArgument = 1,  // The call or the file is wrong.
  kUnsupported = 2,      // It is valid, but this build or this CPU cannot do it.
  kOutOfMemory = 3,
  kIoError = 4,
  kInterrupted = 5,  // The caller stopped a run.
};

// Success, or a failure with a one-line message that names the cause.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == StatusCode::kOk; }
  StatusCode code() const { return code_; }
  const std::string& message() const { return message_; }

 private:
  StatusCode code_ = StatusCode::kOk;
  std::string message_;
};

// A value, or the status that says why there is none. Dereference it only if ok().
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status failure) : status_(std::move(failure)) {}

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace kernsmith
