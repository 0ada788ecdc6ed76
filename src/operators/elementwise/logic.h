// Comparisons and selection.
#pragma once

#include "kernsmith/types.h"
#include "src/operators/elementwise/formula.h"

namespace kernsmith {

enum class Comparison { kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual };

// A bool, from two terms of one type. Codes compare by the numbers that they stand for.
Term Compare(Comparison comparison, Term a, Term b);

// `yes` where the bool is true, otherwise `no`. Both have the output's type.
Term Choose(Term condition, Term yes, Term no, const TensorFormat& output);

}  // namespace kernsmith
