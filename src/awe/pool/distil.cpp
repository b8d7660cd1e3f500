#include "awe/pool/distil.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "awe/moments.h"
#include "awe/pool/block_matcher.h"

namespace legible::awe {

namespace {

class GradientDescent {
 public:
  GradientDescent(const Pool& pool, const std::vector<SharedWeight>& shared, double scale)
      : outcome_(pool.outcome),
        dimensions_(pool.outcome.free_dimensions()),
        scale_(scale),
        terms_of_(pool.size()),
        means_(pool.size() * dimensions_, 0.0),
        predicted_(dimensions_),
        pulls_(dimensions_),
        shifts_(dimensions_, 0.0) {
    for (std::size_t at = 0; at < shared.size(); ++at) {
      parameters_.push_back({shared[at].weight, kFirstSquares});
      for (const auto& [rule, factor] : shared[at].rules) {
        terms_of_[rule].push_back({at, factor, &means_[rule * dimensions_]});
        const double* const stats = pool.stats_of(rule);
        for (std::size_t k = 0; k < dimensions_; ++k)
          means_[rule * dimensions_ + k] = outcome_.mean(stats, outcome_.count(stats), k);
      }
    }
  }

  double weight(std::size_t at) const { return parameters_[at].weight; }

  // AdaGrad. Returns the squared miss before the step.
  double step(Span<int> met, const double* target, double row_weight, double rate) {
    terms_.clear();
    std::fill(predicted_.begin(), predicted_.end(), 0.0);
    double total = 0.0;
    for (const int rule : met) {
      for (Term term : terms_of_[rule]) {
        total += term.weight *= parameters_[term.parameter].weight;
        for (std::size_t k = 0; k < dimensions_; ++k) predicted_[k] += term.weight * term.means[k];
        terms_.push_back(term);
      }
    }
    double centre = 0.0;
    double squares = 0.0;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      predicted_[k] /= total;
      const double miss = target[k] - predicted_[k];
      squares += miss * miss;
      shifts_[k] += kShiftRate * rate * std::min(row_weight, 5.0) * miss / scale_;
      pulls_[k] = row_weight * (miss / variance(predicted_[k]) + shifts_[k]) / total;
      centre += pulls_[k] * predicted_[k];
    }
    for (const Term& term : terms_) {
      double gradient = -centre;
      for (std::size_t k = 0; k < dimensions_; ++k) gradient += pulls_[k] * term.means[k];
      gradient *= term.weight;
      Parameter& parameter = parameters_[term.parameter];
      parameter.squares += gradient * gradient;
      // This quotient is close to the exponential of the step, and much quicker.
      const double root = 2.0 * std::sqrt(parameter.squares);
      parameter.weight *= (root + rate * gradient) / (root - rate * gradient);
    }
    return outcome_.classes == 2 ? 2.0 * squares : squares;
  }

 private:
  // Keeps the steps short for a rule that hardly matters.
  static constexpr double kFirstSquares = 0.001;
  static constexpr double kShiftRate = 0.005;

  struct Parameter {
    double weight;
    double squares;  // Of its gradients so far.
  };
  struct Term {
    std::size_t parameter;
    double weight;  // In `terms_of_`, its factor on the parameter.
    const double* means;
  };

  // Misses near a probability of 0 or 1 count for more, nearly as in the log loss.
  double variance(double mean) const {
    constexpr double kFloor = 0.1;
    return outcome_.regression() ? scale_ : mean * (1.0 - mean) + kFloor * scale_;
  }

  Outcome outcome_;
  std::size_t dimensions_;
  double scale_;
  std::vector<std::vector<Term>> terms_of_;
  std::vector<double> means_;
  std::vector<Parameter> parameters_;
  std::vector<Term> terms_;
  std::vector<double> predicted_;
  std::vector<double> pulls_;
  std::vector<double> shifts_;  // Multipliers that hold the mean prediction at the mean target.
};

// The median over the examples of the total weight of their rules.
double usual_total(const Pool& pool, const Examples& examples) {
  std::vector<double> totals;
  for (const std::vector<int>& met : examples.met) {
    double total = 0.0;
    for (const int rule : met) total += pool.weight[rule];
    totals.push_back(total);
  }
  const auto middle = totals.begin() + static_cast<std::ptrdiff_t>(totals.size() / 2);
  std::nth_element(totals.begin(), middle, totals.end());
  return *middle;
}

}  // namespace

