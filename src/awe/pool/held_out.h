#ifndef LEGIBLE_AWE_POOL_HELD_OUT_H
#define LEGIBLE_AWE_POOL_HELD_OUT_H

#include <cstddef>
#include <vector>

#include "awe/pool/forest.h"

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

  std::vector<Row> rows;

  // Forgets the matches with rules that were dropped.
  void keep_only(const std::vector<char>& kept);
};

// Takes the sample's first rows, as many as are worth the time.
HeldOut hold_out(const Forest& forest, const Sample& sample, const Weighting& weighting, Job& job);

// A rule's statistics without one copy of a row that meets it.
void leave_out(const double* stats, const Sample& sample, std::size_t row, double* left);

}  // namespace legible::awe

#endif
