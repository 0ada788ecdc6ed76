// Model for Python. A small model runs in a microsecond, so a call with arrays that already fit
// does everything here. kernsmith/_model.py deals with the rest, and holds the lock.

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>
#include <vector>

#include "kernsmith/model.h"
#include "python/binding.h"

namespace kernsmith::python {
namespace {

// Taking the GIL can mean waiting for another thread's turn to end.
constexpr auto kTimeBetweenSignalChecks = std::chrono::milliseconds(100);

// Holds the arrays of one call, so that none can be resized or freed while the GIL is released.
class Views {
 public:
  explicit Views(std::vector<Py_buffer>& views) : views_(views) {}
  ~Views() {
    for (Py_buffer& view : views_) PyBuffer_Release(&view);
    views_.clear();
  }

  // Null unless the array is dense and aligned, and has the tensor's shape.
  const Py_buffer* Add(nb::handle array, const TensorInfo& tensor, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &views_.emplace_back(), PyBUF_C_CONTIGUOUS | flags) != 0) {
      views_.pop_back();
      PyErr_Clear();
      return nullptr;
    }
    const Py_buffer& view = views_.back();
    const bool fits = reinterpret_cast<uintptr_t>(view.buf) % view.itemsize == 0 &&
                      std::equal(view.shape, view.shape + view.ndim, tensor.shape.begin(),
                                 tensor.shape.end(), [](Py_ssize_t size, size_t wanted) {
                                   return static_cast<size_t>(size) == wanted;
                                 });
    return fits ? &view : nullptr;
  }

 private:
  std::vector<Py_buffer>& views_;
};

class Engine {
 public:
  Engine(std::unique_ptr<Executor> pool, Model model)
      : pool_(std::move(pool)), model_(std::move(model)) {
    model_.SetInterrupt([this] { return SignalHandlerRaised(); });
    for (const nb::handle dtype : Native("DTYPES")) dtypes_.push_back(nb::borrow(dtype));
    size_t most = 0;
    for (size_t entry = 0; entry <= model_.signatures().size(); ++entry) {
      most = std::max(most, Inputs(entry).size() + Outputs(entry).size());
      for (const auto side : {Inputs(entry), Outputs(entry)}) {
        for (const TensorInfo& info : side) {
          if (static_cast<size_t>(info.format.type) < dtypes_.size()) continue;
          Check({StatusCode::kUnsupported,
                 std::string("NumPy has no type ") + TypeName(info.format.type)});
        }
      }
    }
    views_.reserve(most);  // A view may point into itself.
  }

  static Engine* Load(const nb::bytes& source, bool is_path, const Options& given,
                      const nb::bytes& tuning, size_t batch, size_t weight_limit,
                      size_t run_limit) {
    std::unique_ptr<Executor> pool = MakePool(given);
    const ModelOptions options = {
        KernelsOf(given), batch, pool.get(), Text(tuning), {weight_limit, run_limit}};
    const std::span contents(static_cast<const std::byte*>(source.data()), source.size());
    const std::string path = is_path ? Text(source) : "";
    Result<Model> model = WithoutGil(
        [&] { return is_path ? Model::Load(path, options) : Model::FromBytes(contents, options); });
    return new Engine(std::move(pool), Checked(std::move(model)));
  }

  // Clone and Resize keep the GIL, so that a fork never finds either half done.
  Engine* Clone(size_t threads) const {
    std::unique_ptr<Executor> pool = MakePool(threads);
    Model model = Checked(model_.Clone(pool.get()));
    return new Engine(std::move(pool), std::move(model));
  }
  void Resize(size_t entry, const std::vector<Shape>& shapes) {
    Check(model_.Resize(shapes, Name(entry)));
  }
  void Reset() { model_.Reset(); }

  nb::list Warnings() const {
    nb::list lines;
    for (const std::string& line : model_.warnings()) lines.append(Raw(line));
    return lines;
  }

  nb::list Signatures() const {
    nb::list names;
    for (const SignatureInfo& signature : model_.signatures()) names.append(Raw(signature.name));
    return names;
  }

  // Entry 0 is the main graph, and the signatures follow.
  nb::list Describe(size_t entry, bool outputs) const {
    nb::list rows;
    for (const TensorInfo& info : outputs ? Outputs(entry) : Inputs(entry)) {
      rows.append(nb::make_tuple(Raw(info.name), ToTuple(info.shape), DtypeOf(info),
                                 info.format.scale, info.format.zero_point, info.open_axes,
                                 info.varies, info.id, Raw(info.tensor_name)));
    }
    return rows;
  }

