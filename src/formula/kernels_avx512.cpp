#include "formula/kernels.h"

#if defined(LEGIBLE_WIDE_KERNELS) && !defined(_WIN32)

#include <immintrin.h>

#define LEGIBLE_TARGET __attribute__((target("avx512f,avx512dq,fma")))

namespace legible {
namespace {
constexpr std::size_t kVectorBytes = 64;
LEGIBLE_TARGET inline __m512 vector_sqrt(__m512 x) { return _mm512_maskz_sqrt_ps(0xFFFF, x); }
LEGIBLE_TARGET inline __m512d vector_sqrt(__m512d x) { return _mm512_maskz_sqrt_pd(0xFF, x); }
LEGIBLE_TARGET inline bool any_top_bit(__m512 x) {
  return _mm512_movepi32_mask(_mm512_castps_si512(x)) != 0;
}
LEGIBLE_TARGET inline bool any_top_bit(__m512d x) {
  return _mm512_movepi64_mask(_mm512_castpd_si512(x)) != 0;
}
}  // namespace
}  // namespace legible

#include "formula/kernel_loops.h"

const legible::KernelSet& legible::avx512_kernels() { return compiled_kernels(); }

#endif
