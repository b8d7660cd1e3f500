#ifndef LEGIBLE_SEARCH_TUNED_DIMENSION_REPAIR_H
#define LEGIBLE_SEARCH_TUNED_DIMENSION_REPAIR_H

#include "admit/dimension_check.h"
#include "search/tuned/dimension_groups.h"

namespace legible {

// Makes formulas on the search scale dimensionally sound. Where units clash it multiplies by a
// product of variables, or else leaves the clash to a constant. Each worker owns one.
class DimensionRepair {
 public:
  // If `is_dimensionless`, variables are used wherever they can be. Otherwise that is decided for
  // each formula.
  DimensionRepair(const DimensionGroups& groups, const Unit& outcome, bool is_dimensionless)
      : groups_(groups), outcome_(outcome), is_dimensionless_(is_dimensionless) {}

  const DimensionGroups& groups() const { return groups_; }
  const Unit& outcome() const { return outcome_; }

  // Call this before each formula is varied.
  void choose_method(Random& random, bool has_pure_numbers);
  bool is_dimensionless() const { return is_dimensionless_; }
  bool uses_variables() const { return uses_variables_; }

  void repair(TermSum& sum, Random& random);
  // Repairs a single subtree, and gives it the wanted dimension if variables can.
  void conform(Tree& piece, const Unit& wanted, Random& random);
  Unit unit_of(const Tree& nodes, std::size_t root) const { return measure(nodes, root).unit; }

 private:
  Measure measure(const Tree& nodes, std::size_t root) const;
  Measure rebuild(const Tree& nodes, std::size_t root, Random& random);
  void multiply_to(Measure& last, const Unit& wanted, Random& random);
  void convert(Measure& last, const Unit& wanted, Random& random);
  void convert_left(Measure& left, const Unit& wanted, Random& random);

  const DimensionGroups& groups_;
  Unit outcome_;
  bool is_dimensionless_;
  bool uses_variables_ = true;
  DimensionGroups::Monomial monomial_;
  Tree out_;
  Tree held_;
};

}  // namespace legible

#endif
