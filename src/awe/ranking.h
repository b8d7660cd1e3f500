#ifndef LEGIBLE_AWE_RANKING_H
#define LEGIBLE_AWE_RANKING_H

#include <cstddef>
#include <utility>
#include <vector>

#include "awe/binned.h"

namespace legible::awe {

// Ranks features by how far their bins' means differ among the rows of a node. Each further bin
// costs `bin_penalty` times what it would gain by chance.
class alignas(64) FeatureRanker {
 public:
  FeatureRanker(const Binned& data, const Target& target, double bin_penalty);

  // Keeps the `count` best of `features`, in ascending order, and none that every row lacks.
  // `stats` are those of `rows`, which must not all agree.
  void keep_best(std::vector<int>& features, std::size_t count, Rows rows, const double* stats);

 private:
  struct Gain {
    double squares;  // Between the bins.
    int bins;        // That hold rows.
  };

  double score(Gain gain, double squares, double count) const;
  void sum_classes(const std::vector<int>& features, Rows rows, const double* stats);
  void sum_responses(const std::vector<int>& features, Rows rows, double mean);
  double take_slot(double* slot);
  Gain take_gain(int feature, Rows rows);

  const Binned& data_;
  const Target& target_;
  double bin_penalty_;
  std::vector<std::size_t> first_slot_;  // Of each feature: missing, then its bins.
  std::size_t width_ = 0;                // Of a slot: the classes present, or a count and a sum.
  std::vector<double> sums_;             // Zero between calls.
  std::vector<double> totals_;
  std::vector<std::size_t> class_place_;
  std::vector<double*> feature_sums_;
  std::vector<std::pair<double, int>> ranked_;
};

// The `count` features that are best on their own, in ascending order.
std::vector<int> screen_features(const Binned& data, const Target& target, std::size_t count,
                                 double bin_penalty);

}  // namespace legible::awe

#endif
