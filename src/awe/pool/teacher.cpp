#include "awe/pool/teacher.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/pool/learn_weighting.h"
#include "awe/pool/rows_of_rules.h"
#include "support/cholesky.h"

namespace legible::awe {

namespace {

double row_distance(const Sample& sample, std::size_t a, std::size_t b) {
  double sum = 0.0;
  for (std::size_t j = 0; j < sample.features(); ++j) {
    const int apart = std::abs(sample.row(a)[j] - sample.row(b)[j]);
    sum +=
        sample.numeric(j) ? apart / static_cast<double>(sample.bins(j)) : std::min(apart, 1) / 2.0;
  }
  return sum;
}

// For each rule, the mean of each dimension of the `values` of the sample's first `rows`.
std::vector<double> means_in_rules(const Pool& pool, const Sample& sample, std::size_t rows,
                                   const std::vector<double>& values, Job& job) {
  const std::size_t dimensions = pool.outcome.dimensions();
  std::vector<double> means(pool.size() * dimensions, 0.0);
  visit_rows_of_rules(pool, sample, rows, job, [&](int rule, Span<int> meeting) {
    const double count = pool.outcome.count(pool.stats_of(rule));
    for (std::size_t k = 0; k < pool.outcome.free_dimensions() && count > 0.0; ++k) {
      double sum = 0.0;
      for (const int row : meeting) sum += sample.weight(row) * values[row * dimensions + k];
      means[rule * dimensions + k] = sum / count;
    }
    if (pool.outcome.classes == 2) means[rule * dimensions + 1] = 1.0 - means[rule * dimensions];
  });
  return means;
}

// For each feature, from the variance that its conditions explain in the rules at and below them.
std::vector<double> feature_relevance(const Pool& pool, std::size_t features) {
  constexpr double kPower = 0.6;
  const Outcome outcome = pool.outcome;
  std::vector<double> relevance(features, 0.0);
  std::vector<double> flows(pool.size(), 0.0);
  for (std::size_t rule = pool.size(); rule-- > 1;) {
    const double* const own = pool.stats_of(rule);
    const double* const parent = pool.stats_of(pool.parent[rule]);
    flows[pool.parent[rule]] += flows[rule] += pool.weight[rule] * outcome.count(own);
    for (std::size_t k = 0; k < outcome.dimensions(); ++k) {
      const double change =
          outcome.mean(own, outcome.count(own), k) - outcome.mean(parent, outcome.count(parent), k);
      relevance[pool.feature_of(rule)] += flows[rule] * change * change;
    }
  }
  for (double& value : relevance) value = std::pow(value, kPower);
  return relevance;
}

}  // namespace

Teacher::Teacher(const Sample& sample, const Pool& forest, const HeldOut& held,
                 const Weighting& weighting, double effort, Job& job)
    : outcome_(sample.outcome()), additive_(sample, job), class_factors_(outcome_.classes, 1.0) {
  const std::size_t dimensions = outcome_.dimensions();
  const TraitReader reader(outcome_, forest.stats_of(0));
  for (std::size_t k = 0; k < dimensions; ++k) baseline_.push_back(reader.rate(k));
  std::vector<double> additive(held.counted * dimensions);
  for (std::size_t row = 0; row < held.counted; ++row)
    additive_.predict_held_out(sample, row, &additive[row * dimensions]);
  const std::vector<double> means = means_in_rules(forest, sample, held.counted, additive, job);
  std::vector<int> places;
  pool_ = without_unused(forest, places);

  std::vector<Steps> moves;
  std::vector<double> shares;
  for (const HeldOut::Row& row : held.rows) {
    share_out(row, weighting.powers, shares);
    for (std::size_t k = 0; k < dimensions; ++k) {
      const double own = additive[row.row * dimensions + k];
      double average = 0.0;
      double bias = 0.0;
      for (std::size_t m = 0; m < shares.size(); ++m) {
        const int rule = row.matches[m].rule;
        const double count = outcome_.count(forest.stats_of(rule));
        average += shares[m] * row.means[m * dimensions + k];
        // The last factor takes the row out of the mean.
        bias += shares[m] * (own - means[rule * dimensions + k]) * count /
                (count - sample.copy_weight(row.row));
      }
      held_out_.push_back(average);
      moves.push_back({own - average, bias, 0.0});
    }
  }
  constexpr double kMostProcessRows = 1500;
  // Leaving one row out of the process would leave the rest of its cluster in.
  if (!sample.clustered() && static_cast<double>(sample.rows()) <= effort * kMostProcessRows) {
    const double left = std::min(relative_error(sample, held), 0.95);
    process_.emplace(sample, feature_relevance(pool_, sample.features()), baseline_,
                     0.01 + 0.1 * left / (1.0 - left), job);
    for (std::size_t at = 0; at < moves.size(); ++at) {
      moves[at][2] =
          process_->held_out(held.rows[at / dimensions].row, at % dimensions) - held_out_[at];
    }
  }
  fit_steps(sample, held, moves);
  fit_sharpness(sample, held);
  for (std::size_t at = 0; at < held_out_.size(); at += dimensions) calibrate(&held_out_[at]);
  unexplained_ = relative_error(sample, held);
  for (std::size_t rule = 0; rule < pool_.size(); ++rule) {
    const double* const stats = pool_.stats_of(rule);
    for (std::size_t k = 0; k < dimensions; ++k) {
      terms_.push_back((1.0 - steps_[0] - steps_[2]) *
                           outcome_.mean(stats, outcome_.count(stats), k) -
                       steps_[1] * means[places[rule] * dimensions + k]);
    }
  }
  if (!outcome_.regression()) fit_rates(sample, std::move(additive), job);
}

// The held-out rows met other rules, and fewer, so the classes' factors are fitted again on all the
// rows that were counted. `means` holds the additive model's predictions for them.
void Teacher::fit_rates(const Sample& sample, std::vector<double> means, Job& job) {
  constexpr int kSteps = 5;
  const std::size_t classes = outcome_.classes;
  const std::size_t rows = means.size() / classes;
  std::vector<double> totals(rows, 0.0);
  std::vector<double> sums(means.size(), 0.0);
  visit_rows_of_rules(pool_, sample, rows, job, [&](int rule, Span<int> meeting) {
    for (const int row : meeting) {
      totals[row] += pool_.weight[rule];
      for (std::size_t k = 0; k < classes; ++k)
        sums[row * classes + k] += pool_.weight[rule] * terms_[rule * classes + k];
    }
  });
  for (std::size_t at = 0; at < means.size(); ++at) {
    means[at] = sums[at] / totals[at / classes] + (steps_[0] + steps_[1]) * means[at];
    if (process_) means[at] += steps_[2] * process_->held_out(at / classes, at % classes);
  }
  for (int step = 0; step < kSteps; ++step) {
    std::vector<double> observed(classes, 1.0);
    std::vector<double> expected(classes, 1.0);
    sums = means;
    for (std::size_t row = 0; row < rows; ++row) {
      calibrate(&sums[row * classes]);
      observed[sample.place(row)] += sample.weight(row);
      for (std::size_t k = 0; k < classes; ++k)
        expected[k] += sample.weight(row) * sums[row * classes + k];
    }
    for (std::size_t k = 0; k < classes; ++k) class_factors_[k] *= observed[k] / expected[k];
  }
}

double Teacher::relative_error(const Sample& sample, const HeldOut& held) const {
  const std::size_t dimensions = outcome_.dimensions();
  double own = 1e-12;
  double baseline = 1e-12;
  for (std::size_t at = 0; at < held_out_.size(); ++at) {
    const std::size_t row = held.rows[at / dimensions].row;
    const double target = sample.target(row, at % dimensions);
    own += sample.weight(row) * std::pow(target - held_out_[at], 2);
    baseline += sample.weight(row) * std::pow(target - baseline_[at % dimensions], 2);
  }
  return own / baseline;
}

// Least squares by coordinate descent, under a prior that few rows cannot overrule.
void Teacher::fit_steps(const Sample& sample, const HeldOut& held,
                        const std::vector<Steps>& moves) {
  const Steps usual = {0.25, 0.25, process_ ? 0.3 : 0.0};
  constexpr double kPriorPrecision = 50.0;
  constexpr int kSweeps = 50;
  const std::size_t dimensions = outcome_.dimensions();
  double rows = 0.0;
  double misses = 1e-12;
  Steps products{};
  std::array<Steps, Steps().size()> squares{};
  for (std::size_t at = 0; at < moves.size(); ++at) {
    const std::size_t row = held.rows[at / dimensions].row;
    const double weight = sample.weight(row);
    const double miss = sample.target(row, at % dimensions) - held_out_[at];
    rows += weight / static_cast<double>(dimensions);
    misses += weight * miss * miss;
    for (std::size_t s = 0; s < steps_.size(); ++s) {
      products[s] += weight * miss * moves[at][s];
      for (std::size_t t = 0; t < steps_.size(); ++t)
        squares[s][t] += weight * moves[at][s] * moves[at][t];
    }
  }
  const double prior = kPriorPrecision * misses / std::max(rows, 1.0);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t s = 0; s < steps_.size(); ++s) {
      const double descent = products[s] - dot(squares[s].data(), steps_.data(), steps_.size()) +
                             prior * (usual[s] - steps_[s]);
      steps_[s] = std::clamp(steps_[s] + descent / (squares[s][s] + prior), 0.0, 1.0);
    }
  }
  for (std::size_t at = 0; at < moves.size(); ++at)
    held_out_[at] += dot(steps_.data(), moves[at].data(), steps_.size());
}

