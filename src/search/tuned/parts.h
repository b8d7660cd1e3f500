#ifndef LEGIBLE_SEARCH_TUNED_PARTS_H
#define LEGIBLE_SEARCH_TUNED_PARTS_H

#include <cstddef>

#include "formula/operator_lists.h"
#include "formula/term_sum.h"
#include "support/random.h"

namespace legible {

// The supply of small subtrees from which variation builds.
class Parts {
 public:
  Parts(const OpSet& allowed, std::size_t variables) : operators_(allowed), variables_(variables) {}

  const OperatorLists& operators() const { return operators_; }
  std::size_t variables() const { return variables_; }
  bool allows(Op op) const { return operators_.set.has(op); }

  // Arithmetic, and above all multiplication, is likelier than the rest.
  Op random_binary(Random& random) const;

  // A new tree with this many operations, and variables for leaves.
  void push_random(Tree& out, std::size_t operations, Random& random) const;

  // A variable, a small new tree, or a piece of a formula that has proved itself.
  void push_any(Tree& out, const Tree& own, const Tree& donor, Random& random) const;

 private:
  OperatorLists operators_;
  std::size_t variables_;
};

// Replaces the subtree at `node` with the last subtree of `piece`.
void replace_subtree(TermSum& sum, std::size_t node, const Tree& piece, Tree& scratch);

}  // namespace legible

#endif
