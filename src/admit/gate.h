#ifndef LEGIBLE_ADMIT_GATE_H
#define LEGIBLE_ADMIT_GATE_H

#include <optional>

#include "admit/artefacts.h"
#include "admit/dimension_check.h"
#include "admit/shape_proof.h"
#include "admit/shape_screen.h"
#include "formula/complexity.h"
#include "formula/operator_lists.h"
#include "formula/simplifier.h"

namespace legible {

// What a gate judges formulas against.
struct GateContext {
  const Rules& rules;
  const Scaling& scaling;
  const Dataset<float>& rows;  // On the search scale.
  const Probes& probes;
  double outcome_unit;  // A finished formula times this is the linear predictor.
};

// The last word on a whole formula on the raw scale, exactly as it is printed. `miss` is as in
// proves_shapes().
Objection check_printed(const Rules& rules, const Tree& formula, double miss = kExactMiss);

// The one judge of what a formula may be. It is asked before fitting, after fitting, and last about
// the formula as it will be printed. Each worker owns one.
class Gate {
 public:
  explicit Gate(const GateContext& context, const TargetScale& target_scale = {});

  // Tells the checks that follow the formula's error, as a share of the null model's. One that fits
  // exactly is the law, so its ranges need no margin, and its roots need only be defined where the
  // law is.
  void note_error(double error) {
    is_exact_ = error < 1e-9;
    is_law_ = error < 1e-22;
  }

  // For formulas whose size and operators were judged in another spelling.
  void trust_forms() { trusts_forms_ = true; }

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
  // The same without the proof of its shapes, for a formula whose coefficients will change.
  Objection check_unfinished(const TermSum& sum);
  bool has_shapes(const TermSum& sum);
  // Only whether it is dimensionally sound, and uses what it must.
  Objection check_meaning(const TermSum& sum);
  // How many of its numbers have units.
  int count_units(const TermSum& sum);

  // These describe the formula last checked.
  const Features& features() const { return features_; }
  int numbers_with_units() const { return numbers_with_units_; }  // The intercept aside.
  std::uint64_t hash() const { return simplifier_.hash(); }
  std::uint64_t structure() const { return simplifier_.structure(); }

 private:
  int max_size() const;
  std::optional<int> count_inner_units(const TermSum& sum);
  Objection check_behaviour(const Domain& domain, const TermSum& on_search_scale);

  const Rules& rules_;
  const Scaling& scaling_;
  const Dataset<float>& rows_;
  double outcome_unit_;
  TargetScale target_scale_;
  OperatorLists operators_;
  OperatorLists operators_of_law_;
  Simplifier simplifier_;
  Simplifier converter_;
  ArtefactCheck artefacts_;
  DimensionCheck dimensions_;
  std::optional<ShapeScreen> screen_;
  bool is_exact_ = false;
  bool is_law_ = false;
  bool trusts_forms_ = false;
  int numbers_with_units_ = 0;
  FeatureCounter counter_;
  Features features_;
  TermSum converted_;
  Tree core_;
};

}  // namespace legible

#endif
