#include "kernsmith/matmul.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "src/base/random.h"
#include "src/generated/matmul.h"
#include "src/kernels/matmul/params.h"
#include "src/operators/gemm/blocking.h"
#include "src/operators/matmul/plan.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/matmul/matmul_case.h"
#include "test/operators/base/backward_executor.h"
#include "test/reference/matmul/matmul.h"

namespace kernsmith::testing {
namespace {

using enum MatMulLayout;
using enum MatMulType;

constexpr MatMulParams kEveryKind[] = {
    {kF32},    {kF16},       {kS8S32},     {kS8S16},       {kS16S32},
    {kQu8S32}, {kF32, kMk4}, {kF16, kMk8}, {kS8S32, kMk4}, {kS16S32, kMk8},
};

// M and K are rounded up to the layout's block.
MatMulParams Sized(MatMulParams params, size_t m, size_t n, size_t k) {
  const size_t block = BlockSize(params.layout);
  params.m = (m + block - 1) / block * block;
  params.n = n;
  params.k = (k + block - 1) / block * block;
  return params;
}

bool Holds(const char* name, const char* part) { return std::strstr(name, part) != nullptr; }

TEST(MatMul, RunsEveryListedAlgorithmByName) {
  Random random;
  for (const MatMulParams& kind : kEveryKind) {
    for (const bool transposes : {false, true}) {
      MatMulParams params = Sized(kind, 13, 19, 21);
      params.transpose_b = transposes && kind.layout == kRowMajor;
      const auto names = MatMul::Algorithms(params);
      ASSERT_TRUE(IsOk(names));
      EXPECT_STREQ(names->front(), MatMul::Create(params)->kernel_name());
      for (const char* name : *names) {
        const MatMulCase test(params, Values::kExtremes, Values::kAboveLeast, Guard::kAfter,
                              random);
        auto matmul = MatMul::Create(params, {.kernel = name});
        ASSERT_TRUE(IsOk(matmul));
        EXPECT_STREQ(matmul->kernel_name(), name);
        ASSERT_TRUE(IsOk(matmul->Run(test.a(), test.b(), test.c())));
        EXPECT_TRUE(test.HoldsProduct()) << name;
      }
    }
  }
}

TEST(MatMul, ChoosesKernelsThatWorkOnEveryIsa) {
  Random random;
  for (const Isa isa : TestIsas()) {
    for (const MatMulParams& kind : kEveryKind) {
      for (const size_t n : {1, 3, 20, 65}) {
        MatMulParams params = Sized(kind, random.Pick({1, 9, 25}), n, random.Pick({5, 70, 150}));
        VaryStorage(params, /*may_transpose=*/true, random);
        const MatMulCase test(params, Values::kAny, Values::kAny, Guard::kAfter, random);
        if (random.Int(0, 2) == 0) params.constant_a = test.a();
        if (random.Int(0, 2) == 0) params.constant_b = test.b();
        MatMulPlan plan;
        ASSERT_TRUE(IsOk(plan.Prepare(params, {.cpu = TestCpu().CappedAt(isa)})));
        const GuardedBuffer<std::byte> scratch(plan.scratch_bytes(), Guard::kAfter);
        plan.Run(test.a(), test.b(), test.c(), scratch.data());
        EXPECT_TRUE(test.HoldsProduct()) << plan.kernel().info.name;
      }
    }
  }
}

TEST(MatMul, GivesLeftoverColumnsToAnInnerProduct) {
  Random random;
  for (const Isa isa : TestIsas()) {
    const KernelChoice choice{.cpu = TestCpu().CappedAt(isa)};
    MatMulParams params = Sized({kF32}, 48, 49, 200);
    const MatMulSelection selection = SelectMatMul(params, choice, false);
    if (selection.kernel->tile.lanes < 8) continue;
    ASSERT_NE(selection.edge, nullptr);
    EXPECT_EQ(selection.edge_columns, 1u);
    const MatMulCase test(params, Values::kAny, Values::kAny, Guard::kAfter, random);
    MatMulPlan plan;
    ASSERT_TRUE(IsOk(plan.Prepare(params, choice)));
    const GuardedBuffer<std::byte> scratch(plan.scratch_bytes(), Guard::kAfter);
    plan.Run(test.a(), test.b(), test.c(), scratch.data());
    EXPECT_TRUE(test.HoldsProduct());
  }
}

// Selection needs no real CPU, so this sees every ISA of the build.
TEST(MatMul, HasPathsForVectorsAndSmallMatrices) {
  for (const KernelInfo* info : Shipped<MatmulKernel>()) {
    const KernelChoice choice{.cpu = Cpu::With(info->isa)};
    const auto select = [&](const MatMulParams& params) {
      return SelectMatMul(params, choice, false).kernel;
    };
    EXPECT_EQ(select(Sized({kF32}, 1, 256, 256))->tile.form, GemmForm::kUnpacked) << info->name;
    if (KernelCast<MatmulKernel>(info)->tile.lanes > 1) {
      const GemmForm form = select(Sized({kF32}, 256, 1, 256))->tile.form;
      EXPECT_TRUE(form == GemmForm::kInner || form == GemmForm::kNarrow) << info->name;
      EXPECT_EQ(select(Sized({kF32}, 2048, 2048, 2048))->tile.form, GemmForm::kPanels)
          << info->name;
    }
    for (const MatMulParams& kind : kEveryKind) {
      EXPECT_NE(select(Sized(kind, 64, 64, 64))->tile.sum, DataType::kFloat16);
      EXPECT_FALSE(select(Sized(kind, 64, 2, 256))->tile.sums_pairs_in_16_bits);
      if (kind.layout != kRowMajor) continue;
      MatMulPlan plan;
      ASSERT_TRUE(IsOk(plan.Prepare(Sized(kind, 3, 3, 3), choice)));
      EXPECT_EQ(plan.scratch_bytes(), 0u) << plan.kernel().info.name;
    }
    if (KernelCast<MatmulKernel>(info)->tile.sum == DataType::kFloat16) {
      const MatMulParams params = Sized({.type = kF16, .accumulate_in_f16 = true}, 64, 64, 64);
      EXPECT_EQ(select(params)->tile.sum, DataType::kFloat16);
    }
  }
}

TEST(MatMul, SuitsTheFormToTheMicroarchitecture) {
  for (const KernelInfo* info : Shipped<MatmulKernel>()) {
    if (KernelCast<MatmulKernel>(info)->tile.form != GemmForm::kNarrow) continue;
    KernelChoice choice{.cpu = Cpu::With(info->isa)};
    const auto form = [&](size_t n) {
      return SelectMatMul(Sized({kF32}, 256, n, 112), choice, false).kernel->tile.form;
    };
    EXPECT_EQ(form(2), GemmForm::kInner);
    EXPECT_EQ(form(255), GemmForm::kUnpacked);
    choice.cpu.microarchitecture = Microarchitecture::kIceLake;
    EXPECT_EQ(form(2), GemmForm::kNarrow);
    EXPECT_NE(SelectMatMul(Sized({kF32}, 64, 115, 256), choice, false).kernel->tile.form,
              GemmForm::kNarrow);
    EXPECT_EQ(form(255), GemmForm::kPanels);
    EXPECT_EQ(form(256), GemmForm::kUnpacked);
  }
}

TEST(MatMul, FollowsAFewRowsOfABThatOutgrowsL2) {
  for (const KernelInfo* info : Shipped<MatmulKernel>()) {
    const auto& kernel = *KernelCast<MatmulKernel>(info);
    if (kernel.tile.form != GemmForm::kUnpacked || TypeOf(kernel) != kF32) continue;
    const auto block_depth = [&](size_t n, size_t k) {
      constexpr Cpu kCaches{.l1_bytes = 32 << 10, .l2_bytes = 1 << 20};
      return ChooseBlocks(kernel.tile, ProblemOf(Sized({kF32}, 16, n, k)), kCaches).depth;
    };
    EXPECT_EQ(block_depth(1024, 256), 32u) << info->name;
    EXPECT_EQ(block_depth(256, 256), 256u) << info->name;
    EXPECT_GT(block_depth(32, 16384), 256u) << info->name;  // Each block of it fits.
  }
}

TEST(MatMul, MultipliesEveryF16ByOneExactly) {
  constexpr size_t kDepth = 8;
  constexpr uint16_t kOne = 0x3C00;
  const size_t count = size_t{1} << 16;
  std::vector<uint16_t> halves(kDepth * count);
  std::iota(halves.begin(), halves.begin() + count, 0);
  const uint16_t first_row[kDepth] = {kOne};
  for (const bool is_constant : {false, true}) {
    MatMulParams params = Sized({kF16}, 1, count, kDepth);
    if (is_constant) params.constant_b = halves.data();
    const auto names = MatMul::Algorithms(params);
    ASSERT_TRUE(IsOk(names));
    for (const char* name : *names) {
      auto matmul = MatMul::Create(params, {.kernel = name});
      ASSERT_TRUE(IsOk(matmul));
      std::vector<uint16_t> products(count);
      ASSERT_TRUE(IsOk(matmul->Run(first_row, halves.data(), products.data())));
      const auto is_nan = [](uint16_t half) { return (half & 0x7FFF) > 0x7C00; };
      for (size_t i = 0; i < count; ++i) {
        const uint16_t expected = i == 0x8000 ? 0 : halves[i];  // -0 plus 0 is 0.
        ASSERT_TRUE(is_nan(expected) ? is_nan(products[i]) : products[i] == expected)
            << name << " gives " << products[i] << " for " << i;
      }
    }
  }
}

TEST(MatMul, SharesLargeWorkAmongThreadsAndKeepsSmallWorkOnOne) {
  Random random;
  // The scalar kernels make modest sizes worth sharing.
  for (const MatMulParams& kind : kEveryKind) {
    for (MatMulParams params : {Sized(kind, 70, 41, 72), Sized(kind, 40, 71, 72)}) {
      VaryStorage(params, /*may_transpose=*/true, random);
      const MatMulCase test(params, Values::kAny, Values::kAny, Guard::kAfter, random);
      if (random.Int(0, 1) == 0) params.constant_a = test.a();
      if (random.Int(0, 1) == 0) params.constant_b = test.b();
      BackwardExecutor executor;
      auto matmul = MatMul::Create(params, {.max_isa = "scalar"}, &executor);
      ASSERT_TRUE(IsOk(matmul->Run(test.a(), test.b(), test.c())));
      EXPECT_TRUE(test.HoldsProduct());
      EXPECT_GT(executor.tasks, 1u);
    }
  }
  // With the best kernels, and a leftover column.
  for (const MatMulParams& params :
       {Sized({kF32}, 130, 97, 160), Sized({kF32}, 100, 129, 160), Sized({kF32}, 16, 16, 16)}) {
    const MatMulCase test(params, Values::kAny, Values::kAny, Guard::kAfter, random);
    BackwardExecutor executor;
    ASSERT_TRUE(IsOk(MatMul::Create(params, {}, &executor)->Run(test.a(), test.b(), test.c())));
    EXPECT_TRUE(test.HoldsProduct());
    EXPECT_EQ(executor.tasks > 1, params.m > 16);
  }
}

TEST(MatMul, RunsOnceWithScratchOnTheStackOrTheHeap) {
  Random random;
  for (const size_t size : {5, 90}) {
    MatMulParams params = Sized({.type = kS16S32, .transpose_a = true}, size, size, size);
    const MatMulCase test(params, Values::kAny, Values::kAny, Guard::kAfter, random);
    params.constant_b = test.b();
    ASSERT_TRUE(IsOk(MatMul::RunOnce(params, test.a(), nullptr, test.c())));
    EXPECT_TRUE(test.HoldsProduct());
  }
}

TEST(MatMul, TakesSizesOfZero) {
  Random random;
  for (const MatMulParams& kind : kEveryKind) {
    for (MatMulParams params : {Sized(kind, 0, 5, 8), Sized(kind, 8, 0, 8), Sized(kind, 8, 5, 0)}) {
      VaryStorage(params, /*may_transpose=*/true, random);
      const MatMulCase test(params, Values::kAny, Values::kAny, Guard::kAfter, random);
      auto matmul = MatMul::Create(params);
      ASSERT_TRUE(IsOk(matmul));
      ASSERT_TRUE(IsOk(matmul->Run(nullptr, nullptr, params.k == 0 ? test.c() : nullptr)));
      EXPECT_TRUE(test.HoldsProduct());
    }
  }
}

TEST(MatMul, RefusesBadProblems) {
  const auto refuses = [](const MatMulParams& params, const char* cause) {
    return FailsWith(MatMul::Create(params), cause);
  };
  constexpr size_t kHuge = size_t{1} << (4 * sizeof(size_t));
  EXPECT_TRUE(refuses({.m = 2, .n = 3, .k = 4, .a_stride = 3}, "stride of A, 3, is shorter"));
  EXPECT_TRUE(refuses({.m = 2, .n = 3, .k = 4, .transpose_b = true, .b_stride = 3}, "stride of B"));
  EXPECT_TRUE(refuses({.m = 2, .n = 3, .k = 4, .c_stride = 2}, "stride of C"));
  EXPECT_TRUE(refuses({.layout = kMk4, .m = 6, .n = 1, .k = 4}, "multiples of 4"));
  EXPECT_TRUE(refuses({.type = kF16, .layout = kMk8, .m = 8, .n = 1, .k = 4}, "multiples of 8"));
  EXPECT_TRUE(refuses({.layout = kMk8}, "f32 has no layout mk8"));
  EXPECT_TRUE(refuses({.layout = kMk4, .transpose_a = true}, "no transposes"));
  EXPECT_TRUE(refuses({.a_zero_point = 1}, "no zero points"));
  EXPECT_TRUE(refuses({.type = static_cast<MatMulType>(9)}, "unknown"));
  EXPECT_TRUE(refuses({.m = kHuge, .n = kHuge, .k = 1}, "C overflows"));
  EXPECT_TRUE(refuses({.m = 2, .n = 1, .k = 1, .a_stride = SIZE_MAX / 2}, "A overflows"));
  float element = 0;
  EXPECT_TRUE(
      FailsWith(MatMul::RunOnce(Sized({}, 1, 1, 1), &element, nullptr, &element), "B is null"));
}

TEST(MatMul, RefusesAlgorithmsThatCannotDoTheProblem) {
  const KernelOptions unpacked{.kernel = "f32_matmul_1x4x1_scalar_unpacked"};
  EXPECT_TRUE(FailsWith(MatMul::Create({kF16}, unpacked), "type f32, not f16"));
  EXPECT_TRUE(FailsWith(MatMul::Create({kF32, kMk4}, unpacked), "layout row-major, not mk4"));
  EXPECT_TRUE(FailsWith(MatMul::Create({.transpose_a = true}, unpacked), "no transposes"));
  EXPECT_TRUE(FailsWith(MatMul::Create({}, {.kernel = "f32_matmul_none"}), "f32_matmul_none"));
  const KernelInfo& widest = *Shipped<MatmulKernel>().front();
  if (widest.isa != Isa::kScalar) {
    EXPECT_TRUE(FailsWith(MatMul::Create({}, {.max_isa = "scalar", .kernel = widest.name}),
                          Describe(widest.isa).name));
  }
}

TEST(MatMul, GetsMinus128RightOrRefusesIt) {
  std::vector<int8_t> line(16);
  line[0] = line[8] = -128;
  MatMulParams params = Sized({kS8S32}, 1, 1, 16);
  const auto names = MatMul::Algorithms(params);
  for (const char* name : *names) {
    int32_t product = 7;
    const Status status =
        MatMul::Create(params, {.kernel = name})->Run(line.data(), line.data(), &product);
    if (Holds(name, "mla8")) {
      EXPECT_TRUE(FailsWith(status, "-128"));
      EXPECT_EQ(product, 7);
      MatMulParams constants = params;
      constants.constant_a = constants.constant_b = line.data();
      EXPECT_TRUE(FailsWith(MatMul::Create(constants, {.kernel = name}), "-128"));
    } else {
      EXPECT_EQ(product, 32768) << name;
    }
  }
}

TEST(MatMul, ConvertsToAndFromBlockedLayouts) {
  const MatMulParams params = Sized({kS16S32, kMk8}, 16, 3, 24);
  const auto check = [&]<class T>(MatMulOperand operand, size_t rows, size_t columns, T first) {
    std::vector<T> plain(rows * columns);
    std::iota(plain.begin(), plain.end(), first);
    const GuardedBuffer<T> blocked(plain.size(), Guard::kAfter);
    const GuardedBuffer<T> back(plain.size(), Guard::kAfter);
    ASSERT_TRUE(IsOk(ToBlockedLayout(params, operand, plain.data(), blocked.data())));
    for (size_t i = 0; i < plain.size(); ++i) {
      ASSERT_EQ(blocked[reference::MatrixOffset(params, operand, i / columns, i % columns)],
                plain[i]);
    }
    ASSERT_TRUE(IsOk(FromBlockedLayout(params, operand, blocked.data(), back.data())));
    EXPECT_TRUE(SameElements(back, plain));
  };
  check(MatMulOperand::kA, params.m, params.k, int16_t{1});
  check(MatMulOperand::kB, params.k, params.n, int16_t{1});
  check(MatMulOperand::kC, params.m, params.n, int32_t{70000});
  EXPECT_TRUE(FailsWith(ToBlockedLayout({}, MatMulOperand::kA, nullptr, nullptr), "row-major"));
}

}  // namespace
}  // namespace kernsmith::testing
