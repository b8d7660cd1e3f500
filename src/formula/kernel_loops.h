// The loops behind Kernels, written once for every instruction set: see kernel_math.h.
#ifndef LEGIBLE_FORMULA_KERNEL_LOOPS_H
#define LEGIBLE_FORMULA_KERNEL_LOOPS_H

#include <cmath>
#include <utility>

#include "formula/kernel_losses.h"
#include "formula/kernel_operators.h"
#include "formula/kernels.h"

namespace legible {
namespace {

// Sums over rows. They go a vector at a time, since their rounding decides a seeded search's path.
template <typename T>
struct Sums {
  using M = Math<T, kVectorBytes>;
  using Vector = typename M::Vector;
  static constexpr std::size_t kLanes = M::kLanes;

  // Several products share each load of `column`, and hide one another's latency.
  template <std::size_t... K>
  static LEGIBLE_INLINE void dot_tile(double* sums, const T* column, const T* const* others,
                                      std::size_t rows, std::index_sequence<K...> /*tile*/) {
    std::array<Vector, sizeof...(K)> partial{};
    for (std::size_t row = 0; row < rows; row += kLanes) {
      const Vector shared = M::load(column + row);
      ((std::get<K>(partial) += shared * M::load(others[K] + row)), ...);
    }
    ((sums[K] += M::total(std::get<K>(partial))), ...);
  }

  template <std::size_t Tile = 6>
  static LEGIBLE_TARGET void dots(double* sums, const T* column, const T* const* others,
                                  std::size_t count, std::size_t rows) {
    for (; count >= Tile; count -= Tile, sums += Tile, others += Tile) {
      dot_tile(sums, column, others, rows, std::make_index_sequence<Tile>{});
    }
    if constexpr (Tile > 1) {
      if (count > 0) dots<Tile - 1>(sums, column, others, count, rows);
    }
  }

  static LEGIBLE_TARGET void moments(double* sums, Operand<T> values, T shift, const T* weights,
                                     const T* target, std::size_t rows) {
    Vector first{};
    Vector second{};
    Vector mixed{};
    for (std::size_t row = 0; row < rows; row += kLanes) {
      const Vector weight = M::load(weights + row);
      const Vector value = (M::load(values.data + (row & values.mask)) - shift) * weight;
      first += value * weight;
      second += value * value;
      mixed += value * M::load(target + row);
    }
    sums[0] += M::total(first);
    sums[1] += M::total(second);
    sums[2] += M::total(mixed);
  }
};

template <typename T>
struct Loops {
  // Each step of a loop takes a cache line, however many vectors that is.
  static constexpr std::size_t kStepBytes = kRowMultiple * sizeof(float);
  using M = Math<T, kStepBytes>;
  using Vector = typename M::Vector;
  static constexpr std::size_t kLanes = M::kLanes;

  static LEGIBLE_INLINE Vector at(Operand<T> operand, std::size_t row) {
    return M::load(operand.data + (row & operand.mask));
  }

  template <Op Operation>
  static LEGIBLE_INLINE Vector compute(Vector a, [[maybe_unused]] Vector b) {
    if constexpr (is_leaf(Operation)) {
      return a;
    } else {
      return Operations<T, kStepBytes>::of(Is<Operation>{}, a, b);
    }
  }

  template <Op Operation>
  static LEGIBLE_TARGET void apply(T* out, Operand<T> left, Operand<T> right, std::size_t rows) {
    if constexpr (Operation == Op::kPower) {
      if (right.mask == 0 && raise_by_halves(out, left, right.data[0], rows)) return;
    }
    constexpr bool kPeriodic = is_periodic(Operation);
    [[maybe_unused]] typename M::Marks marks{};
    for (std::size_t row = 0; row < rows; row += kLanes) {
      const Vector a = at(left, row);
      store(out + row, compute<Operation>(a, is_binary(Operation) ? at(right, row) : a));
      if constexpr (Operation == Op::kPower)
        marks |= M::mark_beyond(M::load(out + row), M::kInfinity);
      if constexpr (kPeriodic) marks |= M::mark_beyond(a, Precision<T>::kLargestAngle);
    }
    if constexpr (kPeriodic) {
      if (M::any(marks)) mend_huge_angles<Operation>(out, left, rows);
    }
    if constexpr (Operation == Op::kPower) {
      if (M::any(marks)) mend_special_powers(out, left, right, rows);
    }
  }

