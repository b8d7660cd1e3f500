#include "formula/kernels.h"

#ifdef LEGIBLE_WIDE_KERNELS

#include <immintrin.h>

#define LEGIBLE_TARGET __attribute__((target("avx512f,avx512dq,fma")))

namespace legible {
namespace {
constexpr std::size_t kVectorBytes = 64;
LEGIBLE_TARGET inline __m512 vector_sqrt(__m512 x) { return _mm512_maskz_sqrt_ps(0xFFFF, x); }
LEGIBLE_TARGET inline __m512d vector_sqrt(__m512d x) { return _mm512_maskz_sqrt_pd(0xFF, x); }
LEGIBLE_TARGET inline bool any_above(__m512 x, __m512 limit) {
  return _mm512_cmp_ps_mask(x, limit, _CMP_GT_OQ) != 0;
}
LEGIBLE_TARGET inline bool any_above(__m512d x, __m512d limit) {
  return _mm512_cmp_pd_mask(x, limit, _CMP_GT_OQ) != 0;
}
}  // namespace
}  // namespace legible

#include "formula/kernel_loops.h"

const legible::KernelSet& legible::avx512_kernels() { return compiled_kernels(); }

#endif
