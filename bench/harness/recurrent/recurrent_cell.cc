#include "src/kernels/recurrent/recurrent_cell.h"

#include <string>
#include <vector>

#include "bench/harness/harness.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const RecurrentCellKernel& kernel) {
  for (const size_t cells : {32, 512}) {
    Register(kernel.info, std::to_string(cells), [&kernel, cells](benchmark::State& state) {
      const size_t gates = kernel.operation == CellOperation::kF32Rnn ? 1 : size_t{kMostGates};
      std::vector<float> sums(gates * cells, 0.1f), cell(cells), hidden(cells);
      const CellParams params = {.cells = cells,
                                 .stride = cells,
                                 .gates = gates,
                                 .bias = sums.data(),
                                 .uses_tanh = true,
                                 .cell_min = -10,
                                 .cell_max = 10,
                                 .cell_scale = 0x1p-11f,
                                 .hidden_scale = 0x1p-7f,
                                 .hidden_min = -128,
                                 .hidden_max = 127};
      for (auto _ : state) kernel.run(params, sums.data(), sums.data(), cell.data(), hidden.data());
      ReportWork(state, cells, 3 * (gates + 1) * cells * sizeof(float));
    });
  }
}

}  // namespace kernsmith::bench
