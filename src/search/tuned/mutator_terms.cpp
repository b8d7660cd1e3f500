// The moves of Mutator that add, drop and regroup whole terms.
#include <cmath>

#include "search/tuned/mutator.h"

namespace legible {

void Mutator::add_term(Context& at) {
  if (at.random.chance(0.4)) {
    start_piece(at.donor.nodes, at.random.pick(at.donor.terms).root);
  } else {
    piece_.clear();
    parts_.push_any(piece_, at.sum.nodes, at.donor.nodes, at.random);
  }
  at.sum.add_term(piece_, piece_.size() - 1, 1e-3);
}

void Mutator::drop_term(Context& at) {
  if (at.sum.terms.size() < 2) return remove_operation(at);
  at.sum.remove_term(at.random.below(at.sum.terms.size()));
}

void Mutator::swap_term(Context& at) {
  const std::size_t old_term = at.random.below(at.sum.terms.size());
  add_term(at);
  at.sum.remove_term(old_term);
}

// Two terms come to share one coefficient.
void Mutator::tie_terms(Context& at) {
  if (at.sum.terms.size() < 2) return insert_operation(at);
  const std::size_t second = 1 + at.random.below(at.sum.terms.size() - 1);
  const TermSum::Term a = at.sum.terms[at.random.below(second)];
  const TermSum::Term b = at.sum.terms[second];
  start_piece(at.sum.nodes, a.root);
  push_subtree(piece_, at.sum.nodes, b.root);
  push_op(piece_, a.coefficient * b.coefficient < 0 ? Op::kSubtract : Op::kAdd);
  at.sum.remove_term(second);
  replace(at, a.root);
}

}  // namespace legible
