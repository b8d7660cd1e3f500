#ifndef LEGIBLE_AWE_GRAPH_WEIGHER_H
#define LEGIBLE_AWE_GRAPH_WEIGHER_H

#include <cstddef>
#include <vector>

#include "awe/graph/bayes.h"
#include "awe/graph/heuristic.h"
#include "awe/job.h"

namespace legible::awe {

// What depends on a model's counts but on no row: each member's prior variances.
using Priors = std::vector<std::vector<double>>;
Priors find_priors(const GraphModel& model, Job& job);

// Finds the rules of one member that a row meets, and their weights. Each worker has its own.
class alignas(64) Weigher {
 public:
  Weigher(const GraphModel& model, const Priors& priors, const Table& table)
      : model_(model),
        priors_(priors),
        table_(table),
        bins_(table.columns.size()),
        bayes_(model),
        heuristic_(model) {}

  void weigh(std::size_t member, std::size_t row);

  const Trace& trace() const { return trace_; }
  const double* weights(std::size_t channel) const { return &weights_[channel * trace_.size()]; }

  // The member's vote in the average, before that is scaled to sum to 1: the number of its root's
  // features that the row has. A graph that can tell nothing about the row hardly counts.
  double vote() const { return trace_.step(0).last_edge + 1e-12; }

 private:
  void blend();

  const GraphModel& model_;
  const Priors& priors_;
  const Table& table_;
  std::vector<Bin> bins_;
  Trace trace_;
  BayesWeigher bayes_;
  HeuristicWeigher heuristic_;
  std::vector<double> weights_;
  std::vector<double> votes_;
};

}  // namespace legible::awe

#endif
