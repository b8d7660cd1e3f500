#ifndef LEGIBLE_SUMS_WRITING_H
#define LEGIBLE_SUMS_WRITING_H

#include <vector>

#include "fit/report.h"
#include "sums/solver.h"

namespace legible::sums {

// The formula on the core scale. Under a log link it is one term.
TermSum whole_formula(const Sum& sum, bool has_intercept);

// A condition as a reader sees it.
struct Condition {
  Basis basis;
  std::vector<std::size_t> columns;  // One number, or the indicators of a set of levels.
  double value = 0.0;

  bool operator==(const Condition& other) const {
    return basis == other.basis && columns == other.columns && value == other.value;
  }
};

// Conditions are fitted and proved as arithmetic, and are written as further variables, numbered
// after the problem's own.
class Conditions {
 public:
  explicit Conditions(const Sources& sources) : sources_(sources) {}

  Tree core_of(const TermSum& sum);
  void abbreviate(Candidate& candidate);
  const std::vector<Condition>& all() const { return all_; }

 private:
  // `places` gets each node's new place, or none for a node inside a condition.
  Tree abbreviated(const Tree& tree, std::vector<std::size_t>* places = nullptr);

  const Sources& sources_;
  std::vector<Condition> all_;
};

}  // namespace legible::sums

#endif
