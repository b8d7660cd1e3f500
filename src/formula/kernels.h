#ifndef LEGIBLE_FORMULA_KERNELS_H
#define LEGIBLE_FORMULA_KERNELS_H

#include <array>
#include <cstddef>
#include <type_traits>

#include "data/dataset.h"
#include "formula/op.h"

// AVX2 and, except on Windows, AVX-512: older compilers there cannot describe its extra registers.
#ifdef __x86_64__
#define LEGIBLE_WIDE_KERNELS
#endif

namespace legible {

// Row i is data[i & mask]: a column, or kRowMultiple copies of a constant under a mask of 0.
template <typename T>
struct Operand {
  const T* data = nullptr;
  std::size_t mask = ~std::size_t{0};
};

// The loops over rows, for one precision and one instruction set. Outputs must not overlap inputs
// of `apply`.
template <typename T>
struct Kernels {
  using Apply = void (*)(T* out, Operand<T> left, Operand<T> right, std::size_t rows);
  // Loss::pose() in one loop. `prior` has the rows' own root weights.
  using Pose = double (*)(T* root_weights, T* residuals, const T* predictor, const T* outcome,
                          const T* prior, T parameter, std::size_t rows);

  std::array<Apply, kOpCount> apply;
  // Steps of the chain rule. A row without a finite derivative counts as flat.
  Apply chain_multiply;
  Apply chain_divide;
  // out = (values - shift) * weights
  void (*weigh)(T* out, Operand<T> values, T shift, const T* weights, std::size_t rows);
  // out += factor * values
  void (*add_scaled)(T* out, T factor, const T* values, std::size_t rows);
  // sums[k] += the dot product of `column` and others[k]
  void (*dots)(double* sums, const T* column, const T* const* others, std::size_t count,
               std::size_t rows);
  // With f = (values - shift) * weights, adds f . weights, f . f and f . target to `sums`.
  void (*moments)(double* sums, Operand<T> values, T shift, const T* weights, const T* target,
                  std::size_t rows);
  // The commonest losses: two classes under the logit, counts under the logarithm, and Student's t
  // with 3 degrees of freedom, whose parameter is one over three times its squared scale.
  Pose pose_logit;
  Pose pose_log_count;
  Pose pose_student;
};

struct KernelSet {
  Kernels<float> single;
  Kernels<double> precise;
};

InstructionSet widest_instruction_set();

// Falls back to the widest set that this processor has.
const KernelSet& kernels_for(InstructionSet wanted);

template <typename T>
const Kernels<T>& kernels_of(const Dataset<T>& data) {
  if constexpr (std::is_same_v<T, float>) {
    return kernels_for(data.instruction_set).single;
  } else {
    return kernels_for(data.instruction_set).precise;
  }
}

const KernelSet& baseline_kernels();
#ifdef LEGIBLE_WIDE_KERNELS
const KernelSet& avx2_kernels();
const KernelSet& avx512_kernels();
#endif

}  // namespace legible

#endif
