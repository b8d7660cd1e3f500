#include "awe/graph/bayes.h"

#include <algorithm>
#include <cmath>

namespace legible::awe {

namespace {

// Distances below this many standard deviations of the outcome are rounding.
constexpr double kNoDistance = 1e-12;

// How many entries of the mean one pass spans. One class stands for both of two.
std::size_t pass_width(const GraphModel& model) {
  return model.passes() == 1 && model.outcome.classes > 2 ? model.outcome.classes : 1;
}

// The summed spread of one split's bin means about the node's, for each pass.
void add_spread(const GraphModel& model, const GraphView& graph, int split,
                const double* node_means, double* spreads) {
  const Outcome outcome = model.outcome;
  const std::size_t width = pass_width(model);
  const std::size_t passes = model.passes();
  const double* const first = graph.cell_stats.begin() + graph.split_cells[split] * outcome.width();
  const double* const last =
      graph.cell_stats.begin() + graph.split_cells[split + 1] * outcome.width();
  double total = 0.0;
  for (const double* stats = first; stats != last; stats += outcome.width()) {
    total += outcome.count(stats);
  }
  for (const double* stats = first; stats != last; stats += outcome.width()) {
    const double count = outcome.count(stats);
    if (count == 0.0) continue;
    const double share = count / total;
    for (std::size_t k = 0; k < passes * width; ++k) {
      const double difference = outcome.mean(stats, count, k) - node_means[k];
      spreads[passes == 1 ? 0 : k] += share * difference * difference;
    }
  }
}

}  // namespace

std::vector<double> prior_variances(const GraphModel& model, const GraphView& graph) {
  const Outcome outcome = model.outcome;
  const std::vector<int> entries = entry_cells(graph);
  std::vector<double> priors(graph.nodes() * model.passes(), 0.0);
  std::vector<double> means(outcome.dimensions());
  for (std::size_t node = 0; node < graph.nodes(); ++node) {
    const double* const stats = &graph.cell_stats[entries[node] * outcome.width()];
    const double count = outcome.count(stats);
    const int first = graph.node_splits[node];
    const int last = graph.node_splits[node + 1];
    if (count == 0.0 || first == last) continue;
    for (std::size_t k = 0; k < means.size(); ++k) means[k] = outcome.mean(stats, count, k);
    double* const prior = &priors[node * model.passes()];
    for (int split = first; split < last; ++split) {
      add_spread(model, graph, split, means.data(), prior);
    }
    for (std::size_t c = 0; c < model.passes(); ++c) prior[c] /= last - first;
  }
  return priors;
}

// The recursion for one pass, from the leaves up. Variances and precisions are in units of
// the root's variance.
template <bool kScalar>
class BayesWeigher::Pass {
 public:
  Pass(BayesWeigher& owner, const Trace& trace, std::size_t pass)
      : owner_(owner),
        trace_(trace),
        outcome_(owner.model_.outcome),
        weighting_(owner.model_.weighting),
        pass_(pass) {}

  void run(const std::vector<double>& priors) {
    start_at_own_mean(0);
    base_rate_ = estimate(0)[0];
    const double root_variance = own_variance(0);
    unit_ = root_variance > 0.0 ? 1.0 / root_variance : 0.0;
    least_distance_ = kNoDistance * std::sqrt(root_variance);
    for (std::size_t s = trace_.size(); s-- > 0;) {
      const Step& step = trace_.step(s);
      start_at_own_mean(s);
      owner_.kept_[s] = 1.0;
      if (step.first_edge == step.last_edge) {
        set_precision(s, own_variance(s));
        continue;
      }
      const double prior = priors[step.node * owner_.model_.passes() + pass_] * unit_;
      if (weighting_.method == Method::kLiteral) {
        update_literally(s, prior);
      } else {
        update(s, prior);
      }
    }
  }

 private:
  std::size_t width() const { return kScalar ? 1 : outcome_.classes; }
  double* estimate(std::size_t s) const { return &owner_.estimates_[s * width()]; }

  void start_at_own_mean(std::size_t s) {
    const Step& step = trace_.step(s);
    for (std::size_t k = 0; k < width(); ++k) {
      estimate(s)[k] = outcome_.mean(step.stats, step.count, pass_ + k);
    }
  }

  // For classes, the variance of a mixture follows from its mean.
  double class_variance(std::size_t s) const {
    double variance = 0.0;
    for (std::size_t k = 0; k < width(); ++k) variance += estimate(s)[k] * (1.0 - estimate(s)[k]);
    return std::max(variance, 0.0);
  }

  double own_variance(std::size_t s) const {
    const Step& step = trace_.step(s);
    return outcome_.regression() ? step.stats[kSquares] / step.count : class_variance(s);
  }

