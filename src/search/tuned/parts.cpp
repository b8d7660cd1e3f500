#include "search/tuned/parts.h"

#include <numeric>

namespace legible {

Parts::Parts(const OpSet& allowed, std::size_t variables, DimensionRepair* repair)
    : operators_(allowed), variables_(variables), repair_(repair) {
  std::iota(variables_.begin(), variables_.end(), 0);
}

Op Parts::random_binary(Random& random) const {
  if (operators_.binary.empty() || (allows(Op::kMultiply) && random.chance(0.2))) {
    return Op::kMultiply;
  }
  // A variable exponent is rarely wanted, and constant ones have moves of their own.
  Op op = random.pick(operators_.binary);
  for (int tries = 0; tries < 2 && op == Op::kPower; ++tries) op = random.pick(operators_.binary);
  return op;
}

void Parts::push_random(Tree& out, std::size_t operations, Random& random) const {
  if (operations == 0 && repair() != nullptr && !repair_->groups().groups().empty() &&
      random.chance(0.5)) {
    const Tree& group = random.pick(repair_->groups().groups());
    push_subtree(out, group, group.size() - 1);
  } else if (operations == 0) {
    push_variable(out, random.pick(variables_));
  } else if (!operators_.unary.empty() && (operators_.binary.empty() || random.chance(0.3))) {
    push_random(out, operations - 1, random);
    push_op(out, random.pick(operators_.unary));
  } else {
    const std::size_t on_left = random.below(operations);
    push_random(out, on_left, random);
    push_random(out, operations - 1 - on_left, random);
    push_op(out, random_binary(random));
  }
}

void Parts::push_any(Tree& out, const Tree& own, const Tree& donor, Random& random) const {
  const double draw = random.uniform();
  if (draw < 0.35) {
    push_random(out, 0, random);
  } else if (draw < 0.55) {
    push_random(out, 1 + random.below(2), random);
  } else {
    const Tree& source = random.chance(0.35) ? own : donor;
    std::size_t root = random.below(source.size());
    if (source[root].op == Op::kConstant) root = source.size() - 1;
    push_subtree(out, source, root);
  }
}

void replace_subtree(TermSum& sum, std::size_t node, const Tree& piece, Tree& scratch) {
  splice(scratch, sum.nodes, node, piece, piece.size() - 1);
  sum.nodes.swap(scratch);
  sum.relocate_roots();
}

}  // namespace legible
