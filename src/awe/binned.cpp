#include "awe/binned.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "awe/errors.h"

namespace legible::awe {

std::vector<int> count_bins(const Table& table, const Cuts& cuts) {
  require(cuts.size() == table.columns.size(), "the cuts do not match the features");
  std::vector<int> bins;
  for (std::size_t j = 0; j < cuts.size(); ++j) {
    const Column& column = table.columns[j];
    const Span<double> edges = cuts[j];
    const std::size_t count = column.numeric ? edges.size() + 1 : column.levels;
    require(count <= kMostBins, "a feature has too many bins");
    require(
        std::all_of(edges.begin(), edges.end(), [](double x) { return std::isfinite(x); }) &&
            std::adjacent_find(edges.begin(), edges.end(), std::greater_equal<>()) == edges.end(),
        "the cuts are out of order");
    bins.push_back(static_cast<int>(count));
  }
  return bins;
}

void bin_row(const Table& table, const Cuts& cuts, std::size_t row, Bin* bins) {
  for (std::size_t j = 0; j < cuts.size(); ++j) {
    const Column& column = table.columns[j];
    if (column.numeric) {
      // Cuts are few, and counting them has no branch to mispredict.
      const double value = column.numbers[row];
      int bin = 1;
      for (const double cut : cuts[j]) bin += static_cast<int>(value > cut);
      bins[j] = std::isnan(value) ? kMissing : static_cast<Bin>(bin);
    } else {
      const int code = column.codes[row];
      bins[j] = code >= 1 && code <= column.levels ? static_cast<Bin>(code) : kMissing;
    }
  }
}

Binned::Binned(const Table& table, const Cuts& cuts)
    : rows_(table.rows), bins_(count_bins(table, cuts)), codes_(rows_ * bins_.size()) {
  for (std::size_t i = 0; i < rows_; ++i) bin_row(table, cuts, i, codes_.data() + i * features());
}

}  // namespace legible::awe
