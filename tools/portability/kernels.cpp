// Each operator's vector kernel against the system's maths library.
#include "formula/kernels.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "check.h"
#include "formula/operators.h"
#include "support/random.h"

namespace legible::portability {

namespace {

constexpr std::size_t kRows = 4096;

// Both signs of sizes from 0.001 to 30, and some whole numbers.
template <typename T>
std::vector<T> operands(Random random) {
  std::vector<T> values(kRows);
  for (T& value : values) {
    const double size = std::exp(random.uniform(-7.0, 3.4));
    value = static_cast<T>((random.chance(0.1) ? std::round(size) : size) *
                           (random.chance(0.3) ? -1 : 1));
  }
  return values;
}

template <typename T>
void check_operators(const Kernels<T>& kernels, double tolerance, const std::string& precision) {
  const std::vector<T> left = operands<T>(Random(1));
  const std::vector<T> right = operands<T>(Random(2));
  std::vector<T> out(kRows);
  for (const OperatorEntry& entry : kOperators) {
    if (entry.calculus.value == nullptr) continue;
    kernels.apply.at(index_of(entry.op))(out.data(), {left.data()}, {right.data()}, kRows);
    std::size_t wrong = 0;
    for (std::size_t row = 0; row < kRows; ++row) {
      const double exact = entry.calculus.value(left[row], right[row]);
      const bool agrees =
          std::abs(exact) <= std::numeric_limits<T>::max()
              ? std::abs(out[row] - exact) <= tolerance * std::max(std::abs(exact), 1.0)
              : !std::isfinite(out[row]);
      wrong += agrees ? 0 : 1;
    }
    expect(wrong == 0, std::string(entry.spelling.name) + " agrees with libm in " + precision +
                           " precision, but not on " + std::to_string(wrong) + " rows");
  }
}

template <typename T>
void check_dot_product(const Kernels<T>& kernels, double tolerance) {
  const std::vector<T> values = operands<T>(Random(3));
  double exact = 0.0;
  for (const double value : values) exact += value * value;
  double sum = 0.0;
  const T* const column = values.data();
  kernels.dots(&sum, column, &column, 1, kRows);
  expect(std::abs(sum - exact) <= tolerance * exact, "a dot product agrees with a plain loop");
}

}  // namespace

void check_kernels(InstructionSet instruction_set) {
  const KernelSet& kernels = kernels_for(instruction_set);
  check_operators(kernels.single, 2e-5, "single");
  check_operators(kernels.precise, 1e-13, "double");
  check_dot_product(kernels.single, 2e-5);
  check_dot_product(kernels.precise, 1e-13);
}

}  // namespace legible::portability
