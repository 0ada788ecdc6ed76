#include "src/api/c/common.h"

namespace kernsmith::c {
namespace {

#ifdef __wasm__
Status last_failure;  // WASI has one thread, and cannot destroy thread-local objects.
#else
thread_local Status last_failure;
#endif

class CallersExecutor final : public Executor {
 public:
  explicit CallersExecutor(const kernsmith_executor& executor) : executor_(executor) {}

  size_t concurrency() const override { return executor_.threads; }
  void Run(size_t count, Task task, void* context) override {
    executor_.run(executor_.context, count, task, context);
  }

 private:
  kernsmith_executor executor_;
};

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
  KERNSMITH_ASSIGN_OR_RETURN(const DataType type, ToEnum(format.type, DataType::kInt2, "type"));
  return TensorFormat{type, format.scale, format.zero_point};
}

Result<Shape> ToShape(const kernsmith_shape& shape) {
  // Far past every limit; a rank that is garbage must not be read as a length.
  if (shape.rank > 64) return Unsupported("a shape has ", shape.rank, " axes");
  KERNSMITH_ASSIGN_OR_RETURN(const auto sizes, ToSpan(shape.sizes, shape.rank, "a shape's sizes"));
  return Shape(sizes.begin(), sizes.end());
}

Result<Options> ToOptions(GivenOptions given) {
  Options resolved;
  if (given.executor != nullptr) {
    if (given.executor->run == nullptr || given.executor->threads == 0) {
      return InvalidArgument("the executor has no threads, or no function to run them");
    }
    resolved.pool = std::make_unique<CallersExecutor>(*given.executor);
  }
  const kernsmith_options* options = given.options;
  if (options == nullptr) return resolved;
  KERNSMITH_ASSIGN_OR_RETURN(
      resolved.kernels.requantization,
      ToEnum(options->requantization, Requantization::kTflite, "requantization"));
  if (options->max_isa != nullptr) resolved.kernels.max_isa = options->max_isa;
  if (options->kernel != nullptr) resolved.kernels.kernel = options->kernel;
  if (options->threads > 1 && given.executor == nullptr) {
    KERNSMITH_ASSIGN_OR_RETURN(resolved.pool, CreateThreadPool(options->threads));
  }
  return resolved;
}

}  // namespace kernsmith::c

const char* kernsmith_last_error() { return kernsmith::c::last_failure.message().c_str(); }

const char* kernsmith_version() { return KERNSMITH_VERSION; }
