#ifndef LEGIBLE_SEARCH_TUNED_SEEDER_H
#define LEGIBLE_SEARCH_TUNED_SEEDER_H

#include <vector>

#include "fit/fitter.h"

namespace legible {

// Formulas that a statistician would try first, found by forward selection. Mutation would reach
// them only slowly where there are many variables, or where a wave has many periods.
class Seeder {
 public:
  enum class Terms : std::uint8_t { kLinear, kCurves };

  Seeder(const Dataset<float>& data, const Target& target, const OpSet& operators);

  // Adds to `out` the formula with one term more, then two, and so on.
  void extend(TermSum sum, Terms terms, std::size_t steps, std::vector<TermSum>& out);
  // Adds the formula with the strongest wave in its residuals, for each variable.
  void add_waves(TermSum sum, std::vector<TermSum>& out);
  // The angular frequencies of the strongest waves about a line in one variable, strongest first.
  std::vector<double> strongest_frequencies(std::size_t variable, std::size_t count);
  // Adds the product of whole and half powers that best gives the sizes of `outcome`, which has a
  // value for each row. Outcome and variables may have either sign.
  void add_monomial(const std::vector<double>& outcome, std::vector<TermSum>& out) const;

 private:
  struct Wave {
    double frequency;
    double shift;
    double gain;
  };

  // Each peak of the residual's periodogram, highest first, for so many evaluations of a row.
  std::vector<Wave> scan_waves(std::size_t variable, Op op, double work);
  bool linearise(TermSum& sum);
  NormalEquations::Gain gain_of(const Tree& term);

  const Dataset<float>& data_;
  OpSet operators_;
  Fitter<float> fitter_;
  Tuner<float>* tuner_ = nullptr;
  Evaluator<float> evaluator_;
  AlignedBuffer<float> column_;
};

}  // namespace legible

#endif
