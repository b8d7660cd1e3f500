#include "awe/pool/additive.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace legible::awe {

namespace {

double logistic(double log_odds) {
  return 1.0 / (1.0 + std::exp(-std::clamp(log_odds, -15.0, 15.0)));
}

// The sample's first rows by column, and where each bin of a number lies in its distribution.
struct Design {
  std::size_t rows;
  std::vector<std::vector<Bin>> columns;
  std::vector<std::vector<double>> scores;  // Roughly normal scores, by bin.
  std::vector<std::vector<double>> steps;   // The share of the rows between a bin and the next.

  Design(const Sample& sample, std::size_t used) : rows(used) {
    for (std::size_t j = 0; j < sample.features(); ++j) {
      std::vector<Bin>& column = columns.emplace_back(rows);
      for (std::size_t i = 0; i < rows; ++i) column[i] = sample.row(i)[j];
      const std::vector<double> counts = count_in_bins(sample, j, rows);
      const double total = std::accumulate(counts.begin() + 1, counts.end(), 0.0);
      scores.push_back(normal_scores(counts));
      steps.emplace_back(1, 0.0);
      for (std::size_t bin = 2; bin < counts.size(); ++bin)
        steps[j].push_back((counts[bin - 1] + counts[bin]) / (2.0 * total));
    }
  }
};

// The normal prior of some coefficients, whose variance is learnt by MacKay's update.
struct Prior {
  double variance = 0.1;
  double squares = 0.0;  // Of the coefficients.
  double freedom = 0.0;  // Their effective number.
};

// Each prior's variance is pulled to that of all of its kind.
void update_priors(std::vector<Prior>& priors) {
  constexpr double kPull = 1.0;
  double squares = 0.01;
  double freedom = 0.5;
  for (const Prior& prior : priors) {
    squares += prior.squares;
    freedom += prior.freedom;
  }
  for (Prior& prior : priors) {
    prior = {(prior.squares + kPull * squares / freedom) / (prior.freedom + kPull), 0.0, 0.0};
  }
}

// Penalised backfitting of one dimension. A number's curve is a line plus a random walk.
class Backfitter {
 public:
  Backfitter(const Sample& sample, const Design& design, std::vector<double> weights,
             std::size_t dimension)
      : sample_(sample),
        design_(design),
        dimension_(dimension),
        weights_(std::move(weights)),
        links_(design.rows, 0.0),
        rows_(design.rows),
        slopes_(sample.features(), 0.0),
        line_priors_(sample.features()),
        walk_priors_(sample.features()),
        level_priors_(sample.features()) {
    for (std::size_t j = 0; j < sample.features(); ++j)
      effects_.emplace_back(sample.bins(j) + 1, 0.0);
  }

  std::vector<double> fit(Job& job) {
    constexpr int kSweeps = 8;
    start_at_mean();
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      job.stop_if_asked();
      linearise();
      for (std::size_t j = 0; j < effects_.size(); ++j) update_feature(j);
      freedom_ = 0.0;
      for (std::vector<Prior>* priors : {&line_priors_, &walk_priors_, &level_priors_}) {
        for (const Prior& prior : *priors) freedom_ += prior.freedom;
        update_priors(*priors);
      }
    }
    std::vector<double> flat;
    for (const std::vector<double>& own : effects_) flat.insert(flat.end(), own.begin(), own.end());
    flat.push_back(intercept_);
    return flat;
  }

 private:
  // The first two derivatives of the log likelihood in the link, the second negated.
  struct Derivatives {
    double gradient = 0.0;
    double curvature = 0.0;
  };

  void start_at_mean() {
    double sum = 0.0;
    for (std::size_t i = 0; i < design_.rows; ++i) {
      total_ += weights_[i];
      sum += weights_[i] * sample_.target(i, dimension_);
    }
    if (!sample_.outcome().regression()) intercept_ = std::log((sum + 0.5) / (total_ - sum + 0.5));
  }

