#ifndef LEGIBLE_AWE_RULEBOOK_RULEBOOK_H
#define LEGIBLE_AWE_RULEBOOK_RULEBOOK_H

#include <cstddef>
#include <vector>

#include "awe/pool/partition.h"
#include "awe/rulebook/significance.h"
#include "awe/rulebook/training_set.h"

namespace legible::awe {

struct RulebookSettings {
  std::size_t rules = 40;
  std::size_t conditions = 3;
  double min_rows = 5.0;
  Directions directions;
};

// A monotone partition on bins. Its `root` has an unbounded range for each feature that it divides.
struct PartitionPlan {
  Conditions root;
  std::vector<MonotonePartition::Division> divisions;
  Emphasis emphasis = Emphasis::kBoth;

  // The conditions of each node.
  std::vector<Conditions> nodes(const Directions& directions) const;
};

struct Entry {
  Conditions conditions;
  std::vector<int> rows;  // Places among the training's rows.
  std::vector<double> mean;
  double weight = 1.0;
  double factor = 1.0;         // On the weight, for a leaf of a partition.
  bool shares_weight = false;  // With the entry before, as a further leaf of its partition.
  PartitionPlan plan{};        // Held by the first leaf.
  double count = 0.0;          // The weight of its real rows.

  double full_weight() const { return weight * factor; }
};

// One rule, or the leaves of a partition.
using Entries = std::vector<Entry>;

// Entries that might join a book, and what they would gain, each.
struct Addition {
  Entries entries;
  double gain = -kInfinity;

  double total_gain() const { return gain * static_cast<double>(entries.size()); }
};

// Gains closer than this, in variances, are ties, which rounding must not decide.
constexpr double kGainTie = 1e-6;

// A rulebook while it is fitted. Its first entry is the baseline.
//
// Its cost is the squared error of the weighted average, plus penalties in units of the error's
// variance: for each condition, and for weights that are far from equal. With classes, rows near a
// probability of 0 or 1 count for more, nearly as in the log loss.
class Rulebook {
 public:
  explicit Rulebook(const TrainingSet& training);

  const TrainingSet& training() const { return training_; }
  const std::vector<Entry>& entries() const { return entries_; }
  // The sum over a row's rules of their weights, and of their weighted misses.
  double total(std::size_t row) const { return totals_[row]; }
  const double* misses(std::size_t row) const { return &misses_[row * dimensions_]; }
  double loss_weight(std::size_t row) const { return loss_weights_[row]; }
  double variance() const { return variance_; }
  bool beats(double gain, double other) const { return gain > other + kGainTie * variance_; }

  std::vector<int> rows_meeting(const Conditions& conditions) const;
  Entry make_entry(Conditions conditions, double weight) const;
  double weight_penalty(double weight) const;
  double condition_penalty(const Condition& condition) const;

  // How far the cost would fall with these entries, for each of them.
  double gain(const Entries& added) const;
  void add(Entries added);
  // Takes out the first rule or partition after the baseline.
  Entries remove_first();
  // Fits all weights together, and then the variance.
  void fit_weights(int steps);
  // Refits the weights so that the mean prediction is the mean outcome, as far as few rules allow.
  // Selection goes on without this, or the first rule would get next to no weight.
  void calibrate_mean();

 private:
  void tally(const Entry& entry, double sign);
  double retally();
  void reweigh_rows();
  double prior_penalty() const;
  std::vector<double> newton_step() const;

  const TrainingSet& training_;
  std::size_t dimensions_;
  std::vector<Entry> entries_;
  std::vector<double> totals_;
  std::vector<double> misses_;
  std::vector<double> loss_weights_;
  std::vector<double> bias_;  // The summed misses of the real rows, for each dimension.
  double bias_penalty_ = 0.0;
  double variance_ = 0.0;
  double least_variance_ = 0.0;
};

bool meets_all(const Conditions& conditions, Span<Bin> bins);

}  // namespace legible::awe

#endif
