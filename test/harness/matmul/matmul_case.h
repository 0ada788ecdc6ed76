// One matrix product to test: random operands against guard pages, and the check of the result.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <vector>

#include "kernsmith/matmul.h"
#include "src/base/random.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {

// For floats, all but kAny mean small integers, whose products must be exact.
enum class Values {
  kAny,
  kExtremes,    // Only the type's least and greatest.
  kLeast,       // Only the least, whose products are the largest and soonest wrap.
  kAboveLeast,  // All but the least.
};

class MatMulCase {
 public:
  MatMulCase(const MatMulParams& params, Values a_values, Values b_values, Guard guard,
             Random& random);

  void* a() const { return a_.data(); }
  void* b() const { return b_.data(); }
  void* c() const { return c_.data(); }

  // Overwrites A or B, to show that a packed constant is no longer read.
  void Spoil(MatMulOperand operand) const;

  // Whether C holds the product, and the gaps between its rows are untouched.
  ::testing::AssertionResult HoldsProduct(bool sums_in_f16 = false) const;

 private:
  MatMulParams params_;
  bool exact_;
  GuardedBuffer<unsigned char> a_;
  GuardedBuffer<unsigned char> b_;
  GuardedBuffer<unsigned char> c_;
  std::vector<double> a_numbers_;
  std::vector<double> b_numbers_;
};

// Draws the zero points and, for a row-major problem, gaps between rows and perhaps transposes.
void VaryStorage(MatMulParams& params, bool may_transpose, Random& random);

}  // namespace kernsmith::testing
