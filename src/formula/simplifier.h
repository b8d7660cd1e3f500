#ifndef LEGIBLE_FORMULA_SIMPLIFIER_H
#define LEGIBLE_FORMULA_SIMPLIFIER_H

#include <cstdint>
#include <optional>
#include <vector>

#include "formula/algebra.h"
#include "formula/algebra_writer.h"
#include "formula/bounds.h"

namespace legible {

// Simplifies a formula for a reader. Returns nothing if a constant is not finite.
std::optional<Tree> simplify(const Tree& tree);

// Simplifies the formulas of a search, without allocating once it is warm. Each worker owns one.
class Simplifier {
 public:
  explicit Simplifier(const OpSet& operators)
      : algebra_(true, operators), writer_(algebra_, operators) {}
  Simplifier(const Simplifier&) = delete;
  Simplifier& operator=(const Simplifier&) = delete;

  // Returns false if a constant is not finite. The other methods describe what was last read.
  bool read(const TermSum& sum);
  void write(TermSum& out);

  // Hashes of the terms without their coefficients; structure() also ignores inner constants.
  std::uint64_t hash() const;
  std::uint64_t structure() const;

  // The arguments are as in stays_bounded().
  bool is_bounded(const Domain& domain, int splits, bool trusts_roots) const;

 private:
  Algebra algebra_;
  AlgebraWriter writer_;
  std::vector<Algebra::Part> terms_;
  double intercept_ = 0.0;
  bool has_intercept_ = true;
};

}  // namespace legible

#endif
