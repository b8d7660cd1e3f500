#ifndef LEGIBLE_ADMIT_ARTEFACTS_H
#define LEGIBLE_ADMIT_ARTEFACTS_H

#include <vector>

#include "admit/rules.h"
#include "data/probes.h"
#include "formula/evaluator.h"
#include "formula/term_sum.h"

namespace legible {

// Looks for what a formula does between the rows that the rows cannot vouch for. Formulas are on
// the search scale. Each worker owns one.
class ArtefactCheck {
 public:
  ArtefactCheck(const Dataset<float>& rows, const Probes& probes);

  Objection find(const TermSum& sum);

 private:
  template <typename Visit>
  void visit_rows(const Tree& nodes, std::size_t root, const Visit& visit);
  bool is_too_fast(const Tree& nodes, std::size_t wave);
  bool has_spike(const Tree& nodes, std::size_t root);

  std::size_t rows_;
  Evaluator<float> on_rows_;
  Evaluator<float> along_;
  Tree piece_;
  std::vector<float> angles_;
  std::vector<bool> seen_;
};

// Whether a fitted curve of one variable takes only two values on the first rows.
// `error` is the formula's, as a share of the null model's.
bool hides_step(const Tree& nodes, const Dataset<double>& data, double error);

// How far a formula strays from its values on the rows, a little away from them, in widths of their
// range. Infinite if it is undefined there.
double excursion(const TermSum& sum, const Probes& probes);

}  // namespace legible

#endif
