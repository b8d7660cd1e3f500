#ifndef LEGIBLE_FIT_LOSS_H
#define LEGIBLE_FIT_LOSS_H

#include <memory>
#include <vector>

#include "fit/family.h"
#include "formula/block.h"

namespace legible {

// A family's loss on a data set, and the least-squares problem that stands in for it near a fit. A
// loss is written once for both precisions. It sees the predictor a block of rows at a time, with
// the place of the block's `first` row.
template <typename T>
class Loss {
 public:
  // Changing the predictor by d changes the loss by about (residual - root_weight * d)^2, less
  // residual^2.
  struct Working {
    Block<T> loss;
    Block<T> root_weight;
    Block<T> residual;
  };
  // The error is the mean deviance, or a variance that has the same likelihood. `rate` is its
  // change for a unit of the working sum of squares.
  struct Error {
    double value;
    double rate;
  };
  // A predictor on the rows from `first` to `end`, both multiples of kRowMultiple.
  struct Predictions {
    const T* values;  // Indexed by row.
    std::size_t first;
    std::size_t end;
    double smoothing;      // A kink is rounded off over this many times the residuals' scale.
    bool is_near = false;  // Whether the parameters that were found last are a good start.
  };

  explicit Loss(const Dataset<T>& data) : data_(data), arena_(kernels_of(data)) {}
  Loss(const Loss&) = delete;
  Loss& operator=(const Loss&) = delete;
  virtual ~Loss() = default;

  // A predictor that is close to the outcome, from which a first fit is made.
  virtual Block<T> first_guess(Block<T> outcome) const { return outcome; }
  // A share of the first fit's sum of squares that the error is unlikely to fall below.
  virtual double first_fit_bound() const { return 0.0; }
  // Fits the loss's own parameters: a scale, cut points or a baseline hazard. It must come before
  // any other use of these predictions.
  virtual void profile(const Predictions& /*predictions*/) {}
  // Those that a user reads.
  virtual std::vector<double> parameters() const { return {}; }
  virtual Working at(Block<T> predictor, std::size_t first) const = 0;
  // Writes the working problem times the rows' own root weights, and returns the weighted loss.
  virtual double pose(Block<T> predictor, std::size_t first, T* root_weights, T* residuals) const {
    BlockArena<T>& arena = predictor.arena();
    const Block<T> prior = arena.column(data_.root_weights.data() + first);
    const Working working = at(predictor, first);
    arena.write(root_weights, Op::kMultiply, working.root_weight, prior);
    arena.write(residuals, Op::kMultiply, working.residual, prior);
    return working.loss.total(prior);
  }
  virtual Error error(double mean_loss) const { return {mean_loss, 1.0}; }
  // The prediction, on the scale of the outcome.
  virtual Block<T> mean(Block<T> predictor) const { return predictor; }

 protected:
  static constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
  static constexpr double kTiny = 1e8 * std::numeric_limits<T>::min();

  const Dataset<T>& data() const { return data_; }
  Block<T> outcome_beside(Block<T> predictor, std::size_t first) const {
    return predictor.arena().column(data_.outcome.data() + first);
  }
  // For profile(): calls visit(arena, first) for each block.
  template <typename Visit>
  void for_each_block(std::size_t first, std::size_t end, const Visit& visit) {
    for (; first < end; first += BlockArena<T>::kMostRows) {
      arena_.start(std::min(BlockArena<T>::kMostRows, end - first));
      visit(arena_, first);
    }
  }
  // The weighted mean of a function of the outcome minus the predictor.
  template <typename Function>
  double average(const Predictions& predictions, const Function& of_residual) {
    double total = 0.0;
    double weight = 0.0;
    for_each_block(
        predictions.first, predictions.end, [&](BlockArena<T>& arena, std::size_t first) {
          const Block<T> predictor = arena.column(predictions.values + first);
          const T* const prior = data_.root_weights.data() + first;
          total +=
              of_residual(outcome_beside(predictor, first) - predictor).total(arena.column(prior));
          weight += arena.dot(prior, prior);
        });
    return total / weight;
  }

 private:
  const Dataset<T>& data_;
  BlockArena<T> arena_;
};

// The data must outlive the loss.
template <typename T>
std::unique_ptr<Loss<T>> make_loss(const Family& family, const Dataset<T>& data);

}  // namespace legible

#endif
