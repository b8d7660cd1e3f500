#ifndef LEGIBLE_AWE_RULEBOOK_RULEBOOK_H
#define LEGIBLE_AWE_RULEBOOK_RULEBOOK_H

#include <cstddef>
#include <vector>

#include "awe/rulebook/training_set.h"

namespace legible::awe {

// Conditions on bins, each on another feature.
using Conditions = std::vector<Condition>;

struct Entry {
  Conditions conditions;
  std::vector<int> rows;  // Places among the training's rows.
  std::vector<double> mean;
  double weight = 1.0;
};

// A rulebook in the making. Its first entry is the baseline.
//
// Its cost is the squared error of the weighted average, plus penalties in units of the error's
// variance: for each condition, and for weights that are far from equal. Few rows thus get an even
// average of simple rules, and many rows whatever fits.
class Rulebook {
 public:
  explicit Rulebook(const TrainingSet& training);

  const TrainingSet& training() const { return training_; }
  const std::vector<Entry>& entries() const { return entries_; }
  // The sum over a row's rules of their weights, and of their weighted misses.
  double total(std::size_t row) const { return totals_[row]; }
  const double* misses(std::size_t row) const { return &misses_[row * dimensions_]; }
  double variance() const { return variance_; }

  std::vector<int> rows_meeting(const Conditions& conditions) const;
  Entry make_entry(Conditions conditions, double weight) const;
  double weight_penalty(double weight) const;
  double condition_penalty(const Condition& condition) const;

  // How far the cost would fall with this entry.
  double gain(const Entry& entry) const;
  void add(Entry entry);
  Entry remove(std::size_t place);
  // Fits all weights together, and then the variance.
  void fit_weights(int steps);

 private:
  void tally(const Entry& entry, double weight);
  double retally();
  double prior_penalty() const;
  std::vector<double> newton_step() const;

  const TrainingSet& training_;
  std::size_t dimensions_;
  std::vector<Entry> entries_;
  std::vector<double> totals_;
  std::vector<double> misses_;
  double variance_ = 0.0;
  double least_variance_ = 0.0;
};

bool meets_all(const Conditions& conditions, Span<Bin> bins);

}  // namespace legible::awe

#endif
