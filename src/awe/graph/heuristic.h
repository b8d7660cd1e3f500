#ifndef LEGIBLE_AWE_GRAPH_HEURISTIC_H
#define LEGIBLE_AWE_GRAPH_HEURISTIC_H

#include <cstddef>
#include <vector>

#include "awe/graph/model.h"
#include "awe/graph/trace.h"

namespace legible::awe {

// The weights of the older, heuristic classifier.
class HeuristicWeigher {
 public:
  explicit HeuristicWeigher(const GraphModel& model)
      : model_(model), classes_(model.outcome.classes) {}

  // Writes a weight for each step, pass after pass.
  void weigh(const Trace& trace, double* weights);

 private:
  double trust(double count) const;
  double certainty(double probability, double count, std::size_t k) const;
  void score_edge(const Trace& trace, std::size_t parent, int edge);
  void update(const Trace& trace, std::size_t s);

  const GraphModel& model_;
  std::size_t classes_;
  std::vector<double> base_rates_;
  std::vector<double> estimates_;
  std::vector<double> kept_;
  std::vector<double> passed_;
};

}  // namespace legible::awe

#endif
