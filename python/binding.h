// What the parts of the extension kernsmith._engine share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "kernsmith/executor.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"

namespace kernsmith::python {

namespace nb = nanobind;

void BindModel(nb::module_& module);
void BindArrays(nb::module_& module);

// A name in kernsmith/_native.py.
nb::object Native(const char* name);

// Names in a file need not be UTF-8.
inline nb::bytes Raw(const std::string& text) { return nb::bytes(text.data(), text.size()); }
inline std::string Text(const nb::bytes& raw) { return {raw.c_str(), raw.size()}; }

inline nb::tuple ToTuple(const Shape& shape) { return nb::tuple(nb::cast(shape)); }

// Raises a failure as the package's exception.
void Check(const Status& status);

template <class T>
T Checked(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

// What `make_options` returns: the requantization mode, the ISA cap, the kernel and the threads.
using Options = std::tuple<int, nb::bytes, nb::bytes, size_t>;

KernelOptions KernelsOf(const Options& options);
// Null for one thread.
std::unique_ptr<Executor> MakePool(size_t threads);
inline std::unique_ptr<Executor> MakePool(const Options& options) {
  return MakePool(std::get<size_t>(options));
}

class ReleasedGil {
 public:
  explicit ReleasedGil(PyThreadState*& state) : state_(state) { state_ = PyEval_SaveThread(); }
  ~ReleasedGil() { Take(state_); }

  // Once Python is exiting, it ends any thread that asks for the GIL, by unwinding. That would
  // abort the process in C++, so the thread waits for the end instead.
  static void Take(PyThreadState* state) {
    struct WaitIfUnwinding {
      bool is_done = false;
      ~WaitIfUnwinding() {
        if (is_done) return;
        for (;;) pause();
      }
    } guard;
    PyEval_RestoreThread(state);
    guard.is_done = true;
  }

 private:
  PyThreadState*& state_;
};

template <class Body>
auto WithoutGil(Body body) {
  PyThreadState* state = nullptr;
  const ReleasedGil released(state);
  return body();
}

}  // namespace kernsmith::python