  void linearise() {
    const bool regression = sample_.outcome().regression();
    double squares = 0.0;
    Derivatives all{0.0, 1e-6};
    for (std::size_t i = 0; i < design_.rows; ++i) {
      const double link = intercept_ + links_[i];
      const double mean = regression ? link : logistic(link);
      const double miss = sample_.target(i, dimension_) - mean;
      squares += weights_[i] * miss * miss;
      // A badly missed row would otherwise make Newton's step overshoot.
      const double curvature =
          regression ? 1.0 : std::max(mean * (1.0 - mean), 0.1 * std::abs(miss));
      all.gradient += rows_[i].gradient = weights_[i] * miss;
      all.curvature += rows_[i].curvature = weights_[i] * curvature;
    }
    if (regression)
      noise_ =
          std::max(1e-4, (squares + 1.0e-3) / std::max(total_ - freedom_, 0.3 * total_ + 1e-3));
    const double shift = all.gradient / all.curvature;
    intercept_ += shift;
    for (Derivatives& row : rows_) row.gradient -= shift * row.curvature;
  }

  void update_feature(std::size_t j) {
    const std::vector<Bin>& column = design_.columns[j];
    std::vector<double>& effects = effects_[j];
    bins_.assign(effects.size(), {});
    for (std::size_t i = 0; i < design_.rows; ++i) {
      bins_[column[i]].gradient += rows_[i].gradient;
      bins_[column[i]].curvature += rows_[i].curvature;
    }
    for (std::size_t bin = 0; bin < effects.size(); ++bin) {
      bins_[bin].gradient = (bins_[bin].gradient + bins_[bin].curvature * effects[bin]) / noise_;
      bins_[bin].curvature /= noise_;
    }
    changes_ = effects;
    const std::size_t levels = sample_.numeric(j) ? 1 : effects.size();
    for (std::size_t bin = 0; bin < levels; ++bin)
      effects[bin] = shrunk(bins_[bin], level_priors_[j]);
    if (sample_.numeric(j)) fit_curve(j);
    for (std::size_t bin = 0; bin < effects.size(); ++bin)
      changes_[bin] = effects[bin] - changes_[bin];
    for (std::size_t i = 0; i < design_.rows; ++i) {
      links_[i] += changes_[column[i]];
      rows_[i].gradient -= rows_[i].curvature * changes_[column[i]];
    }
  }

  static double shrunk(Derivatives sums, Prior& prior) {
    const double precision = sums.curvature + 1.0 / prior.variance;
    const double coefficient = sums.gradient / precision;
    prior.squares += coefficient * coefficient;
    prior.freedom += sums.curvature / precision;
    return coefficient;
  }

  void fit_curve(std::size_t j) {
    const std::vector<double>& scores = design_.scores[j];
    std::vector<double>& effects = effects_[j];
    Derivatives line;
    for (std::size_t bin = 1; bin < effects.size(); ++bin) {
      const double walk = effects[bin] - slopes_[j] * scores[bin];
      line.gradient += scores[bin] * (bins_[bin].gradient - bins_[bin].curvature * walk);
      line.curvature += scores[bin] * scores[bin] * bins_[bin].curvature;
    }
    slopes_[j] = shrunk(line, line_priors_[j]);
    for (std::size_t bin = 1; bin < effects.size(); ++bin) {
      bins_[bin].gradient -= bins_[bin].curvature * slopes_[j] * scores[bin];
    }
    fit_walk(design_.steps[j], walk_priors_[j], effects);
    for (std::size_t bin = 1; bin < effects.size(); ++bin) effects[bin] += slopes_[j] * scores[bin];
  }

