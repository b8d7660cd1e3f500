#ifndef LEGIBLE_FORMULA_MODEL_H
#define LEGIBLE_FORMULA_MODEL_H

#include <vector>

#include "formula/template.h"

namespace legible {

// A filled template whose constants are each shared or set by group. A plain formula is the open
// template with one group.
struct Model {
  // One for each group. Once fitted they differ only in their numbers. Before that, any after the
  // first only offer starting values.
  std::vector<Filling> groups;
  // For each value of the equation, whether it differs by group. Empty until that is decided.
  std::vector<bool> differs = {};

  TermSum& hole(std::size_t index = 0) { return groups.front().holes[index]; }
  const TermSum& hole(std::size_t index = 0) const { return groups.front().holes[index]; }
  std::size_t count_holes() const { return groups.front().holes.size(); }
  std::size_t count_differing() const;

  // Changes the structure of a hole, in every group.
  template <typename Change>
  void edit(std::size_t index, const Change& change) {
    for (Filling& filling : groups) change(filling.holes[index]);
    differs.clear();
  }
};

// The median of each value over `rows` rows of them.
std::vector<double> typical_values(const std::vector<double>& values, std::size_t rows);
// The filling that a new group gets.
Filling typical_filling(const Template& pattern, const Model& model);
// The formula that the gate and the user see.
TermSum as_formula(const Template& pattern, const Filling& filling);
Tree core_of(const Template& pattern, const Model& model);

}  // namespace legible

#endif
