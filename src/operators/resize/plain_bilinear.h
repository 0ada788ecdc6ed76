// Bilinear resizing of codes in plain C++, by the formulas that the kernels do not have.
#pragma once

#include "kernsmith/types.h"
#include "src/kernels/resize/resize.h"

namespace kernsmith {

struct PlainBilinear {
  enum class Formula {
    kTfliteFloat,  // For uint8: four products of floats, with ties up.
    kTfliteFixed,  // For int8 and int16: exact in 20 fractional bits, with ties away from zero.
    kDouble,       // For a change of scale so large that it would magnify the errors of floats.
  };

  Formula formula;
  TensorFormat input;
  TensorFormat output;

  // Takes the tile from `args`, as a kernel would.
  void Run(const ResizeArgs& args) const;
};

}  // namespace kernsmith
