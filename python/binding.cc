#include "python/binding.h"

#include "kernsmith/version.h"

namespace kernsmith::python {

nb::object Native(const char* name) { return nb::module_::import_("kernsmith._native").attr(name); }

void Check(const Status& status) {
  if (status.ok()) return;
  if (PyErr_Occurred() == nullptr)
    Native("fail")(static_cast<int>(status.code()), Raw(status.message()));
  throw nb::python_error();
}

KernelOptions KernelsOf(const Options& options) {
  const auto& [mode, max_isa, kernel, threads] = options;
  return {static_cast<Requantization>(mode), Text(max_isa), Text(kernel)};
}

std::unique_ptr<Executor> MakePool(size_t threads) {
  return threads > 1 ? Checked(CreateThreadPool(threads)) : nullptr;
}

}  // namespace kernsmith::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_engine, module) {
  nanobind::set_leak_warnings(false);  // At exit another thread may still hold a model.
  module.attr("version") = KERNSMITH_VERSION;
  kernsmith::python::BindModel(module);
  kernsmith::python::BindArrays(module);
}
