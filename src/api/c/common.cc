#include "src/api/c/common.h"

namespace kernsmith::c {
namespace {

#ifdef __wasm__
Status last_failure;  // WASI has one thread, and cannot destroy thread-local objects.
#else
thread_local Status last_failure;
#endif

}  // namespace

kernsmith_status Report(Status status) {
  const auto code = static_cast<kernsmith_status>(status.code());
  if (!status.ok()) last_failure = std::move(status);
  return code;
}

Status NotNull(const void* pointer, const char* what) {
  return pointer == nullptr ? InvalidArgument(what, " is null") : Status();
}

Result<TensorFormat> ToFormat(const kernsmith_format& format) {
  KERNSMITH_ASSIGN_OR_RETURN(const DataType type, ToEnum(format.type, DataType::kInt64, "type"));
  return TensorFormat{type, format.scale, format.zero_point};
}

Result<Options> ToOptions(const kernsmith_options* options) {
  Options resolved;
  if (options == nullptr) return resolved;
  KERNSMITH_ASSIGN_OR_RETURN(
      resolved.kernels.requantization,
      ToEnum(options->requantization, Requantization::kTflite, "requantization"));
  if (options->max_isa != nullptr) resolved.kernels.max_isa = options->max_isa;
  if (options->kernel != nullptr) resolved.kernels.kernel = options->kernel;
  if (options->threads > 1) {
    KERNSMITH_ASSIGN_OR_RETURN(resolved.pool, CreateThreadPool(options->threads));
  }
  return resolved;
}

}  // namespace kernsmith::c

const char* kernsmith_last_error() { return kernsmith::c::last_failure.message().c_str(); }

const char* kernsmith_version() { return KERNSMITH_VERSION; }
