// The moves of Mutator that add, drop and regroup whole terms.
#include <cmath>

#include "search/tuned/mutator.h"

namespace legible {

namespace {

// A random factor above the line of a product.
std::size_t random_factor(const Tree& nodes, std::size_t root, Random& random) {
  while (is_product(nodes[root].op)) {
    const bool right = nodes[root].op == Op::kMultiply && random.chance(0.5);
    root = right ? root - 1 : left_of(nodes, root);
  }
  return root;
}

}  // namespace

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

// Adds a term's near relative, such as x * z beside x.
void Mutator::vary_term(Context& at) {
  start_piece(at.sum.nodes, at.random.pick(at.sum.terms).root);
  at.sum.add_term(piece_, piece_.size() - 1, 1e-3);
  const std::size_t node = at.sum.nodes.size() - 1;
  if (at.random.chance(0.6)) return combine_at(at, node);
  piece_.clear();
  parts_.push_random(piece_, 0, at.random);
  replace(at, node - at.random.below(at.sum.nodes[node].length));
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

// s * (a + b) becomes the two terms s * a and s * b.
void Mutator::split_term(Context& at) {
  const TermSum::Term term = at.random.pick(at.sum.terms);
  const std::size_t sum = random_factor(at.sum.nodes, term.root, at.random);
  if (!is_sum(at.sum.nodes[sum].op)) return change_node(at);
  const double sign = at.sum.nodes[sum].op == Op::kAdd ? 1.0 : -1.0;
  start_piece(at.sum.nodes, term.root);
  splice(scratch_, piece_, sum - first_of(at.sum.nodes, term.root), at.sum.nodes, sum - 1);
  at.sum.add_term(scratch_, scratch_.size() - 1, sign * term.coefficient);
  start_piece(at.sum.nodes, left_of(at.sum.nodes, sum));
  replace(at, sum);
}

// s * a + c * b becomes s * (a + c * b / s), which is shorter whenever b has the factor s too.
void Mutator::factor_terms(Context& at) {
  const std::size_t count = at.sum.terms.size();
  if (count < 2) return insert_operation(at);
  const std::size_t first = at.random.below(count);
  const std::size_t second = (first + 1 + at.random.below(count - 1)) % count;
  const TermSum::Term a = at.sum.terms[first];
  const TermSum::Term b = at.sum.terms[second];
  const Tree& nodes = at.sum.nodes;
  const std::size_t shared =
      at.random.chance(0.3) ? a.root : random_factor(nodes, a.root, at.random);
  const double ratio = b.coefficient / a.coefficient;
  start_piece(nodes, shared);
  for (const std::size_t root : {a.root, b.root}) {
    push_subtree(piece_, nodes, root);
    push_subtree(piece_, nodes, shared);
    push_op(piece_, Op::kDivide);
  }
  push_operation(Op::kMultiply, at.random.chance(0.3) ? std::copysign(1.0, ratio) : ratio);
  push_op(piece_, Op::kAdd);
  push_op(piece_, Op::kMultiply);
  replace(at, a.root);
  at.sum.remove_term(second);
}

// Makes the whole formula one operand of something larger.
void Mutator::change_whole(Context& at) {
  write_core(at.sum, piece_);
  at.sum.clear();
  at.sum.add_term(piece_, piece_.size() - 1, 1.0);
  const std::size_t root = at.sum.nodes.size() - 1;
  if (at.random.chance(0.4)) return wrap_at(at, root);
  if (at.random.chance(0.3)) {
    const Spread spread = spread_of_piece();
    push_operation(Op::kAdd, spread.sd * 2 * at.random.bell() - spread.mean);
    replace(at, root);
  }
  combine_at(at, at.sum.nodes.size() - 1);
}

}  // namespace legible
