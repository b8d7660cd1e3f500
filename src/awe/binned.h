#ifndef LEGIBLE_AWE_BINNED_H
#define LEGIBLE_AWE_BINNED_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/data.h"

namespace legible::awe {

// Bins count from 1.
using Bin = std::uint16_t;
constexpr Bin kMissing = 0;
constexpr int kMostBins = 65535;

// The ascending cuts of each feature. A categorical feature has none.
using Cuts = std::vector<Span<double>>;

std::vector<int> count_bins(const Table& table, const Cuts& cuts);
void bin_row(const Table& table, const Cuts& cuts, std::size_t row, Bin* bins);

// A table as bins, row after row.
class Binned {
 public:
  Binned(const Table& table, const Cuts& cuts);

  std::size_t rows() const { return rows_; }
  std::size_t features() const { return bins_.size(); }
  int bins(std::size_t feature) const { return bins_[feature]; }
  const Bin* row(std::size_t index) const { return codes_.data() + index * features(); }

  // Starts to fetch a later one of `rows`. In a large table each is a separate trip to memory.
  void prefetch(Rows rows, std::size_t now) const {
#if defined(__GNUC__)
    constexpr std::size_t kAhead = 16;
    if (now + kAhead < rows.size()) __builtin_prefetch(row(rows[now + kAhead]));
#endif
  }

 private:
  std::size_t rows_;
  std::vector<int> bins_;
  std::vector<Bin> codes_;
};

}  // namespace legible::awe

#endif
