#ifndef LEGIBLE_AWE_RULEBOOK_CANDIDATE_SEARCH_H
#define LEGIBLE_AWE_RULEBOOK_CANDIDATE_SEARCH_H

#include <array>
#include <cstddef>
#include <vector>

#include "awe/pool/partition.h"
#include "awe/rulebook/rulebook.h"

namespace legible::awe {

// A rule that might join a book, with about what it would gain at that weight.
struct Candidate {
  Conditions conditions;
  double weight = 1.0;
  double gain = -kInfinity;
};

// Scores rules against a book as it stands. At a given weight, a rule's gain follows from sums over
// its rows, so one histogram scores every condition on a feature.
class CandidateSearch {
 public:
  using Weights = std::array<double, 3>;

  CandidateSearch(const Rulebook& book, const SignificanceTest& test);

  static Weights around(double weight) { return {weight / 2.5, weight, weight * 2.5}; }

  // Takes in the book's present state, for rules with one of these weights.
  void prepare(const Weights& weights);
  const Weights& weights() const { return weights_; }

  Candidate score(const Conditions& conditions, Span<int> rows);

  // The best that comes of `rule` by changing, dropping or adding one condition at a time, among
  // the rules that pass the test. It bounds none of the features that have `avoided` directions.
  Candidate refine(Candidate rule, std::size_t most_conditions, const Directions& avoided);

  // Some rows as a rule, with its gain at each trial weight, before penalties.
  struct Part {
    double mean;
    Weights gains;
  };
  struct Cut {
    double position;  // As in a partition's division.
    double evidence;
    Part low;
    Part high;
    Part whole;
  };

  // The cuts of these rows on a feature that leave enough of them on each side, in this direction.
  std::vector<Cut> cuts(Span<int> rows, int feature, int direction);
  // Interpolates between the trial weights.
  double gain_of(const Part& part, double weight) const;

 private:
  struct Score {
    double gain;
    double weight;
  };

  const double* terms(std::size_t row) const { return &terms_[row * width_]; }
  Score score_sums(const double* sums) const;
  double gain_at(const double* sums, std::size_t trial) const;
  std::vector<double> sums_between(std::size_t first, std::size_t last) const;
  Condition range_between(int feature, std::size_t first, std::size_t last) const;
  void start_from(Span<int> rows);
  void extend(const Conditions& base, const Directions& avoided, Candidate& best);
  void accumulate_bins();
  void fill(Span<int> rows, int feature);
  void try_ranges(int feature);
  void try_sets(int feature);
  // Tries the bins from place `first` up to `last` of `order_`, as the condition `describe()`.
  template <typename Describe>
  bool try_bins(std::size_t first, std::size_t last, const Describe& describe);

  const Rulebook& book_;
  const TrainingSet& training_;
  const SignificanceTest& test_;
  std::size_t dimensions_;
  // A row's terms: its weight, its outcome, and for each trial weight the parts of the gain that
  // are constant, linear and quadratic in the rule's mean.
  std::size_t width_;
  Weights weights_{};
  Weights penalties_{};
  std::vector<double> terms_;
  std::vector<double> sums_;
  std::vector<double> histogram_;
  std::vector<int> order_;         // The bins that hold rows.
  std::vector<double> running_;    // The sums of the bins before each place of `order_`.
  std::vector<double> base_sums_;  // Of the rows that are being divided.
  double base_squares_ = 0.0;
  Condition found_;
  Score found_score_{};
};

}  // namespace legible::awe

#endif