  // A list of the outputs; or None, if an array does not fit as it is. `given` is empty, or has for
  // each output None or the array to write it into.
  nb::object Run(size_t entry, const nb::tuple& arrays, const nb::tuple& given) {
    const std::span<const TensorInfo> inputs = Inputs(entry), outputs = Outputs(entry);
    if (arrays.size() != inputs.size()) return nb::none();
    Views views(views_);
    inputs_.clear();
    outputs_.clear();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Py_buffer* view =
          HasType(arrays[i], inputs[i]) ? views.Add(arrays[i], inputs[i], 0) : nullptr;
      if (view == nullptr) return nb::none();
      inputs_.emplace_back(static_cast<const std::byte*>(view->buf), inputs[i].bytes);
    }
    nb::list results;
    const auto add_outputs = [&] {
      for (size_t i = 0; i < outputs.size(); ++i) {
        const bool is_given = i < given.size() && !given[i].is_none();
        const nb::object array = is_given ? nb::borrow(given[i])
                                          : empty_(ToTuple(outputs[i].shape), DtypeOf(outputs[i]));
        const Py_buffer* view = !is_given || HasType(array, outputs[i])
                                    ? views.Add(array, outputs[i], PyBUF_WRITABLE)
                                    : nullptr;
        if (view == nullptr)
          Check({StatusCode::kInvalidArgument,
                 "an array in `out` is not writable and dense, with its output's type and shape"});
        outputs_.emplace_back(static_cast<std::byte*>(view->buf), outputs[i].bytes);
        results.append(array);
      }
    };
    const bool varies = std::ranges::any_of(outputs, &TensorInfo::varies);
    if (!varies) add_outputs();
    Check([&] {
      const ReleasedGil released(thread_state_);
      return entry == 0 ? model_.Run(inputs_, outputs_)
                        : model_.Call(Name(entry), inputs_, outputs_);
    }());
    if (!varies) return std::move(results);
    add_outputs();
    for (size_t i = 0; i < outputs.size(); ++i)
      std::ranges::copy(model_.result(i), outputs_[i].begin());
    return std::move(results);
  }

 private:
  const SignatureInfo& SignatureAt(size_t entry) const {
    if (entry > model_.signatures().size()) throw nb::index_error();
    return model_.signatures()[entry - 1];
  }
  std::string_view Name(size_t entry) const {
    return entry == 0 ? std::string_view() : SignatureAt(entry).name;
  }
  std::span<const TensorInfo> Inputs(size_t entry) const {
    return entry == 0 ? model_.inputs() : SignatureAt(entry).inputs;
  }
  std::span<const TensorInfo> Outputs(size_t entry) const {
    return entry == 0 ? model_.outputs() : SignatureAt(entry).outputs;
  }
  nb::handle DtypeOf(const TensorInfo& info) const {
    return dtypes_[static_cast<size_t>(info.format.type)];
  }

  bool HasType(nb::handle array, const TensorInfo& info) const {
    if (!nb::isinstance(array, ndarray_)) return false;
    const nb::object dtype = array.attr(dtype_name_);
    return dtype.is(DtypeOf(info)) || dtype.equal(DtypeOf(info));
  }

  // This is how Ctrl-C stops a run. The exception stays set for Check.
  bool SignalHandlerRaised() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_signal_check_ < kTimeBetweenSignalChecks) return false;
    last_signal_check_ = now;
    ReleasedGil::Take(thread_state_);
    const bool raised = PyErr_CheckSignals() != 0;
    thread_state_ = PyEval_SaveThread();
    return raised;
  }

  std::unique_ptr<Executor> pool_;
  Model model_;
  nb::object empty_ = nb::module_::import_("numpy").attr("empty");
  nb::object ndarray_ = nb::module_::import_("numpy").attr("ndarray");
  nb::object dtype_name_ = nb::steal(PyUnicode_InternFromString("dtype"));
  std::vector<nb::object> dtypes_;

  // For the run in progress.
  PyThreadState* thread_state_ = nullptr;
  std::chrono::steady_clock::time_point last_signal_check_;
  std::vector<Py_buffer> views_;
  std::vector<InputBuffer> inputs_;
  std::vector<OutputBuffer> outputs_;
};

}  // namespace

void BindModel(nb::module_& module) {
  nb::class_<Engine>(module, "Engine")
      .def_static("load", &Engine::Load)
      .def("clone", &Engine::Clone)
      .def("describe", &Engine::Describe)
      .def("reset", &Engine::Reset)
      .def("resize", &Engine::Resize)
      .def("run", &Engine::Run)
      .def("signatures", &Engine::Signatures)
      .def("warnings", &Engine::Warnings);
}

}  // namespace kernsmith::python