// Newton's method on the held-out likelihood. The classes' factors keep each at its rate.
void Teacher::fit_sharpness(const Sample& sample, const HeldOut& held) {
  constexpr int kSteps = 8;
  constexpr double kMostSharpness = 2.0;
  constexpr double kPriorPrecision = 2.0;
  const std::size_t dimensions = outcome_.dimensions();
  std::vector<double> means(dimensions);
  for (int step = 0; step < kSteps; ++step) {
    double gradient = 0.0;
    double curvature = 0.0;
    double rows = 0.0;
    double squares = 1e-12;
    std::vector<double> observed(dimensions, 1.0);
    std::vector<double> expected(dimensions, 1.0);
    for (std::size_t at = 0; at < held.rows.size(); ++at) {
      const std::size_t row = held.rows[at].row;
      const double weight = sample.weight(row);
      const double* const raw = &held_out_[at * dimensions];
      std::copy_n(raw, dimensions, means.begin());
      calibrate(means.data());
      double mean_shift = 0.0;
      for (std::size_t k = 0; k < dimensions; ++k) {
        const double shift =
            outcome_.regression() ? raw[k] - baseline_[k] : std::log(ratio(raw[k], k));
        const double miss = sample.target(row, k) - means[k];
        const double share = outcome_.regression() ? 1.0 : means[k];
        gradient += weight * miss * shift;
        curvature += weight * share * shift * shift;
        squares += weight * miss * miss;
        if (!outcome_.regression()) mean_shift += share * shift;
        observed[k] += weight * baseline_[k];
        expected[k] += weight * means[k];
      }
      curvature -= weight * mean_shift * mean_shift;
      rows += weight;
    }
    const double prior =
        kPriorPrecision * (outcome_.regression() ? squares / std::max(rows, 1.0) : 1.0);
    const double move = (gradient - prior * (sharpness_ - 1.0)) / (curvature + prior);
    sharpness_ = std::clamp(sharpness_ + std::clamp(move, -0.5, 0.5), 0.0, kMostSharpness);
    for (std::size_t k = 0; k < outcome_.classes; ++k)
      class_factors_[k] *= observed[k] / expected[k];
  }
}

