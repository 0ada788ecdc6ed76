// CAST, and the parts of complex numbers: REAL, IMAG and COMPLEX_ABS.

#include <array>

#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

using Complex = std::array<float, 2>;

template <class Function>
std::unique_ptr<Operator> OfComplex(Function function) {
  return UnaryOperator([=](Term z, const TensorFormat& output) {
    if (z.type() != DataType::kComplex64) return RefuseTypes({z}, output);
    return z.builder->Call(PlainLoop<float, Complex>(function), {z}, {});
  });
}

}  // namespace

std::unique_ptr<Operator> MakeCast() {
  return UnaryOperator([](Term x, const TensorFormat& output) { return Cast(x, output.type); });
}

std::unique_ptr<Operator> MakeReal() {
  return OfComplex([](Complex z) { return z[0]; });
}
std::unique_ptr<Operator> MakeImag() {
  return OfComplex([](Complex z) { return z[1]; });
}

std::unique_ptr<Operator> MakeComplexAbs() {
  return UnaryOperator([](Term z, const TensorFormat& output) {
    return z.type() == DataType::kComplex64 ? Magnitude(z) : RefuseTypes({z}, output);
  });
}

}  // namespace kernsmith
