#ifndef LEGIBLE_FIT_LOSS_H
#define LEGIBLE_FIT_LOSS_H

#include <functional>
#include <memory>

#include "fit/family.h"
#include "formula/block.h"

namespace legible {

// A family's loss, and the least-squares problem that stands in for it near a fit. A loss is
// written once, on blocks of rows, for both precisions.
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
  // The weighted mean, over all the rows, of a function of the outcome minus the predictor.
  using Average = std::function<double(const std::function<Block<T>(Block<T>)>&)>;

  Loss() = default;
  Loss(const Loss&) = delete;
  Loss& operator=(const Loss&) = delete;
  virtual ~Loss() = default;

  // A predictor that is close to the outcome, from which a first fit is made.
  virtual Block<T> first_guess(Block<T> outcome) const { return outcome; }
  // A share of the first fit's sum of squares that the error is unlikely to fall below.
  virtual double first_fit_bound() const { return 0.0; }
  // Sets the scale of the residuals, for a loss that has one inside it. A kink is rounded off over
  // `smoothing` times that scale. If `is_near`, the scale that was found last is a good start.
  virtual void find_scale(const Average& /*average*/, double /*smoothing*/, bool /*is_near*/) {}
  virtual Working at(Block<T> predictor, Block<T> outcome) const = 0;
  virtual Error error(double mean_loss) const { return {mean_loss, 1.0}; }
  // The prediction, on the scale of the outcome.
  virtual Block<T> mean(Block<T> predictor) const { return predictor; }
};

template <typename T>
std::unique_ptr<Loss<T>> make_loss(const Family& family);

}  // namespace legible

#endif
