#ifndef LEGIBLE_AWE_GRAPH_BAYES_H
#define LEGIBLE_AWE_GRAPH_BAYES_H

#include <cstddef>
#include <vector>

#include "awe/graph/model.h"
#include "awe/graph/trace.h"

namespace legible::awe {

// The prior variance (tau squared) of every node, for each of the model's passes.
std::vector<double> prior_variances(const GraphModel& model, const GraphView& graph);

// The Bayesian weights, in the recommended form or in the slides' literal one.
class BayesWeigher {
 public:
  explicit BayesWeigher(const GraphModel& model) : model_(model) {}

  // Writes a weight for each step, pass after pass.
  void weigh(const Trace& trace, const std::vector<double>& priors, double* weights);

 private:
  template <bool kScalar>
  class Pass;

  const GraphModel& model_;
  std::vector<double> estimates_;
  std::vector<double> variances_;
  std::vector<double> precisions_;
  std::vector<double> kept_;
  std::vector<double> passed_;
};

}  // namespace legible::awe

#endif
