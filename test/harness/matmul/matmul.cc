// A kernel is tested with the packing that it asks for, by forcing it in a plan.

#include "src/kernels/matmul/matmul.h"

#include <algorithm>
#include <cstddef>

#include "src/base/random.h"
#include "src/kernels/matmul/params.h"
#include "src/operators/matmul/plan.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/harness/matmul/matmul_case.h"

namespace kernsmith::testing {
namespace {

struct Trial {
  size_t m;
  size_t n;
  size_t k;
  Values values = Values::kAny;
  Guard guard = Guard::kAfter;
  bool has_tiny_caches = false;  // So that modest matrices cross every kind of block.
  bool constant_a = false;
  bool constant_b = false;
};

::testing::AssertionResult Multiplies(const MatmulKernel& kernel, const Trial& trial,
                                      Random& random) {
  MatMulParams params{
      .type = TypeOf(kernel), .layout = LayoutOf(kernel), .m = trial.m, .n = trial.n, .k = trial.k};
  VaryStorage(params, kernel.tile.form != GemmForm::kUnpacked, random);
  Values values[] = {trial.values, trial.values};
  if (kernel.tile.sums_pairs_in_16_bits) values[random.Int(0, 1)] = Values::kAboveLeast;
  const MatMulCase test(params, values[0], values[1], trial.guard, random);
  if (trial.constant_a) params.constant_a = test.a();
  if (trial.constant_b) params.constant_b = test.b();

  Cpu cpu = TestCpu().CappedAt(kernel.info.isa);
  if (trial.has_tiny_caches) {
    cpu.l1_bytes = 512;
    cpu.l2_bytes = 2048;
  }
  MatMulPlan plan;
  if (auto ok = IsOk(plan.Prepare(params, {.cpu = cpu, .forced = &kernel.info})); !ok) return ok;
  if (&plan.kernel() != &kernel) return ::testing::AssertionFailure() << "another kernel ran";
  if (trial.constant_a) test.Spoil(MatMulOperand::kA);
  if (trial.constant_b) test.Spoil(MatMulOperand::kB);
  if (auto ok = IsOk(plan.Check(test.a(), test.b(), test.c())); !ok) return ok;
  const GuardedBuffer<std::byte> scratch(plan.scratch_bytes(), trial.guard);
  plan.Run(test.a(), test.b(), test.c(), scratch.data());
  return test.HoldsProduct(kernel.tile.sum == DataType::kFloat16);
}

}  // namespace

void CheckKernel(const MatmulKernel& kernel) {
  Random random;
  const size_t block = kernel.tile.block;
  const size_t most_m = 2 * kernel.tile.rows + block;
  const size_t most_n = 2 * kernel.tile.columns + 1;
  const size_t most_k = 2 * std::max<size_t>(kernel.tile.depth, 8) + block;
  const auto up_to = [&](size_t most) { return random.Int<size_t>(1, most / block) * block; };
  const auto any_values = [&] { return random.Pick({Values::kAny, Values::kExtremes}); };

  // Every pair of M and N, and then every K, to past two tiles.
  for (size_t m = block; m <= most_m; m += block) {
    for (size_t n = 1; n <= most_n; ++n) {
      const size_t k = up_to(std::max<size_t>(kernel.tile.depth, 4) + block);
      const Guard guard = random.Pick({Guard::kBefore, Guard::kAfter, Guard::kAfter});
      ASSERT_TRUE(Multiplies(kernel, {m, n, k, any_values(), guard}, random));
    }
  }
  for (size_t k = block; k <= most_k; k += block) {
    for (const Guard guard : kBothGuards) {
      const size_t n = random.Pick<size_t>({1, random.Int<size_t>(1, most_n)});
      ASSERT_TRUE(Multiplies(kernel, {up_to(most_m), n, k, any_values(), guard}, random));
    }
  }

  // Cache blocks, with each operand packed beforehand or not.
  for (int round = 0; round < 8; ++round) {
    const size_t m = round == 0 ? block : kernel.tile.rows + up_to(std::max<size_t>(block, 20));
    const Trial trial{.m = m,
                      .n = std::max<size_t>(kernel.tile.columns, 20) + random.Int<size_t>(1, 20),
                      .k = 128 + up_to(40),
                      .values = any_values(),
                      .has_tiny_caches = true,
                      .constant_a = (round & 1) != 0,
                      .constant_b = (round & 2) != 0};
    ASSERT_TRUE(Multiplies(kernel, trial, random));
  }

  // Sums that wrap: 2^16 and 2^32 take a few of the largest products, and int8 takes 2^17.
  ASSERT_TRUE(
      Multiplies(kernel, {kernel.tile.rows, kernel.tile.columns, 24, Values::kLeast}, random));
  if (kernel.tile.input == DataType::kInt8 && kernel.tile.output == DataType::kInt32) {
    ASSERT_TRUE(Multiplies(kernel, {block, 1, (1 << 17) + 8, Values::kLeast}, random));
  }
}

}  // namespace kernsmith::testing
