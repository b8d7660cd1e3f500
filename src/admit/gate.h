#ifndef LEGIBLE_ADMIT_GATE_H
#define LEGIBLE_ADMIT_GATE_H

#include "admit/rules.h"
#include "data/scaling.h"
#include "formula/complexity.h"
#include "formula/operator_lists.h"
#include "formula/simplifier.h"

namespace legible {

// The one judge of what a formula may be. It is asked before fitting, after fitting, and last about
// the formula as it will be printed. Each worker owns one.
class Gate {
 public:
  Gate(const Rules& rules, const Scaling& scaling);

  // Judges a core exactly as it is written.
  Objection check_as_written(const Tree& core);

  // These take a formula on the search scale, simplify it into `out`, and count it as the user will
  // see it. The first skips the dearer check_behaviour(), which a caller asks for just before
  // fitting.
  Objection check_form(const TermSum& draft, TermSum& out);
  Objection check_behaviour() const;
  Objection check_fitted(const TermSum& fitted, TermSum& out);

  // Simplifies a finished formula on the core scale, and judges all of it.
  Objection check_finished(TermSum& sum);

  // These describe the formula last checked.
  const Features& features() const { return features_; }
  std::uint64_t hash() const { return simplifier_.hash(); }
  std::uint64_t shape() const { return simplifier_.shape(); }

 private:
  Objection check_poles(const Domain& domain) const;

  const Rules& rules_;
  const Scaling& scaling_;
  OperatorLists operators_;
  Simplifier simplifier_;
  Simplifier converter_;
  FeatureCounter counter_;
  Features features_;
  TermSum converted_;
  Tree core_;
};

}  // namespace legible

#endif
