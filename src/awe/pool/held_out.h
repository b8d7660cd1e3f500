#ifndef LEGIBLE_AWE_POOL_HELD_OUT_H
#define LEGIBLE_AWE_POOL_HELD_OUT_H

#include <cstddef>
#include <vector>

#include "awe/pool/harvest.h"
#include "awe/pool/strength.h"

namespace legible::awe {

// Every tree holds the baseline, which tells nothing about a row.
constexpr double kBaselineVote = 0.1;

// The rules of all trees, on bins, with the statistics of the whole sample.
struct Forest {
  Pool pool;
  std::vector<Trees> finders;  // The trees that found each rule.
  std::vector<double> runner_up_shares;
  std::size_t trees = 0;
  std::size_t drawn_from = 0;  // Each tree drew `share` of this many of the sample's first rows.
  double share = 1.0;
  // A rule counts if it differs from its parent by this much, in chi-squared units.
  double min_evidence = 0.0;
};

// Training rows as if they were new. A row meets only rules from the trees that did not draw it,
// and is taken out of their statistics, which costs a subtraction.
struct HeldOut {
  struct Meeting {
    int rule;
    double votes;
    Traits traits;
  };

  struct Row {
    std::size_t row;  // Of the sample.
    std::vector<Meeting> meetings;
    std::vector<double> means;      // For each meeting, of each dimension.
    std::vector<double> variances;  // For each meeting.
  };

  std::vector<Row> rows;

  // Forgets the meetings with rules that were dropped.
  void keep_only(const std::vector<char>& kept);
};

// Takes the sample's first rows, as many as are worth the time.
HeldOut hold_out(const Forest& forest, const Sample& sample, const Strength& strength, Job& job);

// A rule's statistics without one copy of a row that meets it.
void leave_out(const double* stats, const Sample& sample, std::size_t row, double* left);

}  // namespace legible::awe

#endif
