#include "awe/graph/weigher.h"

namespace legible::awe {

Priors find_priors(const GraphModel& model, Job& job) {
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
  const std::size_t needed = trace_.size() * model_.passes();
  if (weights_.size() < needed) weights_.resize(needed);
  if (model_.weighting.method == Method::kHeuristic) {
    heuristic_.weigh(trace_, weights_.data());
  } else {
    bayes_.weigh(trace_, priors_[member], weights_.data());
  }
  if (model_.passes() > model_.channels()) blend();
}

// Averages the classes' own weights into one set, each by the square of its probability. The
// classes in contention thus decide which rules matter, and no last division is needed.
void Weigher::blend() {
  const std::size_t size = trace_.size();
  votes_.assign(model_.passes(), 0.0);
  double total = 0.0;
  for (std::size_t k = 0; k < votes_.size(); ++k) {
    double probability = 0.0;
    for (std::size_t s = 0; s < size; ++s) {
      probability += weights_[k * size + s] * trace_.step(s).stats[k] / trace_.step(s).count;
    }
    total += votes_[k] = probability * probability + 1e-100;
  }
  for (std::size_t k = 0; k < votes_.size(); ++k) {
    const double share = votes_[k] / total;
    for (std::size_t s = 0; s < size; ++s) {
      weights_[s] = (k == 0 ? 0.0 : weights_[s]) + share * weights_[k * size + s];
    }
  }
}

}  // namespace legible::awe