  double distance(std::size_t a, std::size_t b) const {
    if constexpr (kScalar) return std::abs(estimate(a)[0] - estimate(b)[0]);
    double squares = 0.0;
    for (std::size_t k = 0; k < width(); ++k) {
      const double difference = estimate(a)[k] - estimate(b)[k];
      squares += difference * difference;
    }
    return std::sqrt(squares);
  }

  // The posterior mean of the step's precision, under a gamma prior worth kappa rows.
  void set_precision(std::size_t s, double variance) {
    double kappa = weighting_.kappa;
    if (weighting_.imbalance && kScalar && !outcome_.regression()) {
      kappa *=
          2.0 * (estimate(s)[0] > base_rate_ + least_distance_ ? base_rate_ : 1.0 - base_rate_);
      if (unit_ == 0.0) kappa = weighting_.kappa;
    }
    const double count = trace_.step(s).count;
    owner_.variances_[s] = variance;
    owner_.precisions_[s] = (kappa + count) / (kappa + count * variance * unit_);
  }

  // Turns the edges' scores, which sum to `total`, into shares, and averages the estimates.
  void mix(std::size_t s, double kept, double total) {
    const Step& step = trace_.step(s);
    const double scale = total > 0.0 ? (1.0 - kept) / total : 0.0;
    owner_.kept_[s] = kept;
    for (std::size_t k = 0; k < width(); ++k) estimate(s)[k] *= kept;
    for (int edge = step.first_edge; edge < step.last_edge; ++edge) {
      const double share = owner_.passed_[edge] *= scale;
      const double* const child = estimate(trace_.child(edge));
      for (std::size_t k = 0; k < width(); ++k) estimate(s)[k] += share * child[k];
    }
  }

  double mixture_variance(std::size_t s) const {
    if (!outcome_.regression()) return class_variance(s);
    const Step& step = trace_.step(s);
    const double moved = step.stats[kMean] - estimate(s)[0];
    double variance = owner_.kept_[s] * (own_variance(s) + moved * moved);
    for (int edge = step.first_edge; edge < step.last_edge; ++edge) {
      const int child = trace_.child(edge);
      const double apart = distance(child, s);
      variance += owner_.passed_[edge] * (owner_.variances_[child] + apart * apart);
    }
    return variance;
  }

  double surprise(double apart) const {
    if (weighting_.surprise == 0.0) return 1.0;
    if (apart < least_distance_) return 0.0;
    return weighting_.surprise == 1.0 ? apart
                                      : std::pow(apart * std::sqrt(unit_), weighting_.surprise);
  }

  void update(std::size_t s, double prior) {
    const Step& step = trace_.step(s);
    double total = 0.0;
    double evidence = 0.0;
    for (int edge = step.first_edge; edge < step.last_edge; ++edge) {
      const int child = trace_.child(edge);
      const double precision = owner_.precisions_[child];
      total += owner_.passed_[edge] = precision * surprise(distance(child, s));
      evidence = std::max(evidence, trace_.step(child).count * precision);
    }
    mix(s, total > 0.0 ? weighting_.gamma / (weighting_.gamma + prior * evidence) : 1.0, total);
    set_precision(s, mixture_variance(s));
  }

  // A node whose bins all agree would pass up an infinite precision, so it acts as a leaf.
  void update_literally(std::size_t s, double prior) {
    const Step& step = trace_.step(s);
    double total = 0.0;
    double best = 0.0;
    for (int edge = step.first_edge; edge < step.last_edge; ++edge) {
      const double precision = owner_.precisions_[trace_.child(edge)];
      total += owner_.passed_[edge] = precision;
      best = std::max(best, precision);
    }
    if (prior < kNoDistance * kNoDistance) {
      mix(s, 1.0, 0.0);
      set_precision(s, own_variance(s));
      return;
    }
    const double prior_precision = total / (prior * best);
    mix(s, prior_precision / (total + prior_precision), total);
    owner_.precisions_[s] = total + prior_precision;
  }

  BayesWeigher& owner_;
  const Trace& trace_;
  Outcome outcome_;
  GraphWeighting weighting_;
  std::size_t pass_;
  double base_rate_ = 0.0;
  double unit_ = 0.0;
  double least_distance_ = 0.0;
};

void BayesWeigher::weigh(const Trace& trace, const std::vector<double>& priors, double* weights) {
  const std::size_t width = pass_width(model_);
  if (kept_.size() < trace.size()) {
    estimates_.resize(trace.size() * width);
    variances_.resize(trace.size());
    precisions_.resize(trace.size());
    kept_.resize(trace.size());
  }
  if (passed_.size() < trace.edges()) passed_.resize(trace.edges());
  for (std::size_t pass = 0; pass < model_.passes(); ++pass) {
    if (width == 1) {
      Pass<true>(*this, trace, pass).run(priors);
    } else {
      Pass<false>(*this, trace, pass).run(priors);
    }
    trace.flatten(kept_.data(), passed_.data(), 1, weights + pass * trace.size());
  }
}

}  // namespace legible::awe
