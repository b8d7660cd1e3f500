#ifndef LEGIBLE_SURVEY_SGD_H
#define LEGIBLE_SURVEY_SGD_H

#include <cstddef>
#include <vector>

#include "support/random.h"

namespace legible {

// Weighted rows of a regression with no intercept. `features` is stored column by column.
struct WeightedRows {
  std::vector<double> features;
  std::vector<double> labels;
  std::vector<double> weights;
  std::size_t columns = 0;

  double feature(std::size_t row, std::size_t column) const {
    return features[column * labels.size() + row];
  }
};

struct ElasticNetPenalty {
  double strength = 0.0;
  double l1_ratio = 0.0;
};

// The elastic net by stochastic gradient descent, with the schedule and the early stop under which
// the published model of phi was fitted. It returns one coefficient for each column.
std::vector<double> sgd_elastic_net(const WeightedRows& rows, ElasticNetPenalty penalty,
                                    Random& random);

}  // namespace legible

#endif
