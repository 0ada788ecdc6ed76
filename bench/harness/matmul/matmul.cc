// Each kernel with its packing, on a few kinds of shape. contrast.cc has the whole grid.

#include "src/kernels/matmul/matmul.h"

#include "bench/harness/harness.h"
#include "bench/harness/matmul/workload.h"
#include "src/kernels/matmul/params.h"
#include "src/operators/matmul/plan.h"

namespace kernsmith::bench {
namespace {

void Measure(benchmark::State& state, const MatmulKernel& kernel, const MatMulShape& shape) {
  MatMulPlan plan;
  const Status prepared = plan.Prepare(shape.Params(TypeOf(kernel), LayoutOf(kernel)),
                                       {.cpu = HostCpu(), .forced = &kernel.info});
  if (!prepared.ok()) return Fail(state, prepared.message());
  if (&plan.kernel() != &kernel) return Fail(state, "another kernel was chosen");
  Matrices matrices(TypeOf(kernel), shape);
  Buffer scratch = ValueOrExit(Buffer::Allocate(plan.scratch_bytes()));
  for (auto _ : state) {
    plan.Run(matrices.a.data(), matrices.b.data(), matrices.c.data(), scratch.data());
  }
  ReportWork(state, shape.Operations(),
             static_cast<double>(matrices.a.size() + matrices.b.size() + matrices.c.size()));
}

}  // namespace

void RegisterBenchmarks(const MatmulKernel& kernel) {
  const MatMulShape shapes[] = {
      {8, 8, 8}, {kernel.tile.block, 256, 256}, {256, 1, 256}, {64, 113, 112}, {256, 288, 256}};
  for (const MatMulShape& shape : shapes) {
    Register(kernel.info, shape.Name(),
             [&kernel, shape](benchmark::State& state) { Measure(state, kernel, shape); });
  }
}

}  // namespace kernsmith::bench
