// The C structs of LiteRT's classic delegate interface, as far as the delegate reads them. No
// package has its headers. Their layout is only ever appended to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kernsmith::litert {

enum Outcome : int { kOk, kError };

// A size, and then the elements.
template <class T>
struct Array {
  int size;

  std::span<const T> elements() const {
    return {reinterpret_cast<const T*>(this + 1), static_cast<size_t>(size)};
  }
};

struct AffineQuantization {
  const Array<float>* scales;
  const Array<int>* zero_points;
  int32_t axis;
};

struct Tensor {
  enum Allocation : int { kConstant = 1, kDynamic = 4 };
  enum QuantizationKind : int { kNone, kAffine };

  int type;
  void* data;
  const Array<int>* sizes;
  float scale;
  int32_t zero_point;
  Allocation allocation;
  size_t bytes;
  const void* file;
  const char* name;
  const void* delegate;
  int buffer_handle;
  bool is_stale;
  bool is_variable;
  QuantizationKind quantization_kind alignas(void*);
  const AffineQuantization* quantization;
  const void* sparsity;
  const Array<int>* open_sizes;
};

struct Node {
  const Array<int>* inputs;
  const Array<int>* outputs;
  const Array<int>* intermediates;
  const Array<int>* temporaries;
  void* state;  // What Registration::create returned.
  const void* options;
  const uint8_t* custom_options;
  int custom_options_size;
};

struct Context;
struct Delegate;

struct Registration {
  void* (*create)(Context*, const char* partition, size_t);
  void (*destroy)(Context*, void* state);
  Outcome (*prepare)(Context*, Node*);
  Outcome (*invoke)(Context*, Node*);
  const void* describe;
  int32_t builtin_code;
  const char* custom_name;
  int version;
  const void* later_members[8];
};

struct Context {
  size_t tensor_count;
  Outcome (*get_execution_plan)(Context*, Array<int>** nodes);
  Tensor* tensors;
  void* implementation;
  Outcome (*resize_tensor)(Context*, Tensor*, Array<int>* sizes_from_malloc);
  void (*report_error)(Context*, const char* format, ...);
  const void* add_tensors;
  Outcome (*get_node)(Context*, int index, Node**, Registration**);
  Outcome (*replace_nodes)(Context*, Registration, const Array<int>* nodes, Delegate*);
  int threads;  // -1 if the caller has not said.
};

struct Delegate {
  static constexpr int64_t kAllowsDynamicTensors = 1;

  void* state;
  Outcome (*prepare)(Context*, Delegate*);
  const void* buffer_functions[3];
  int64_t flags;
  const void* later_members[8];
};

struct Partition {
  Delegate* delegate;
  const Array<int>* nodes;
  const Array<int>* inputs;
  const Array<int>* outputs;
};

}  // namespace kernsmith::litert
