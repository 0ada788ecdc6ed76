// The operators for Python. kernsmith/_arrays.py and _lowbit.py have checked each array's type,
// shape and layout.

#include <memory>
#include <tuple>
#include <utility>

#include "kernsmith/binary.h"
#include "kernsmith/fixed_point_log.h"
#include "kernsmith/lowbit.h"
#include "kernsmith/matmul.h"
#include "kernsmith/round.h"
#include "python/binding.h"

namespace kernsmith::python {
namespace {

// Holds an array, so that it cannot be resized while the GIL is released.
class HeldArray {
 public:
  explicit HeldArray(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_STRIDES) != 0) throw nb::python_error();
  }
  HeldArray(const HeldArray&) = delete;
  HeldArray& operator=(const HeldArray&) = delete;
  ~HeldArray() { PyBuffer_Release(&view_); }

  template <class T = void>
  T* data() const {
    return static_cast<T*>(view_.buf);
  }
  size_t size() const { return static_cast<size_t>(view_.len / view_.itemsize); }
  Shape shape() const { return {view_.shape, view_.shape + view_.ndim}; }

 private:
  Py_buffer view_;
};

// The array, whether it is stored transposed, its stride and its zero point.
using Matrix = std::tuple<nb::object, bool, size_t, uint8_t>;

void MultiplyMatrices(int type, const Matrix& left, const Matrix& right, nb::handle product,
                      const Options& options) {
  const HeldArray a(std::get<0>(left)), b(std::get<0>(right)), c(product);
  const Shape a_shape = a.shape();
  MatMulParams params = {
      .type = static_cast<MatMulType>(type), .m = a_shape[0], .n = b.shape()[1], .k = a_shape[1]};
  std::tie(std::ignore, params.transpose_a, params.a_stride, params.a_zero_point) = left;
  std::tie(std::ignore, params.transpose_b, params.b_stride, params.b_zero_point) = right;
  const std::unique_ptr<Executor> pool = MakePool(options);
  MatMul matmul = Checked(MatMul::Create(params, KernelsOf(options), pool.get()));
  Check(WithoutGil([&] { return matmul.Run(a.data(), b.data(), c.data()); }));
}

// The type, the scale and the zero point.
using Format = std::tuple<int, float, int32_t>;

TensorFormat ToFormat(const Format& format) {
  return {static_cast<DataType>(std::get<0>(format)), std::get<1>(format), std::get<2>(format)};
}

nb::object Combine(int op, nb::handle left, nb::handle right,
                   const std::tuple<Format, Format, Format>& formats, float min, float max,
                   const Options& options) {
  const HeldArray a(left), b(right);
  const BinaryParams params = {ToFormat(std::get<0>(formats)), ToFormat(std::get<1>(formats)),
                               ToFormat(std::get<2>(formats)), min, max};
  const std::unique_ptr<Executor> pool = MakePool(options);
  const Binary binary = Checked(Binary::Create(static_cast<BinaryOp>(op), params, a.shape(),
                                               b.shape(), KernelsOf(options), pool.get()));
  nb::object result = nb::module_::import_("numpy").attr("empty")(ToTuple(binary.output_shape()),
                                                                  left.attr("dtype"));
  const HeldArray output(result);
  WithoutGil([&] { binary.Run(a.data(), b.data(), output.data()); });
  return result;
}

void RoundArray(int rounding, nb::handle values, nb::handle result) {
  const HeldArray input(values), output(result);
  WithoutGil([&] {
    Round(static_cast<Rounding>(rounding), input.size(), input.data<float>(), output.data<float>());
  });
}

void LogOfArray(nb::handle values, uint32_t input_shift, uint32_t output_scale, nb::handle result) {
  const HeldArray input(values), output(result);
  Check(WithoutGil([&] {
    return FixedPointLog(input.size(), input.data<uint32_t>(), input_shift, output_scale,
                         output.data<uint16_t>());
  }));
}

struct LowbitLayer {
  static LowbitLayer* Quantize(int type, size_t block, nb::handle weights, nb::handle bias,
                               const Options& options) {
    const HeldArray matrix(weights), addend(bias);
    const LowbitFormat format = {static_cast<DataType>(type), matrix.shape()[0], matrix.shape()[1],
                                 block};
    std::unique_ptr<Executor> pool = MakePool(options);
    const KernelOptions kernels = KernelsOf(options);
    LowbitMatMul product = Checked(WithoutGil([&] {
      return LowbitMatMul::Quantize(format, matrix.data<float>(), addend.data<float>(), kernels,
                                    pool.get());
    }));
    return new LowbitLayer{std::move(pool), std::move(product)};
  }

  void Run(size_t rows, nb::handle values, nb::handle result) {
    const HeldArray input(values), output(result);
    Check(WithoutGil([&] { return product.Run(rows, input.data<float>(), output.data<float>()); }));
  }

  std::unique_ptr<Executor> pool;
  LowbitMatMul product;
};

}  // namespace

void BindArrays(nb::module_& module) {
  module.def("matmul", MultiplyMatrices)
      .def("combine", Combine)
      .def("round", RoundArray)
      .def("fixed_point_log", LogOfArray);
  nb::class_<LowbitLayer>(module, "LowbitLayer")
      .def_static("quantize", &LowbitLayer::Quantize)
      .def("run", &LowbitLayer::Run);
}

}  // namespace kernsmith::python