void Teacher::calibrate(double* means) const {
  if (outcome_.regression()) {
    means[0] = baseline_[0] + sharpness_ * (means[0] - baseline_[0]);
    return;
  }
  double total = 0.0;
  for (std::size_t k = 0; k < outcome_.classes; ++k) {
    total += means[k] = class_factors_[k] * baseline_[k] * std::pow(ratio(means[k], k), sharpness_);
  }
  for (std::size_t k = 0; k < outcome_.classes; ++k) means[k] /= total;
}

// A probability over its class's rate, kept from zero by a share of the baseline.
double Teacher::ratio(double probability, std::size_t k) const {
  constexpr double kBaselineShare = 0.01;
  return baseline_[k] > 0.0 ? std::max(probability, 0.0) / baseline_[k] + kBaselineShare : 1.0;
}

void Teacher::predict(Span<Bin> bins, Span<int> met, double* means) const {
  const std::size_t dimensions = outcome_.dimensions();
  std::vector<double> additive(dimensions);
  additive_.predict(bins, additive.data());
  std::vector<double> smooth(dimensions, 0.0);
  if (process_) process_->predict(bins, smooth.data());
  double total = 0.0;
  for (const int rule : met) total += pool_.weight[rule];
  for (std::size_t k = 0; k < dimensions; ++k) {
    double sum = 0.0;
    for (const int rule : met) sum += pool_.weight[rule] * terms_[rule * dimensions + k];
    means[k] = sum / total + (steps_[0] + steps_[1]) * additive[k] + steps_[2] * smooth[k];
  }
  calibrate(means);
}

void average_rules(const Pool& pool, Span<int> met, double* means) {
  const std::size_t dimensions = pool.outcome.dimensions();
  std::fill_n(means, dimensions, 0.0);
  double total = 0.0;
  for (const int rule : met) {
    const double weight = pool.weight[rule];
    if (weight == 0.0) continue;
    const double* const stats = pool.stats_of(rule);
    const double count = pool.outcome.count(stats);
    for (std::size_t k = 0; k < dimensions; ++k)
      means[k] += weight * pool.outcome.mean(stats, count, k);
    total += weight;
  }
  for (std::size_t k = 0; k < dimensions; ++k) means[k] /= total;
}

void mix_row(const Sample& sample, std::size_t row, Random& random, Bin* bins) {
  constexpr int kTries = 6;
  constexpr double kMix = 0.5;
  std::size_t partner = row;
  double nearest = kInfinity;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const std::size_t other = random.below(sample.rows());
    const double apart = row_distance(sample, row, other);
    if (apart == 0.0 || apart >= nearest) continue;
    partner = other;
    nearest = apart;
  }
  for (std::size_t j = 0; j < sample.features(); ++j)
    bins[j] = sample.row(random.chance(kMix) ? partner : row)[j];
}

}  // namespace legible::awe
