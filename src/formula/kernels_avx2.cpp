#include "formula/kernels.h"

#ifdef LEGIBLE_WIDE_KERNELS

#include <immintrin.h>

// On Windows, GCC aligns the stack to 16 bytes only, but moves AVX registers to and from it as if
// to 32 (its bug 54412). These are the only moves that would fault, so the assembler is told to use
// their unaligned twins, which are as fast.
#if defined(_WIN32) && !defined(__clang__)
asm(R"(
.macro vmovaps operands:vararg
  vmovups \operands
.endm
.macro vmovapd operands:vararg
  vmovupd \operands
.endm
.macro vmovdqa operands:vararg
  vmovdqu \operands
.endm
)");
#endif

#define LEGIBLE_TARGET __attribute__((target("avx2,fma")))

namespace legible {
namespace {
constexpr std::size_t kVectorBytes = 32;
LEGIBLE_TARGET inline __m256 vector_sqrt(__m256 x) { return _mm256_sqrt_ps(x); }
LEGIBLE_TARGET inline __m256d vector_sqrt(__m256d x) { return _mm256_sqrt_pd(x); }
LEGIBLE_TARGET inline bool any_top_bit(__m256 x) { return _mm256_movemask_ps(x) != 0; }
LEGIBLE_TARGET inline bool any_top_bit(__m256d x) { return _mm256_movemask_pd(x) != 0; }
}  // namespace
}  // namespace legible

#include "formula/kernel_loops.h"

const legible::KernelSet& legible::avx2_kernels() { return compiled_kernels(); }

#endif
