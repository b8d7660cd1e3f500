#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "formula/kernels.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define LEGIBLE_TARGET

namespace legible {
namespace {
constexpr std::size_t kVectorBytes = 16;

// A loop over std::sqrt stays scalar, because it has to set errno.
#if defined(__SSE2__)
inline __m128 vector_sqrt(__m128 x) { return _mm_sqrt_ps(x); }
inline __m128d vector_sqrt(__m128d x) { return _mm_sqrt_pd(x); }
#elif defined(__aarch64__)
inline float32x4_t vector_sqrt(float32x4_t x) { return vsqrtq_f32(x); }
inline float64x2_t vector_sqrt(float64x2_t x) { return vsqrtq_f64(x); }
#else
template <typename Vector>
Vector vector_sqrt(Vector x) {
  for (std::size_t lane = 0; lane < sizeof x / sizeof x[0]; ++lane) x[lane] = std::sqrt(x[lane]);
  return x;
}
#endif

#if defined(__SSE2__)
inline bool any_top_bit(__m128 x) { return _mm_movemask_ps(x) != 0; }
inline bool any_top_bit(__m128d x) { return _mm_movemask_pd(x) != 0; }
#else
template <typename Vector>
bool any_top_bit(Vector x) {
  constexpr std::uint64_t kTopBits = sizeof x[0] == 4 ? 0x8000000080000000U : 0x8000000000000000U;
  std::array<std::uint64_t, 2> halves{};
  std::memcpy(halves.data(), &x, sizeof x);
  return ((halves[0] | halves[1]) & kTopBits) != 0;
}
#endif
}  // namespace
}  // namespace legible

#include "formula/kernel_loops.h"

const legible::KernelSet& legible::baseline_kernels() { return compiled_kernels(); }
