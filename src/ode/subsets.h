#ifndef LEGIBLE_ODE_SUBSETS_H
#define LEGIBLE_ODE_SUBSETS_H

#include <cstdint>
#include <vector>

#include "formula/kernels.h"

namespace legible::ode {

constexpr std::size_t kWidestBlock = 4;
constexpr int kNoDegree = 1000;

// A linear regression whose columns come in blocks: a term, and its slopes by the logarithms of its
// inner numbers.
struct Regression {
  struct Block {
    std::size_t first;
    std::size_t width;
    double price;
    std::uint64_t structure;  // A subset has one block of each at most.
    int degree;               // Of a product of whole powers. Otherwise it is kNoDegree.
  };

  const Kernels<double>* kernels = nullptr;
  std::size_t rows = 0;
  std::size_t stride = 0;     // Padded.
  std::vector<double> cells;  // By row: the held columns, the blocks, and the target.
  std::size_t held = 0;       // How many columns every subset has.
  std::vector<Block> blocks;
  std::size_t target = 0;
  double evidence = 0.0;  // In independent rows.
  double floor = 0.0;     // A smaller sum of squares is rounding.
};

struct Subset {
  std::vector<std::size_t> blocks;
  double squares = 0.0;
  double nats = 0.0;
  bool is_polynomial = true;
  std::vector<double> coefficients = {};  // Of the held columns, and then of the blocks'.
};

// The subsets with the shortest descriptions, and the best of each size with and without curves, by
// a beam search that also grows `present` and each subset that lacks one block of it. The shortest
// is first. A slope stays out if it would move its number by more than the share `longest_step`.
std::vector<Subset> best_subsets(const Regression& regression,
                                 const std::vector<std::size_t>& present, std::size_t per_size,
                                 double longest_step, double& work);

}  // namespace legible::ode

#endif
