#ifndef LEGIBLE_SUMS_FACTOR_H
#define LEGIBLE_SUMS_FACTOR_H

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "data/dataset.h"
#include "formula/tree.h"

namespace legible::sums {

// The functions of a predictor x, with at most one constant k, of which terms are products. Within
// a term they are written in this order.
enum class Basis : std::uint8_t {
  kLinear,
  kShifted,  // x - k
  kSquare,
  kParabola,  // (x - k)^2
  kRoot,
  kPower,
  kLog,
  kShiftedLog,  // log(x + k)
  kDecay,       // exp(-k * (x - origin))
  kCap,         // pmin(x, k)
  kRightHinge,  // pmax(x - k, 0)
  kLeftHinge,   // pmax(k - x, 0)
  kSaturating,  // x / (k + x)
  kEvolved,     // A term that the evolution found, in any predictors.
  kReciprocal,
  kAbove,
  kBelow,
  kEqual,
  kUnequal,
  kLevels,
};

constexpr std::size_t kNoPredictor = std::numeric_limits<std::size_t>::max();

struct Factor {
  Basis basis = Basis::kLinear;
  std::size_t predictor = kNoPredictor;
  double constant = 0.0;
  Tree tree;  // On the core scale.
  std::uint64_t hash = 0;

  bool is_step() const { return basis == Basis::kAbove || basis == Basis::kBelow; }
  bool is_kinked() const { return basis >= Basis::kCap && basis <= Basis::kLeftHinge; }
  // Whether it can be about zero on most rows.
  bool is_local() const { return is_kinked() || basis == Basis::kDecay || basis >= Basis::kAbove; }
  bool is_tunable() const;
};

Factor factor_from(Basis basis, std::size_t predictor, Tree tree, double constant = 0.0);
Factor numeric_factor(Basis basis, std::size_t predictor, std::size_t column, double constant,
                      double origin);
Factor levels_factor(std::size_t predictor, std::vector<std::size_t> columns);

// Multiplies `product`, which may be empty, by a subtree, without parentheses or a factor of 1.
void multiply_by(Tree& product, const Tree& nodes, std::size_t root);

// A product of factors. The empty one is the constant 1.
struct Term {
  std::vector<Factor> factors;
  // On the rows, once it has been evaluated: divided by `scale`, so that the largest size is 1.
  std::shared_ptr<const AlignedBuffer<double>> values;
  double scale = 1.0;
  double departure = 0.0;  // See fit/prior.h; only for a family that has a prior.
  // The hash of its sets of levels, if what they multiply is nearly constant, and otherwise 0.
  std::uint64_t mimicked = 0;

  // The sum of the factors' hashes.
  std::uint64_t hash() const;
  bool has(const Factor& factor) const;
  Term times(const Factor& factor) const;
  Term without(std::size_t factor) const;
  Tree tree() const;
};

}  // namespace legible::sums

#endif
