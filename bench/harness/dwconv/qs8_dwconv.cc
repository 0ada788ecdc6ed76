#include "src/kernels/dwconv/qs8_dwconv.h"

#include "bench/harness/dwconv/layers.h"

namespace kernsmith::bench {

void RegisterBenchmarks(const Qs8DwconvKernel& kernel) {
  RegisterDepthwiseLayers(kernel.info, kernel.tile(), kernel.input_type);
}

}  // namespace kernsmith::bench
