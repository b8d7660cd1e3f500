#ifndef LEGIBLE_AWE_POOL_HELD_OUT_H
#define LEGIBLE_AWE_POOL_HELD_OUT_H

#include <cstddef>
#include <vector>

#include "awe/pool/forest.h"
#include "awe/pool/matcher.h"

namespace legible::awe {

// Training rows as if they were new. A row meets only rules from the trees that did not draw it,
// and is taken out of their statistics, which costs a subtraction.
struct HeldOut {
  struct Match {
    int rule;
    double votes;
    Traits traits;
  };

  struct Row {
    std::size_t row;  // Of the sample.
    std::vector<Match> matches;
    std::vector<double> means;      // For each match, of each dimension.
    std::vector<double> variances;  // For each match.
  };

  std::vector<Row> rows;    // Those of a cluster are together.
  std::size_t counted = 0;  // The number of the sample's rows in the rules' statistics.

  // Forgets the matches with rules that were dropped.
  void keep_only(const std::vector<char>& kept);
};

// Takes the sample's first rows, as many as are worth the time.
HeldOut hold_out(const Forest& forest, const Sample& sample, const Weighting& weighting, Job& job);

// The statistics of a pool's rules without one copy of a row, or without the row's cluster.
class LeaveOut {
 public:
  // The pool has counted the sample's first `rows`.
  LeaveOut(const Pool& pool, const Matcher& matcher, const Sample& sample, std::size_t rows);

  // Changing cluster takes a pass over its rows.
  void choose(std::size_t row);
  // The chosen row must meet the rule.
  void stats_of(int rule, double* left) const;

 private:
  const Pool& pool_;
  const Matcher& matcher_;
  const Sample& sample_;
  std::vector<std::vector<std::size_t>> members_;  // Of each cluster.
  std::size_t row_ = 0;
  int cluster_ = -1;
  std::vector<double> removed_;  // The cluster's statistics in each rule.
  std::vector<int> touched_;
  Matcher::Scratch scratch_;
};

}  // namespace legible::awe

#endif