Examples::Examples(const Sample& sample, const Teacher& teacher, std::size_t wanted, Job& job)
    : features(sample.features()) {
  const std::size_t dimensions = sample.outcome().dimensions();
  const std::size_t count = std::min(wanted, 100 + 200000 / dimensions);
  bins.resize(count * features);
  const double usual = sample.total() / static_cast<double>(sample.rows());
  Random random(0, 3);
  constexpr double kRealShare = 0.2;
  for (std::size_t at = 0; at < count; ++at) {
    const std::size_t source = at % sample.rows();
    weights.push_back(sample.weight(source) / usual);
    const bool is_real = random.chance(kRealShare);
    typicality.push_back(is_real ? 1.0 / kRealShare : 1.0);
    if (is_real) {
      std::copy_n(sample.row(source).begin(), features, bins.data() + at * features);
    } else {
      mix_row(sample, source, random, bins.data() + at * features);
    }
  }
  match(teacher.pool(), job);
  targets.resize(count * dimensions);
  job.for_each(count, [&](std::size_t at, std::size_t) {
    teacher.predict(row(at), met[at], &targets[at * dimensions]);
  });
}

void Examples::match(const Pool& pool, Job& job) {
  constexpr std::size_t kRows = BlockMatcher::kRows;
  const BlockMatcher matcher(pool, features);
  std::vector<int> weighted;
  for (int rule = 0; rule < static_cast<int>(pool.size()); ++rule) {
    if (pool.weight[rule] != 0.0) weighted.push_back(rule);
  }
  met.assign(size(), {});
  std::vector<std::array<std::vector<int>, kRows>> scratches(job.threads());
  job.for_each((size() + kRows - 1) / kRows, [&](std::size_t block, std::size_t worker) {
    const std::size_t first = block * kRows;
    const std::size_t rows = std::min(kRows, size() - first);
    std::vector<double> values;
    append_values({bins.data() + first * features, rows * features}, values);
    std::vector<BlockMatcher::Mask> masks;
    matcher.match(values, rows, masks);
    auto& lists = scratches[worker];
    for (const int rule : weighted)
      BlockMatcher::for_each_row(masks[rule], [&](std::size_t at) { lists[at].push_back(rule); });
    for (std::size_t at = 0; at < rows; ++at) {
      met[first + at] = lists[at];
      lists[at].clear();
    }
  });
}

double Examples::mean_spread(const Pool& pool) const {
  constexpr std::size_t kEnough = 3000;
  if (!pool.outcome.regression()) return 0.0;
  double sum = 0.0;
  double count = 0.0;
  for (std::size_t at = 0; at < std::min(size(), kEnough); ++at) {
    std::array<double, kRegressionWidth> all{};
    for (const int rule : met[at]) {
      const double* const stats = pool.stats_of(rule);
      const double weight = pool.weight[rule];
      const std::array<double, kRegressionWidth> own = {weight, stats[kMean],
                                                        weight * stats[kSquares] / stats[kCount]};
      add_moments(all.data(), own.data());
    }
    sum += typicality[at] * std::sqrt(all[kSquares] / all[kCount]);
    count += typicality[at];
  }
  return sum / count;
}

double distil(const Pool& pool, const Examples& examples, std::vector<SharedWeight>& weights,
              Job& job) {
  constexpr int kPasses = 3;
  constexpr double kRate = 1.4;
  const Outcome outcome = pool.outcome;
  const double variance = outcome.squares(pool.stats_of(0)) / outcome.count(pool.stats_of(0));
  if (!(variance > 1e-12)) return 0.0;
  // About the variance of a row's outcome, in one dimension, under a good model.
  const double scale =
      variance / (outcome.regression() ? 10.0 : static_cast<double>(outcome.classes));
  // As in Laplace's rule of succession, the baseline keeps about one row's share of the weight. It
  // would otherwise vanish among pure rules, and leave probabilities of all but 0 and 1.
  const double least = outcome.regression()
                           ? 0.0
                           : usual_total(pool, examples) / (outcome.count(pool.stats_of(0)) + 20.0);
  weights[0].weight = std::max(weights[0].weight, least);
  GradientDescent descent(pool, weights, scale);
  double squares = 0.0;
  double total = 0.0;
  for (int pass = 0; pass < kPasses; ++pass) {
    job.stop_if_asked();
    const double rate = kRate * (1.0 - pass / static_cast<double>(kPasses));
    for (std::size_t at = 0; at < examples.size(); ++at) {
      const double weight = examples.weights[at];
      const double square = descent.step(
          examples.met[at], &examples.targets[at * outcome.dimensions()], weight, rate);
      if (pass < kPasses - 1) continue;
      squares += examples.typicality[at] * weight * square;
      total += examples.typicality[at] * weight;
    }
  }
  for (std::size_t at = 0; at < weights.size(); ++at) weights[at].weight = descent.weight(at);
  weights[0].weight = std::max(weights[0].weight, least);
  return squares / total;
}

}  // namespace legible::awe
