#ifndef LEGIBLE_ADMIT_GATE_H
#define LEGIBLE_ADMIT_GATE_H

#include "admit/surprises.h"
#include "formula/complexity.h"
#include "formula/operator_lists.h"
#include "formula/simplifier.h"

namespace legible {

// What a gate judges formulas against.
struct Grounds {
  const Rules& rules;
  const Scaling& scaling;
  const Dataset<float>& rows;  // On the search scale.
  const Probes& probes;
};

// The one judge of what a formula may be. It is asked before fitting, after fitting, and last about
// the formula as it will be printed. Each worker owns one.
class Gate {
 public:
  explicit Gate(const Grounds& grounds);

  // Judges the size and operators of a core, exactly as it is written.
  Objection check_as_written(const Tree& core);

  // These take a formula on the search scale, simplify it into `out`, and count it as the user will
  // see it.
  Objection check_form(const TermSum& draft, TermSum& out);
  Objection check_fitted(const TermSum& fitted, TermSum& out);
  // After check_form(): a quick look for poles, to save fitting what would be refused.
  bool is_worth_fitting() const;

  // These take a formula on the core scale. simplify() fails if a constant is not finite.
  bool simplify(TermSum& sum);
  Objection check_finished(const TermSum& sum);

  // These describe the formula last checked.
  const Features& features() const { return features_; }
  std::uint64_t hash() const { return simplifier_.hash(); }
  std::uint64_t shape() const { return simplifier_.shape(); }

 private:
  Objection check_behaviour(const Domain& domain, const TermSum& on_search_scale);

  const Rules& rules_;
  const Scaling& scaling_;
  OperatorLists operators_;
  Simplifier simplifier_;
  Simplifier converter_;
  Surprises surprises_;
  FeatureCounter counter_;
  Features features_;
  TermSum converted_;
  Tree core_;
};

}  // namespace legible

#endif