  // A two-filter smoother: each bin combines its own rows with what those on either side tell.
  void fit_walk(const std::vector<double>& steps, Prior& prior, std::vector<double>& walk) {
    const auto carried = [&](Derivatives beyond, std::size_t bin, double step) {
      const double curvature = beyond.curvature + bins_[bin].curvature;
      const double kept = 1.0 / (1.0 + curvature * prior.variance * step);
      return Derivatives{(beyond.gradient + bins_[bin].gradient) * kept, curvature * kept};
    };
    const std::size_t last = walk.size() - 1;
    from_below_.assign(walk.size(), {0.0, 1e-6});
    for (std::size_t bin = 1; bin < last; ++bin)
      from_below_[bin + 1] = carried(from_below_[bin], bin, steps[bin]);
    Derivatives from_above;
    double freedom = 0.0;
    for (std::size_t bin = last; bin > 0; --bin) {
      const double precision =
          from_below_[bin].curvature + bins_[bin].curvature + from_above.curvature;
      walk[bin] =
          (from_below_[bin].gradient + bins_[bin].gradient + from_above.gradient) / precision;
      freedom += bins_[bin].curvature / precision;
      if (bin < last)
        prior.squares += (walk[bin + 1] - walk[bin]) * (walk[bin + 1] - walk[bin]) / steps[bin];
      from_above = carried(from_above, bin, steps[bin - 1]);
    }
    prior.freedom = std::max(0.0, freedom - 1.0);
  }

  const Sample& sample_;
  const Design& design_;
  std::size_t dimension_;
  std::vector<double> weights_;
  std::vector<double> links_;  // Without the intercept.
  std::vector<Derivatives> rows_;
  std::vector<std::vector<double>> effects_;
  std::vector<double> slopes_;
  std::vector<Prior> line_priors_;
  std::vector<Prior> walk_priors_;
  std::vector<Prior> level_priors_;
  std::vector<Derivatives> bins_;
  std::vector<Derivatives> from_below_;
  std::vector<double> changes_;
  double intercept_ = 0.0;
  double total_ = 0.0;
  double noise_ = 1.0;
  double freedom_ = 0.0;
};

}  // namespace

AdditiveModel::AdditiveModel(const Sample& sample, Job& job)
    : outcome_(sample.outcome()), first_slot_(1, 0) {
  constexpr std::size_t kMostRows = 20000;
  const std::size_t dimensions = outcome_.free_dimensions();
  for (std::size_t j = 0; j < sample.features(); ++j)
    first_slot_.push_back(first_slot_.back() + sample.bins(j) + 1);
  const Design design(sample,
                      std::min({sample.rows(), kMostRows, 100 + 3 * kMostRows / dimensions}));
  fold_effects_.assign(kFolds, Effects(dimensions));
  job.for_each(kFolds * dimensions, [&](std::size_t task, std::size_t) {
    const std::size_t fold = task % kFolds;
    std::vector<double> weights(design.rows);
    for (std::size_t i = 0; i < design.rows; ++i)
      weights[i] = sample.weight(i) - sample.held_weight(i, fold, kFolds);
    fold_effects_[fold][task / kFolds] =
        Backfitter(sample, design, std::move(weights), task / kFolds).fit(job);
  });
  mean_effects_.assign(dimensions, std::vector<double>(first_slot_.back() + 1, 0.0));
  for (const Effects& effects : fold_effects_) {
    for (std::size_t k = 0; k < dimensions; ++k) {
      for (std::size_t slot = 0; slot < effects[k].size(); ++slot)
        mean_effects_[k][slot] += effects[k][slot] / kFolds;
    }
  }
}

void AdditiveModel::predict(const Effects& effects, Span<Bin> bins, double* means) const {
  double total = 0.0;
  for (std::size_t k = 0; k < effects.size(); ++k) {
    double link = effects[k].back();
    for (std::size_t j = 0; j < bins.size(); ++j) link += effects[k][first_slot_[j] + bins[j]];
    total += means[k] = outcome_.regression() ? link : logistic(link);
  }
  if (outcome_.classes == 2) {
    means[1] = 1.0 - means[0];
  } else {
    for (std::size_t k = 0; k < outcome_.classes; ++k) means[k] /= total;
  }
}

}  // namespace legible::awe
