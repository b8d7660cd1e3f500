#ifndef LEGIBLE_SEARCH_TUNED_PARTS_H
#define LEGIBLE_SEARCH_TUNED_PARTS_H

#include <cstddef>

#include "formula/operator_lists.h"
#include "formula/term_sum.h"
#include "search/tuned/dimension_repair.h"
#include "support/random.h"

namespace legible {

// The supply of small subtrees from which variation builds.
class Parts {
 public:
  // `repair` is null for a problem without units.
  Parts(const OpSet& allowed, std::size_t variables, DimensionRepair* repair);

  void confine(const std::vector<std::size_t>& variables) { variables_ = variables; }

  // Null unless the formula in hand is to be made sound with variables.
  DimensionRepair* repair() const {
    return repair_ != nullptr && repair_->uses_variables() ? repair_ : nullptr;
  }
  const OperatorLists& operators() const { return operators_; }
  const std::vector<std::size_t>& variables() const { return variables_; }
  bool allows(Op op) const { return operators_.set.has(op); }

  // Arithmetic, and above all multiplication, is likelier than the rest.
  Op random_binary(Random& random) const;

  // A new tree with this many operations, and for leaves variables or their pure groups.
  void push_random(Tree& out, std::size_t operations, Random& random) const;

  // A variable, a small new tree, or a piece of a formula that has proved itself.
  void push_any(Tree& out, const Tree& own, const Tree& donor, Random& random) const;

 private:
  OperatorLists operators_;
  std::vector<std::size_t> variables_;
  DimensionRepair* repair_;
};

// Replaces the subtree at `node` with the last subtree of `piece`.
void replace_subtree(TermSum& sum, std::size_t node, const Tree& piece, Tree& scratch);

}  // namespace legible

#endif
