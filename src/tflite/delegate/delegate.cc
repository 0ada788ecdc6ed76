// A plug-in for LiteRT's load_delegate. It uses kernsmith through the public API alone.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "kernsmith/model.h"
#include "src/base/errors.h"
#include "src/tflite/delegate/survey.h"
#include "src/tflite/delegate/translate.h"

namespace kernsmith::litert {
namespace {

struct Plugin {
  Delegate delegate = {};
  KernelOptions options;
  bool reports = false;
  std::shared_ptr<const Survey> survey;  // Of the graph whose partitions are being made.
  std::shared_ptr<Executor> pool;        // Every partition shares it.
  int pool_threads = 1;
};

// As LiteRT takes them: it frees the ones that resize a tensor.
template <class Range>
Array<int>* NewArray(const Range& elements) {
  auto* words = static_cast<int*>(std::malloc((1 + elements.size()) * sizeof(int)));
  if (words == nullptr) throw std::bad_alloc();
  words[0] = static_cast<int>(elements.size());
  std::copy(elements.begin(), elements.end(), words + 1);
  return reinterpret_cast<Array<int>*>(words);
}

template <class Body>
Outcome Reporting(Context* context, Body body) {
  const Status status = GuardCall(body);
  if (!status.ok()) context->report_error(context, "kernsmith: %s", status.message().c_str());
  return status.ok() ? kOk : kError;
}

// Nodes that LiteRT has handed over together. They are packed when they are first prepared.
class PartitionKernel {
 public:
  explicit PartitionKernel(const Partition& partition)
      : plugin_(*static_cast<Plugin*>(partition.delegate->state)),
        survey_(plugin_.survey),
        nodes_(Copy(partition.nodes)),
        inputs_(Copy(partition.inputs)),
        outputs_(Copy(partition.outputs)) {}

  Status Prepare(Context& context) {
    KERNSMITH_RETURN_IF_ERROR(Compile(context));
    std::vector<Shape> shapes;
    shapes.reserve(inputs_.size());
    for (const int tensor : inputs_) shapes.push_back(ShapeOf(context.tensors[tensor]));
    KERNSMITH_RETURN_IF_ERROR(model_->Resize(shapes));
    for (size_t i = 0; i < outputs_.size(); ++i) {
      Tensor& tensor = context.tensors[outputs_[i]];
      if (tensor.is_variable) continue;
      if (!model_->outputs()[i].varies) {
        KERNSMITH_RETURN_IF_ERROR(ResizeOutput(context, i));
      } else if (std::exchange(tensor.allocation, Tensor::kDynamic) != Tensor::kDynamic) {
        tensor.data = nullptr;
      }
    }
    return {};
  }

  Status Invoke(Context& context) {
    sources_.clear();
    targets_.clear();
    for (const int tensor : inputs_) sources_.push_back(BytesOf(context.tensors[tensor]));
    if (std::ranges::none_of(model_->outputs(), &TensorInfo::varies)) {
      for (const int tensor : outputs_) targets_.push_back(BytesOf(context.tensors[tensor]));
      return model_->Run(sources_, targets_);
    }
    KERNSMITH_RETURN_IF_ERROR(model_->Run(sources_, {}));
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (context.tensors[outputs_[i]].allocation == Tensor::kDynamic &&
          model_->outputs()[i].varies)
        KERNSMITH_RETURN_IF_ERROR(ResizeOutput(context, i));
      const InputBuffer result = model_->result(i);
      if (!result.empty())
        std::memcpy(context.tensors[outputs_[i]].data, result.data(), result.size());
    }
    return {};
  }

 private:
  static std::vector<int> Copy(const Array<int>* array) {
    return {array->elements().begin(), array->elements().end()};
  }
  static OutputBuffer BytesOf(const Tensor& tensor) {
    return {static_cast<std::byte*>(tensor.data), tensor.bytes};
  }

  Status Compile(const Context& context) {
    if (const int threads = std::max(context.threads, 1); threads != plugin_.pool_threads) {
      KERNSMITH_ASSIGN_OR_RETURN(plugin_.pool, CreateThreadPool(threads));
      plugin_.pool_threads = threads;
    }
    // A variable's shape is part of the graph.
    std::vector<Shape> state_shapes;
    for (const int tensor : inputs_) {
      if (context.tensors[tensor].is_variable)
        state_shapes.push_back(ShapeOf(context.tensors[tensor]));
    }
    if (model_ && pool_ == plugin_.pool && state_shapes == state_shapes_) return {};
    model_.reset();
    state_shapes_ = std::move(state_shapes);
    pool_ = plugin_.pool;
    KERNSMITH_ASSIGN_OR_RETURN(const GraphHandle graph,
                               BuildPartition(context, *survey_, nodes_, inputs_, outputs_));
    KERNSMITH_ASSIGN_OR_RETURN(
        model_, Model::Compile({graph}, {.kernels = plugin_.options, .executor = pool_.get()}));
    return {};
  }

