#include "src/configs/transpose_config.h"

#include "src/generated/transpose.h"

namespace kernsmith {

const TransposeKernel* SelectTransposeKernel(const TransposeShape& shape, size_t element_bytes,
                                             const KernelChoice& choice) {
  const auto is_whole = [&](size_t size, size_t tile, ptrdiff_t stride) {
    return size == tile && stride == static_cast<ptrdiff_t>(size * element_bytes);
  };
  return SelectKernel<TransposeKernel>(
      ShippedTransposeKernels(), choice, [&](const TransposeKernel& kernel) {
        return kernel.element_bytes == element_bytes && shape.rows >= kernel.rows &&
               shape.columns >= kernel.columns &&
               (!kernel.dense_input ||
                is_whole(shape.columns, kernel.columns, shape.input_stride)) &&
               (!kernel.dense_output || is_whole(shape.rows, kernel.rows, shape.output_stride));
      });
}

}  // namespace kernsmith
