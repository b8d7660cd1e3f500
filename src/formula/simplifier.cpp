#include "formula/simplifier.h"

#include <algorithm>

#include "support/random.h"

namespace legible {

std::optional<Tree> simplify(const Tree& tree) {
  Algebra algebra(false);
  const Algebra::Part whole = algebra.read(tree, tree.size() - 1);
  if (!algebra.finite()) return std::nullopt;
  Tree out;
  AlgebraWriter(algebra, OpSet::all()).write(whole, out);
  return out;
}

bool Simplifier::read(const TermSum& sum) {
  algebra_.clear();
  algebra_.read_terms(sum, terms_, intercept_);
  has_intercept_ = sum.has_intercept;
  return algebra_.finite();
}

void Simplifier::write(TermSum& out) {
  out.clear();
  out.intercept = intercept_;
  out.has_intercept = has_intercept_;
  for (const Algebra::Part& term : terms_) {
    const std::size_t first = out.nodes.size();
    out.close_term(writer_.write_term(term, out.nodes));
    // The 1 of `1 / x` would only repeat the coefficient.
    if (algebra_.form(term.form).reciprocal) out.nodes[first].fixed = true;
  }
}

std::uint64_t Simplifier::hash() const {
  std::uint64_t hash = 0;
  for (const Algebra::Part& term : terms_) hash = hash_combine(hash, algebra_.form(term.form).hash);
  return hash;
}

std::uint64_t Simplifier::structure() const {
  std::uint64_t hash = 0;
  for (const Algebra::Part& term : terms_)
    hash = hash_combine(hash, algebra_.form(term.form).structure);
  return hash;
}

bool Simplifier::is_bounded(const Domain& domain, int splits, bool trusts_roots) const {
  return std::all_of(terms_.begin(), terms_.end(), [&](const Algebra::Part& term) {
    return stays_bounded(algebra_, term.form, domain, splits, trusts_roots);
  });
}

}  // namespace legible
