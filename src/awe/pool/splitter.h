#ifndef LEGIBLE_AWE_POOL_SPLITTER_H
#define LEGIBLE_AWE_POOL_SPLITTER_H

#include <cstddef>
#include <utility>
#include <vector>

#include "awe/pool/pool.h"
#include "awe/pool/sample.h"
#include "support/random.h"

namespace legible::awe {

// A row as a tree sees it. Its outcome adds `sum` at `place` of a bin's sums.
struct DrawnRow {
  int row;
  int place;
  double weight;
  double sum;
};

// Rows go left, right or, lacking the feature, neither way.
struct Split {
  double gain = 0.0;  // In summed squared error, less what chance would give.
  int feature = -1;
  int cut = 0;               // Of a numeric feature: the last bin on the left.
  std::vector<double> left;  // Of a factor: the levels on each side.
  std::vector<double> right;
  bool has_missing = false;   // Whether enough rows lack the feature to make a rule.
  bool complete = false;      // Whether no row lacks it.
  bool only_missing = false;  // Whether it just parts the missing from the rest.
};

// Finds where to divide some rows.
class Splitter {
 public:
  Splitter(const Sample& sample, double min_rows);

  // If the many levels of a factor do not differ on these rows, its splits need strong evidence.
  void screen_factors(Span<DrawnRow> rows, double variance);

  // The feature's best split among about `tries` cuts. It names no feature if none leaves enough
  // rows. `variance` is that of the rows' outcomes.
  Split best_split(Span<DrawnRow> rows, int feature, double variance, double tries, Random& random);

 private:
  double* slot(int bin) { return &sums_[bin * width_]; }
  double explained(const double* sums) const;
  void fill(Span<DrawnRow> rows, int feature);
  double level_evidence(double variance);
  void clear();
  void order_levels(Random& random);
  std::pair<double, std::size_t> best_boundary(double tries, Random& random);
  void describe(int feature, std::size_t boundary, Split& split) const;

  const Sample& sample_;
  double min_rows_;
  std::size_t width_;          // A count, then a sum for each dimension of the outcome.
  std::vector<double> sums_;   // For each bin. Zero between calls.
  std::vector<int> filled_;    // The bins that hold rows, apart from the missing.
  std::vector<char> doubted_;  // For each feature.
  std::vector<double> present_;
  std::vector<double> left_;
  std::vector<double> right_;
  std::vector<std::pair<double, int>> ranked_;
};

}  // namespace legible::awe

#endif
