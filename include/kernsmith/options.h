// What a caller may say about the choice of kernels.
#pragma once

#include <string>

#include "kernsmith/types.h"

namespace kernsmith {

struct KernelOptions {
  Requantization requantization = Requantization::kFp32;

  // Use only this ISA and those that it implies, such as "avx2". If empty, the environment
  // variable KERNSMITH_MAX_ISA applies.
  std::string max_isa;

  // Use the kernel of this name. It is an error if the kernel cannot do the work.
  std::string kernel;
};

}  // namespace kernsmith
