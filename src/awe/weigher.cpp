#include "awe/weigher.h"

namespace legible::awe {

Priors find_priors(const Model& model, Job& job) {
  Priors priors(model.members.size());
  if (model.weighting.method == Method::kHeuristic) return priors;
  job.set_stage(0.0, 0.0);
  job.for_each(priors.size(), [&](std::size_t member, std::size_t) {
    priors[member] = prior_variances(model, model.members[member].graph);
  });
  job.set_stage(0.0, 1.0);
  return priors;
}

void Weigher::weigh(std::size_t member, std::size_t row) {
  bin_row(table_, model_.members[member].cuts, row, bins_.data());
  trace_.follow(model_.members[member].graph, model_.outcome, model_.weighting.min_rows,
                bins_.data());
  const std::size_t needed = trace_.size() * model_.channels();
  if (weights_.size() < needed) weights_.resize(needed);
  if (model_.weighting.method == Method::kHeuristic) {
    heuristic_.weigh(trace_, weights_.data());
  } else {
    bayes_.weigh(trace_, priors_[member], weights_.data());
  }
}

}  // namespace legible::awe
