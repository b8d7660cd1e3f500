#ifndef LEGIBLE_FIT_TEMPLATE_POLISHER_H
#define LEGIBLE_FIT_TEMPLATE_POLISHER_H

#include <functional>
#include <optional>
#include <vector>

#include "admit/gate.h"
#include "fit/group_fit.h"
#include "fit/report.h"
#include "fit/score.h"
#include "support/cancellation.h"

namespace legible {

// A template, filled on the raw scale and fitted.
struct FittedFilling {
  Filling filling;  // With the first segment's values.
  Equation equation;
  Solution solution;
  double error = kUnfit;
  double optimism = 1.0;
  double freedom = 0.0;
  double price = 0.0;
  double description = kUnfit;
};

// The formula that the gate and the user see.
TermSum as_formula(const Template& pattern, const Filling& filling, const Equation& equation,
                   const double* values);
// The error of the null model, in the outcome's own units.
double raw_null_error(const Problem& problem);

// Polisher's counterpart for templates and groups. Each worker owns one.
class TemplatePolisher {
 public:
  TemplatePolisher(const Problem& problem, const Template& pattern, const Dataset<float>& rough,
                   const SegmentedRows& rows, Cancellation& deadline);

  // Fits with as many values differing by group as the groups have rows for. `hints` are the same
  // filling with each segment's own values.
  FittedFilling fit(Filling filling, const std::vector<Filling>& hints = {},
                    bool as_written = false);
  // Drops and rounds what the data does not support.
  FittedFilling shorten(FittedFilling best);
  // Writes the holes as people do, which also decides what there is for groups to share.
  FittedFilling present(FittedFilling best);
  // Decides which values the groups share.
  FittedFilling share(FittedFilling best);
  // Goes on from a fit to other rows, to convergence.
  FittedFilling refit(const FittedFilling& earlier, const SegmentedRows& earlier_rows);

  EquationFitter& fitter() { return fitter_; }

 private:
  using Change = std::function<void(TermSum&)>;

  bool tidy(Filling& filling);
  bool fits_groups_alone(std::size_t values) const;
  bool is_admitted(const FittedFilling& one);
  std::vector<std::vector<double>> group_spreads(const FittedFilling& one);
  void describe(FittedFilling& one);
  FittedFilling changed(const FittedFilling& from, std::size_t hole, const Change& change,
                        bool as_written);
  std::vector<Change> changes_to(const TermSum& hole) const;

  const Problem& problem_;
  const Template& pattern_;
  Cancellation& deadline_;
  Score score_;
  EquationFitter fitter_;
  Simplifier simplifier_;
  Gate gate_;
};

}  // namespace legible

#endif
