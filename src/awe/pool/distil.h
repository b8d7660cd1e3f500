#ifndef LEGIBLE_AWE_POOL_DISTIL_H
#define LEGIBLE_AWE_POOL_DISTIL_H

#include <cstddef>
#include <utility>
#include <vector>

#include "awe/pool/teacher.h"

namespace legible::awe {

// Real and synthetic rows, with what a teacher predicts for them.
struct Examples {
  std::size_t features = 0;
  std::vector<Bin> bins;
  std::vector<double> targets;  // For each row, of each dimension.
  std::vector<double> weights;
  // How far each stands for new rows. A model fits those worse than real rows, and better than
  // synthetic ones, so the two kinds count about equally in all.
  std::vector<double> typicality;
  std::vector<std::vector<int>> met;  // The rules that each meets, of the pool last matched.

  // They are matched to the teacher's pool. With many classes there are fewer than `wanted`.
  Examples(const Sample& sample, const Teacher& teacher, std::size_t wanted, Job& job);

  std::size_t size() const { return weights.size(); }
  Span<Bin> row(std::size_t index) const { return {bins.data() + index * features, features}; }
  void match(const Pool& pool, Job& job);
  // In regression, the mean standard deviation of the outcomes behind the pool's predictions for
  // typical rows.
  double mean_spread(const Pool& pool) const;
};

// One weight, and the rules that share it.
struct SharedWeight {
  std::vector<std::pair<int, double>> rules;  // Each with its factor on the weight.
  double weight;
};

// Adjusts the weights so that the average of the rules comes near the examples' targets, by
// stochastic gradient descent on their logarithms. The examples have been matched to the pool,
// which holds these weights. The baseline's is the first. Returns the mean squared miss that is
// left, on typical rows.
double distil(const Pool& pool, const Examples& examples, std::vector<SharedWeight>& weights,
              Job& job);

}  // namespace legible::awe

#endif
