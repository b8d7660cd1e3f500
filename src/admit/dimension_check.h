#ifndef LEGIBLE_ADMIT_DIMENSION_CHECK_H
#define LEGIBLE_ADMIT_DIMENSION_CHECK_H

#include <map>
#include <optional>
#include <vector>

#include "admit/dimension.h"
#include "formula/term_sum.h"

namespace legible {

// The unit that a subtree has of its own accord.
struct Measure {
  Unit unit;
  bool is_flexible = false;  // Its constants could give it any other.
};

// The measure of an operation, given those of its operands and supposing that they suit it.
Measure measure_of(const Tree& tree, std::size_t root, const Measure& left, const Measure& right);

// Gives the constants of a formula the units that make it dimensionally sound, keeping as many as
// it can pure numbers. Variables are columns. Each worker owns one.
class DimensionCheck {
 public:
  explicit DimensionCheck(const Units& units) : units_(units) {}

  // These give the number of constants that are not pure, or nothing if no units would do. In a sum
  // the coefficients count too, but not the intercept.
  std::optional<int> count(const TermSum& sum, const Unit& outcome);
  std::optional<int> count(const Tree& formula, const Unit& outcome);

  // The unit of a constant of the formula last counted.
  const Unit& unit_of(std::size_t node) const { return measures_[node].unit; }

 private:
  const Unit* decided_unit(const Node& node) const;
  void measure(const Tree& nodes);
  bool reconcile(const Tree& formula, const Unit& outcome, int& tries);
  bool impose(const Tree& nodes, std::size_t root, const Unit& wanted, bool is_shifted);

  const Units& units_;
  std::vector<Measure> measures_;
  std::map<std::size_t, Unit> decided_;  // For named constants that repeat.
  int count_ = 0;
};

}  // namespace legible

#endif
