#ifndef LEGIBLE_AWE_DATA_H
#define LEGIBLE_AWE_DATA_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/span.h"

namespace legible::awe {

// A numeric feature has `numbers`, with NaN for missing. A categorical one has `codes` from 1 to
// `levels`, with anything else for missing.
struct Column {
  bool numeric = true;
  Span<double> numbers;
  Span<int> codes;
  int levels = 0;
};

struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

// What is kept about a set of rows: a count for each class or, in regression, these three.
enum RegressionStatistic : std::uint8_t { kCount, kMean, kSquares, kRegressionWidth };

struct Outcome {
  std::size_t classes = 0;  // None in regression.

  bool regression() const { return classes == 0; }
  std::size_t width() const { return regression() ? std::size_t{kRegressionWidth} : classes; }
  std::size_t dimensions() const { return regression() ? 1 : classes; }
  // Of two classes, one tells all.
  std::size_t free_dimensions() const { return classes == 2 ? 1 : dimensions(); }

  double count(const double* stats) const {
    if (regression()) return stats[kCount];
    double total = 0.0;
    for (std::size_t k = 0; k < classes; ++k) total += stats[k];
    return total;
  }

  // The mean response, or the frequency of class k.
  double mean(const double* stats, double count, std::size_t k) const {
    return regression() ? stats[kMean] : stats[k] / count;
  }

  // The summed squared distance of the rows from their mean. It is exactly 0 if they all agree.
  double squares(const double* stats) const {
    if (regression()) return stats[kSquares];
    const double total = count(stats);
    double sum = 0.0;
    for (std::size_t k = 0; k < classes; ++k) sum += stats[k] * (total - stats[k]);
    return sum / total;
  }
};

// The outcome of each row: `labels` from 1 to `outcome.classes`, or else `responses`.
struct Target {
  Outcome outcome;
  Span<int> labels;
  Span<double> responses;
  Span<double> weights;
};

using Rows = Span<int>;

// The most conditions in a rule.
constexpr int kMostDepth = 12;

// Fractional weights add up with rounding, which must not decide whether a rule has enough rows.
inline bool has_enough(double count, double needed) { return count >= needed * (1.0 - 1e-9); }

}  // namespace legible::awe

#endif
