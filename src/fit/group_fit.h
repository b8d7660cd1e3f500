#ifndef LEGIBLE_FIT_GROUP_FIT_H
#define LEGIBLE_FIT_GROUP_FIT_H

#include <vector>

#include "fit/equation_fitter.h"
#include "support/random.h"

namespace legible {

// Fits each group alone, with every value its own. A group starts from what suited the others, and
// tries again from elsewhere if it fits much worse than they do.
class SeparateFit {
 public:
  struct Effort {
    int steps;
    double tolerance;
    int retries;
    double useless_above = kUnfit;  // For the error over all the groups.
  };

  // For the equation that the fitter has loaded.
  explicit SeparateFit(EquationFitter& fitter);

  // Offers a start for one segment, in place of the equation's own values.
  void suggest(std::size_t segment, const std::vector<double>& values);
  double fit_first(const EquationFitter::Effort& effort);
  // After fit_first(). Returns the error over all the groups, or else stops once that is useless.
  double fit_others(const Effort& effort, Random& random);
  // Where several sets of values fit alike, as a wave's do, moves groups to those like the others'.
  void align(const Effort& effort);

  const Solution& solution() const { return all_; }

 private:
  double try_from(std::size_t segment, const double* start, const EquationFitter::Effort& effort,
                  double margin);
  void retry(std::size_t segment, std::size_t known, double good_enough, const Effort& effort,
             Random& random);

  EquationFitter& fitter_;
  const Equation& equation_;
  std::size_t count_;
  Solution all_;
  Solution one_;
  std::vector<bool> is_suggested_;
  std::vector<double> errors_;
};

}  // namespace legible

#endif