  Status ResizeOutput(Context& context, size_t i) {
    Array<int>* sizes = NewArray(model_->outputs()[i].shape);
    if (context.resize_tensor(&context, &context.tensors[outputs_[i]], sizes) == kOk) return {};
    return InvalidArgument("LiteRT cannot give tensor ", outputs_[i], " the shape ",
                           model_->outputs()[i].shape);
  }

  Plugin& plugin_;
  std::shared_ptr<const Survey> survey_;
  std::vector<int> nodes_, inputs_, outputs_;
  std::shared_ptr<Executor> pool_;
  std::vector<Shape> state_shapes_;
  std::optional<Model> model_;
  std::vector<InputBuffer> sources_;
  std::vector<OutputBuffer> targets_;
};

template <Status (PartitionKernel::*kCall)(Context&)>
Outcome CallKernel(Context* context, Node* node) {
  auto* kernel = static_cast<PartitionKernel*>(node->state);
  return Reporting(context, [&] {
    return kernel == nullptr ? InvalidArgument("out of memory") : (kernel->*kCall)(*context);
  });
}

constexpr Registration kPartitionKind = {
    .create = [](Context* context, const char* partition, size_t) -> void* {
      PartitionKernel* kernel = nullptr;
      Reporting(context, [&] {
        kernel = new PartitionKernel(*reinterpret_cast<const Partition*>(partition));
        return Status();
      });
      return kernel;
    },
    .destroy = [](Context*, void* kernel) { delete static_cast<PartitionKernel*>(kernel); },
    .prepare = CallKernel<&PartitionKernel::Prepare>,
    .invoke = CallKernel<&PartitionKernel::Invoke>,
    .custom_name = "kernsmith",
    .version = 1,
};

// LiteRT calls this for each of a model's graphs.
Outcome ClaimNodes(Context* context, Delegate* delegate) {
  Plugin& plugin = *static_cast<Plugin*>(delegate->state);
  return Reporting(context, [&]() -> Status {
    KERNSMITH_ASSIGN_OR_RETURN(Survey survey, SurveyGraph(*context));
    for (const std::string& reason : survey.reasons) {
      if (plugin.reports) std::fprintf(stderr, "kernsmith: leaves %s\n", reason.c_str());
    }
    if (plugin.reports) std::fprintf(stderr, "kernsmith: takes %zu nodes\n", survey.claimed.size());
    const std::unique_ptr<Array<int>, void (*)(void*)> nodes(NewArray(survey.claimed), std::free);
    plugin.survey = std::make_shared<Survey>(std::move(survey));
    if (context->replace_nodes(context, kPartitionKind, nodes.get(), delegate) == kOk) return {};
    return InvalidArgument("LiteRT did not hand the nodes over");
  });
}

Status SetOption(std::string_view key, std::string_view value, Plugin& plugin) {
  if (key == "requant") {
    using enum Requantization;
    if (value != "fp32" && value != "rndnu" && value != "tflite") {
      return InvalidArgument("requant is ", Quote(value), ", not fp32, rndnu or tflite");
    }
    plugin.options.requantization = value == "fp32" ? kFp32 : value == "rndnu" ? kRndnu : kTflite;
  } else if (key == "max_isa") {
    plugin.options.max_isa = value;
  } else if (key == "report") {
    plugin.reports = value != "0";
  } else {
    return InvalidArgument("kernsmith has no option ", Quote(key),
                           "; use requant, max_isa or report");
  }
  return {};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" KERNSMITH_API Delegate* tflite_plugin_create_delegate(
    const char* const* keys, const char* const* values, size_t count,
    void (*report_error)(const char*)) {
  Plugin* created = nullptr;
  const Status status = GuardCall([&]() -> Status {
    auto plugin = std::make_unique<Plugin>();
    for (size_t i = 0; i < count; ++i)
      KERNSMITH_RETURN_IF_ERROR(SetOption(keys[i], values[i], *plugin));
    plugin->delegate = {
        .state = plugin.get(), .prepare = ClaimNodes, .flags = Delegate::kAllowsDynamicTensors};
    created = plugin.release();
    return {};
  });
  if (!status.ok() && report_error != nullptr) report_error(status.message().c_str());
  return created == nullptr ? nullptr : &created->delegate;
}

extern "C" KERNSMITH_API void tflite_plugin_destroy_delegate(Delegate* delegate) {
  if (delegate != nullptr) delete static_cast<Plugin*>(delegate->state);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace kernsmith::litert
