#ifndef LEGIBLE_FIT_FITTER_H
#define LEGIBLE_FIT_FITTER_H

#include <map>

#include "fit/loss.h"
#include "fit/target.h"
#include "fit/tuner.h"

namespace legible {

// Fits a formula's numbers under any loss, by reweighted least squares around a Tuner. Squared
// error goes straight to the Tuner. Errors are shares of the null model's. Each worker owns one.
template <typename T>
class Fitter {
 public:
  using Effort = typename Tuner<T>::Effort;
  using Result = typename Tuner<T>::Result;

  Fitter(const Dataset<T>& data, const Target& target,
         std::size_t block_rows = BlockArena<T>::kMostRows);

  Result fit(TermSum& sum, const Effort& effort);
  // To convergence on every row. Returns the error.
  double fit_fully(TermSum& sum, bool warm, int steps = 40);
  double error_of(const TermSum& sum, std::size_t rows);
  // The mean squared error of the prediction on every row, in the target's view.
  double squared_error(const TermSum& sum);

  // Poses the least-squares problem that stands in for the loss near this formula, and returns the
  // Tuner that solves it.
  Tuner<T>& approximate(const TermSum& sum, std::size_t rows);
  // The change in the error for a unit of that problem's mean sum of squares.
  double rate() const { return rate_; }

 private:
  // The loss at a formula, and the working sum of squares there.
  struct Assessment {
    double error;
    double rate;
    double squares;
  };

  Result fit_through_pins(TermSum& sum, const Effort& effort);
  Assessment return_to_pins(TermSum& sum, std::size_t rows);
  template <typename Visit>
  void for_each_block(std::size_t rows, const Visit& visit);
  void predict(const TermSum& sum, std::size_t rows);
  double weight_of(std::size_t rows);
  void profile(std::size_t rows, bool is_near);
  // `is_near` says that the formula assessed last was this one, with slightly different numbers.
  Assessment assess(const TermSum& sum, std::size_t rows, bool is_near = false);
  Assessment pose(std::size_t rows, AlignedBuffer<T>& root_weights, AlignedBuffer<T>& target);
  void pose_first_fit();
  Result fit_first(TermSum& sum, const Effort& effort);
  Assessment retreat_to_null(TermSum& sum, std::size_t rows);
  Assessment search_line(TermSum& sum, const Assessment& before, double expected,
                         const Effort& effort);

  const Dataset<T>& data_;
  Target target_;
  Tuner<T> tuner_;
  std::unique_ptr<Loss<T>> loss_;  // Null for squared error.
  std::unique_ptr<Pins<T>> pins_;  // Null without points or bounds.
  Evaluator<T> evaluator_;
  BlockArena<T> arena_;
  double smoothing_;
  double rate_ = 1.0;
  std::map<std::size_t, double> weights_;  // Of the first rows, by their number.
  AlignedBuffer<T> predictor_;
  AlignedBuffer<T> root_weights_;
  AlignedBuffer<T> working_target_;
  AlignedBuffer<T> first_root_weights_;
  AlignedBuffer<T> first_target_;
  bool has_first_fit_ = false;
  TermSum before_;
  TermSum after_;
};

}  // namespace legible

#endif
