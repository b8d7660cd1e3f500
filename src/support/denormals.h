#ifndef LEGIBLE_SUPPORT_DENORMALS_H
#define LEGIBLE_SUPPORT_DENORMALS_H

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace legible {

// While it lives, this thread's arithmetic rounds denormal results to zero. On x86 each would cost
// a hundred cycles.
class WithoutDenormals {
 public:
#ifdef __SSE2__
  WithoutDenormals() : usual_(_mm_getcsr()) { _mm_setcsr(usual_ | _MM_FLUSH_ZERO_ON); }
  ~WithoutDenormals() { _mm_setcsr(usual_); }
#else
  WithoutDenormals() = default;
  ~WithoutDenormals() = default;
#endif
  WithoutDenormals(const WithoutDenormals&) = delete;
  WithoutDenormals& operator=(const WithoutDenormals&) = delete;

 private:
#ifdef __SSE2__
  unsigned usual_;
#endif
};

}  // namespace legible

#endif
