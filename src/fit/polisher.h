#ifndef LEGIBLE_FIT_POLISHER_H
#define LEGIBLE_FIT_POLISHER_H

#include <optional>

#include "fit/score.h"
#include "fit/sensitivity.h"
#include "support/cancellation.h"

namespace legible {

// A formula on the core scale that the gate has passed, fitted to the sample.
struct Polished {
  TermSum sum;
  Sensitivity sensitivity;
  double error = kUnfit;  // A share of the null model's.
  double optimism = 1.0;  // The leave-one-out error over the error.
  double price = 0.0;     // The description, without that of the data.
  double description = kUnfit;
  std::size_t start = 0;  // As in Finalist.
};

// The sample, as polishing needs it.
struct PolishingData {
  const Dataset<float>& rough;  // On the search scale.
  Dataset<double> search;
  Dataset<double> core;
};

// Finishes formulas in double precision. Each worker owns one. In a deadline it only converts the
// scale and solves the coefficients.
class Polisher {
 public:
  Polisher(const Problem& problem, const PolishingData& data, Cancellation& deadline);

  // Tunes a formula from the search, and rounds its numbers if it fits exactly.
  std::optional<Polished> polish(const TermSum& found);
  // Frees an exponent of a nearly exact formula, if that makes it far more exact.
  Polished sharpen(const Polished& close);
  // Drops and rounds whatever the data does not support, one step at a time.
  Polished shorten(Polished best);
  // Rewrites it as a person would, and fixes the numbers that the data cannot tell from others.
  TermSum present(const Polished& polished);

  Polished assess(TermSum sum);
  bool admits(const TermSum& sum) { return gate_.check_finished(sum) == Objection::kNone; }
  // The error that an exact fit may have, in the final target's units, or nothing if it is not one.
  std::optional<double> exact_allowance(double error) const;

 private:
  std::optional<TermSum> on_core_scale(const TermSum& found);
  std::optional<Polished> polish_core(TermSum sum);
  bool is_law(const TermSum& sum, double error) const;
  bool tidy(TermSum& sum);
  double refit(TermSum& sum, int steps, double useless_above = kUnfit);
  std::optional<Polished> try_shortcut(TermSum trial, const Polished& best);

  const Problem& problem_;
  Cancellation& deadline_;
  std::size_t rows_;
  double null_error_;
  bool needs_intercept_;
  Score score_;
  Fitter<double> search_fitter_;
  Fitter<double> core_fitter_;
  SensitivityMeter meter_;
  Gate gate_;
};

}  // namespace legible

#endif
