#include "formula/kernels.h"

#ifdef LEGIBLE_WIDE_KERNELS

#include <immintrin.h>

#define LEGIBLE_TARGET __attribute__((target("avx2,fma")))

namespace legible {
namespace {
constexpr std::size_t kVectorBytes = 32;
LEGIBLE_TARGET inline __m256 vector_sqrt(__m256 x) { return _mm256_sqrt_ps(x); }
LEGIBLE_TARGET inline __m256d vector_sqrt(__m256d x) { return _mm256_sqrt_pd(x); }
LEGIBLE_TARGET inline bool any_above(__m256 x, __m256 limit) {
  return _mm256_movemask_ps(_mm256_cmp_ps(x, limit, _CMP_GT_OQ)) != 0;
}
LEGIBLE_TARGET inline bool any_above(__m256d x, __m256d limit) {
  return _mm256_movemask_pd(_mm256_cmp_pd(x, limit, _CMP_GT_OQ)) != 0;
}
}  // namespace
}  // namespace legible

#include "formula/kernel_loops.h"

const legible::KernelSet& legible::avx2_kernels() { return compiled_kernels(); }

#endif
