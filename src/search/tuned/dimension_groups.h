#ifndef LEGIBLE_SEARCH_TUNED_DIMENSION_GROUPS_H
#define LEGIBLE_SEARCH_TUNED_DIMENSION_GROUPS_H

#include <optional>
#include <vector>

#include "admit/dimension.h"
#include "data/scaling.h"
#include "formula/tree.h"
#include "support/random.h"

namespace legible {

// Products of powers of the search's variables that have a given dimension, as in Buckingham's
// theorem. Workers share it.
class DimensionGroups {
 public:
  struct Factor {
    std::size_t variable;
    double exponent;  // Whole, or a number of halves.
  };
  using Monomial = std::vector<Factor>;

  DimensionGroups(const Units& units, const Scaling& scaling, const OpSet& operators);

  const Unit& unit_of(std::size_t variable) const { return units_[variable]; }
  // The shortest products that are pure numbers, such as v / c, and their reciprocals.
  const std::vector<Tree>& groups() const { return groups_; }

  bool reaches(const Unit& wanted) const;
  // Sets `out` to one of the shorter products with the dimension of `wanted`, if it finds one.
  bool draw(const Unit& wanted, Random& random, Monomial& out) const;

  // Multiplies the last subtree of `tree`.
  static void multiply(Tree& tree, const Monomial& by);

 private:
  // Variables whose dimensions are independent and make all the others. Row k of `solver` gives the
  // exponent of variable k.
  struct Basis {
    std::vector<std::size_t> variables;
    std::vector<Unit> solver;
  };

  Basis basis_among(const std::vector<std::size_t>& order) const;
  bool solve(const Basis& basis, const Unit& wanted, Monomial& out) const;
  void find_groups();

  bool has_roots_;
  std::vector<Unit> units_;
  std::vector<Basis> bases_;
  std::vector<Tree> groups_;
};

}  // namespace legible

#endif
