#include "formula/kernels.h"

#ifdef LEGIBLE_WIDE_KERNELS

#include <immintrin.h>

#define LEGIBLE_TARGET __attribute__((target("avx2,fma")))

namespace legible {
namespace {
constexpr std::size_t kVectorBytes = 32;
LEGIBLE_TARGET inline __m256 vector_sqrt(__m256 x) { return _mm256_sqrt_ps(x); }
LEGIBLE_TARGET inline __m256d vector_sqrt(__m256d x) { return _mm256_sqrt_pd(x); }
}  // namespace
}  // namespace legible

#include "formula/kernel_loops.h"

const legible::KernelSet& legible::avx2_kernels() { return compiled_kernels(); }

#endif
