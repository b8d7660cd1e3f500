#ifndef LEGIBLE_AWE_POOL_ASSESS_H
#define LEGIBLE_AWE_POOL_ASSESS_H

#include <vector>

#include "awe/pool/held_out.h"

namespace legible::awe {

// How a model does on rows that it has not seen, in the sample's units.
struct Assessment {
  // For each row: its weight, its copies, its squared error, and in regression its signed error and
  // the standard deviation of the outcomes behind its prediction.
  std::vector<double> weights;
  std::vector<double> copies;
  std::vector<double> squares;
  std::vector<double> errors;
  std::vector<double> spreads;
  // For each feature, its part of the fall in mean squared error from the baseline's. It is
  // shrunk, to nothing where it is within about 1.4 standard errors of that.
  std::vector<double> importance;

  double mean_square() const;
  // Turns a teacher's assessment into that of a model which misses it by a mean squared `gap`, and
  // whose spreads have this mean.
  void allow_for_student(double gap, double mean_spread);
};

// `predicted` holds each dimension of each held-out row's prediction.
Assessment assess(const HeldOut& held, Span<double> predicted, const Pool& pool,
                  const Sample& sample, const Weighting& weighting, Job& job);

}  // namespace legible::awe

#endif