  // Small whole and half powers need no logarithm. Returns false for any other.
  static LEGIBLE_TARGET bool raise_by_halves(T* out, Operand<T> bases, T exponent,
                                             std::size_t rows) {
    if (!(exponent > 0 && exponent <= 8) || 2 * exponent != std::floor(2 * exponent)) return false;
    const int halves = static_cast<int>(2 * exponent);
    for (std::size_t row = 0; row < rows; row += kLanes) {
      const Vector base = at(bases, row);
      Vector result = halves % 2 == 0 ? M::all(1) : vector_sqrt(base);
      for (int left = halves / 2; left > 0; --left) result = result * base;
      store(out + row, result);
    }
    return true;
  }

  static LEGIBLE_INLINE bool any_huge(Vector magnitudes) {
    return M::any_above(magnitudes, Precision<T>::kLargestAngle);
  }

  template <Op Operation>
  static LEGIBLE_TARGET void mend_huge_angles(T* out, Operand<T> angles, std::size_t rows) {
    for (std::size_t first = 0; first < rows; first += kLanes) {
      if (!any_huge(M::finite_or_zero(M::abs(at(angles, first))))) continue;
      for (std::size_t row = first; row < first + kLanes; ++row) {
        const T angle = angles.data[row & angles.mask];
        if (std::abs(angle) > Precision<T>::kLargestAngle) {
          out[row] = static_cast<T>(apply_op(Operation, angle, 0.0));
        }
      }
    }
  }

  static void mend_special_powers(T* out, Operand<T> left, Operand<T> right, std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row) {
      if (!std::isnan(out[row])) continue;
      const T base = left.data[row & left.mask];
      const T exponent = right.data[row & right.mask];
      // Zeros are common in data, and libm is slow to refuse a negative base.
      if (base == 0 && exponent > 0) {
        out[row] = 0;
      } else if (!(base < 0) || exponent == std::floor(exponent) || std::isinf(base)) {
        out[row] = std::pow(base, exponent);
      }
    }
  }

  template <Op Operation>
  static LEGIBLE_TARGET void chain(T* out, Operand<T> left, Operand<T> right, std::size_t rows) {
    for (std::size_t row = 0; row < rows; row += kLanes) {
      store(out + row, M::finite_or_zero(compute<Operation>(at(left, row), at(right, row))));
    }
  }

  static LEGIBLE_TARGET void weigh(T* out, Operand<T> values, T shift, const T* weights,
                                   std::size_t rows) {
    for (std::size_t row = 0; row < rows; row += kLanes) {
      store(out + row, (at(values, row) - shift) * M::load(weights + row));
    }
  }

  static LEGIBLE_TARGET void add_scaled(T* out, T factor, const T* values, std::size_t rows) {
    for (std::size_t row = 0; row < rows; row += kLanes) {
      store(out + row, M::load(out + row) + factor * M::load(values + row));
    }
  }

  template <std::size_t... Index>
  static constexpr Kernels<T> table(std::index_sequence<Index...> /*operations*/) {
    return {{&apply<static_cast<Op>(Index)>...},
            &chain<Op::kMultiply>,
            &chain<Op::kDivide>,
            &weigh,
            &add_scaled,
            &Sums<T>::template dots<>,
            &Sums<T>::moments,
            &Losses<T>::template pose<typename Losses<T>::Logit>,
            &Losses<T>::template pose<typename Losses<T>::LogCount>,
            &Losses<T>::template pose<typename Losses<T>::Student>};
  }
};

inline const KernelSet& compiled_kernels() {
  static constexpr KernelSet kSet = {Loops<float>::table(std::make_index_sequence<kOpCount>{}),
                                     Loops<double>::table(std::make_index_sequence<kOpCount>{})};
  return kSet;
}

}  // namespace
}  // namespace legible

#endif
