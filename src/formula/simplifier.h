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
  explicit Simplifier(Notation notation) : writer_(algebra_, notation) {}
  Simplifier(const Simplifier&) = delete;
  Simplifier& operator=(const Simplifier&) = delete;

  // Returns false if a constant is not finite. The other methods describe what was last read.
  bool read(const TermSum& sum);
  void write(TermSum& out);

  // Hashes of the terms without their coefficients; shape() also ignores inner constants.
  std::uint64_t hash() const;
  std::uint64_t shape() const;

  bool is_bounded(const Domain& domain) const;

 private:
  Algebra algebra_{true};
  AlgebraWriter writer_;
  std::vector<Algebra::Part> terms_;
  double intercept_ = 0.0;
  bool has_intercept_ = true;
};

}  // namespace legible

#endif
