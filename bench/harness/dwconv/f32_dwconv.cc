#include "src/kernels/dwconv/f32_dwconv.h"

#include "bench/harness/dwconv/layers.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const F32DwconvKernel& kernel) {
  RegisterDepthwiseLayers(kernel.info, kernel.tile(), DataType::kFloat32);
}

}  // namespace kernsmith::bench
