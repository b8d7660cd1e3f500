#include "formula/kernels.h"

#include <algorithm>

namespace legible {

#ifdef LEGIBLE_WIDE_KERNELS

InstructionSet widest_instruction_set() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    return InstructionSet::kBaseline;
  }
#ifndef _WIN32
  if (__builtin_cpu_supports("avx512dq")) return InstructionSet::kAvx512;
#endif
  return InstructionSet::kAvx2;
}

const KernelSet& kernels_for(InstructionSet wanted) {
  switch (std::min(wanted, widest_instruction_set())) {
#ifndef _WIN32
    case InstructionSet::kAvx512:
      return avx512_kernels();
#endif
    case InstructionSet::kAvx2:
      return avx2_kernels();
    default:
      return baseline_kernels();
  }
}

#else

InstructionSet widest_instruction_set() { return InstructionSet::kBaseline; }

const KernelSet& kernels_for(InstructionSet /*wanted*/) { return baseline_kernels(); }

#endif

}  // namespace legible
