#ifndef LEGIBLE_SUMS_CLUSTERS_H
#define LEGIBLE_SUMS_CLUSTERS_H

#include <cstdint>
#include <vector>

#include "data/table.h"

namespace legible::sums {

// The part of their misses that the rows of each cluster share, as under a random intercept.
struct SharedMisses {
  // For each cluster, how much of a sum of squares along its direction goes when rows are whitened.
  std::vector<double> absorbed;
  double left = 1.0;         // The share of the misses' sum of squares that then remains.
  double determinant = 1.0;  // Of the rows' covariance, as a factor for each row.
};

// The clusters of a sample, if it has any.
class Clusters {
 public:
  struct Member {
    std::uint32_t row;
    double direction;  // Its root weight. A cluster's squares sum to 1.
  };

  explicit Clusters(const Table& sample);

  bool empty() const { return members_.empty(); }
  const std::vector<std::vector<Member>>& members() const { return members_; }

  // The likeliest sharing of weighted misses.
  SharedMisses share(const double* misses) const;
  // Transforms a weighted column as it takes to make such misses independent.
  void whiten(const SharedMisses& shared, double* column) const;

 private:
  std::size_t rows_;
  std::vector<std::vector<Member>> members_;
  std::vector<double> sizes_;  // In rows of the mean weight.
};

}  // namespace legible::sums

#endif
