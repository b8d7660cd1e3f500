#ifndef LEGIBLE_AWE_POOL_ADDITIVE_H
#define LEGIBLE_AWE_POOL_ADDITIVE_H

#include <cstddef>
#include <vector>

#include "awe/job.h"
#include "awe/pool/sample.h"

namespace legible::awe {

// A generalised additive model on bins: a smooth curve for each number, and a shrunk effect for
// each level. Classes get a logistic model each, against the rest. It is fitted once without each
// fold of the rows, and predicts with the mean of those fits.
class AdditiveModel {
 public:
  AdditiveModel(const Sample& sample, Job& job);

  // Each writes a mean for every dimension of the outcome.
  void predict(Span<Bin> bins, double* means) const { predict(mean_effects_, bins, means); }
  void predict_held_out(const Sample& sample, std::size_t row, double* means) const {
    predict(fold_effects_[sample.first_fold(row, kFolds)], sample.row(row), means);
  }

 private:
  static constexpr std::size_t kFolds = 5;
  // For each dimension, the effect of each bin of each feature, and last the intercept.
  using Effects = std::vector<std::vector<double>>;

  void predict(const Effects& effects, Span<Bin> bins, double* means) const;

  Outcome outcome_;
  std::vector<std::size_t> first_slot_;  // Of each feature: missing, then its bins.
  std::vector<Effects> fold_effects_;
  Effects mean_effects_;
};

}  // namespace legible::awe

#endif
