#include "fit/finisher.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>

#include "fit/polisher.h"
#include "fit/rounding.h"
#include "formula/conversion.h"
#include "formula/natural.h"

namespace legible {

namespace {

// How many of the best-supported formulas are shortened, and from how many nats behind the best.
constexpr std::size_t kMostShortened = 16;
constexpr double kWidestLead = 40.0;
// Formulas this close to the shortest description may be chosen.
constexpr double kContention = 1.0;

Features features_of(const TermSum& sum) {
  Tree core;
  write_core(sum, core);
  return FeatureCounter().count(core);
}

class Finisher {
 public:
  Finisher(const Problem& problem, const Dataset<float>& rows, const std::vector<Finalist>& found,
           Workers& workers, Cancellation& deadline)
      : problem_(problem),
        workers_(workers),
        deadline_(deadline),
        score_(problem),
        data_{rows,
              target_data<double>(problem.sample, problem.target, problem.spec.instruction_set),
              target_data<double>(problem.sample, problem.final_target,
                                  problem.spec.instruction_set)} {
    std::vector<TermSum> sums;
    sums.reserve(found.size());
    for (const Finalist& one : found) sums.push_back(one.sum);
    for (const std::size_t variable : columns_of(sums)) {
      const View view = problem.scaling.search_views()[variable];
      add_view(data_.search, variable, problem.sample, view);
      add_view(data_.core, view.column, problem.sample, problem.scaling.core_view(view.column));
    }
    while (polishers_.size() < workers.size()) {
      polishers_.push_back(std::make_unique<Polisher>(problem, data_, deadline));
    }
    polish(found);
    sharpen_smallest();
    shorten_best();
    keep_useful();
  }

  std::vector<Candidate> report(const Table& validation) {
    std::vector<TermSum> sums;
    sums.reserve(pool_.size());
    for (const Polished& one : pool_) sums.push_back(one.sum);
    const Reporter reporter(problem_, validation, columns_of(sums));
    std::vector<Candidate> candidates(1 + pool_.size(), reporter.constant());
    TermSum constant;
    constant.has_intercept = problem_.spec.family.intercept;
    constant.intercept = constant.has_intercept ? problem_.final_target.null_intercept : 0.0;
    describe(candidates.front(), polishers_.front()->assess(constant));
    for_each(pool_.size(), [&](std::size_t index, Polisher& polisher) {
      candidates[1 + index] = write_out(pool_[index], polisher, reporter);
    });
    return candidates;
  }

 private:
  template <typename Task>
  void for_each(std::size_t count, const Task& task) {
    Cancellation never;
    workers_.for_each(count, never, [&](std::size_t index, std::size_t worker) {
      task(index, *polishers_[worker]);
    });
  }

  void sort_pool() {
    std::stable_sort(pool_.begin(), pool_.end(), [](const Polished& a, const Polished& b) {
      return a.description < b.description;
    });
  }

  void polish(const std::vector<Finalist>& found) {
    pool_.resize(found.size());
    for_each(found.size(), [&](std::size_t index, Polisher& polisher) {
      pool_[index] = polisher.polish(found[index].sum).value_or(Polished{});
      pool_[index].start = found[index].start;
    });
    sort_pool();
    while (!pool_.empty() && !std::isfinite(pool_.back().description)) pool_.pop_back();
  }

  void sharpen_smallest() {
    std::vector<Polished> close;
    std::copy_if(pool_.begin(), pool_.end(), std::back_inserter(close),
                 [](const Polished& one) { return one.error < 1e-6; });
    if (close.empty() || pool_.front().error < 1e-24) return;
    std::stable_sort(close.begin(), close.end(), [](const Polished& a, const Polished& b) {
      return a.sum.nodes.size() < b.sum.nodes.size();
    });
    close.resize(std::min(close.size(), kMostShortened));
    for_each(close.size(), [&](std::size_t index, Polisher& polisher) {
      close[index] = polisher.sharpen(close[index]);
      close[index].start = 0;
    });
    pool_.insert(pool_.end(), close.begin(), close.end());
    sort_pool();
  }

  // The longer form stays too, as the front may want its accuracy.
  void shorten_best() {
    // A spare number can lean on one row, and then leaving that row out says little of the shape.
    const auto hope = [&](const Polished& one) {
      return one.price + score_.likelihood().nats(one.error);
    };
    std::vector<Polished> best = pool_;
    const auto by_hope =
        best.begin() + static_cast<std::ptrdiff_t>(std::min(best.size(), kMostShortened / 2));
    std::stable_sort(by_hope, best.end(),
                     [&](const Polished& a, const Polished& b) { return hope(a) < hope(b); });
    best.resize(std::min(best.size(), kMostShortened));
    while (!best.empty() &&
           hope(best.back()) > pool_.front().description + kWidestLead + pool_.front().price) {
      best.pop_back();
    }
    for_each(best.size(), [&](std::size_t index, Polisher& polisher) {
      best[index] = polisher.shorten(best[index]);
      best[index].start = 0;
    });
    pool_.insert(pool_.end(), best.begin(), best.end());
    sort_pool();
  }

  // Of formulas that are equally good, the one with the shorter description stays.
  void keep_useful() {
    std::vector<Features> features;
    features.reserve(pool_.size());
    for (const Polished& one : pool_) features.push_back(features_of(one.sum));
    const auto is_beaten = [&](std::size_t index, const Penalty& penalty) {
      for (std::size_t other = 0; other < pool_.size(); ++other) {
        const double margin = other < index ? 1.0 + 1e-6 : 1.0 - 1e-6;
        if (other != index && penalty.of(features[other]) <= penalty.of(features[index]) &&
            std::max(pool_[other].error, 1e-24) < std::max(pool_[index].error, 1e-24) * margin) {
          return true;
        }
      }
      return false;
    };
    std::vector<Polished> useful;
    for (std::size_t index = 0; index < pool_.size(); ++index) {
      if (pool_[index].start != 0 || is_contender(pool_[index]) || !is_beaten(index, {}) ||
          !is_beaten(index, problem_.spec.penalty)) {
        useful.push_back(pool_[index]);
      }
    }
    pool_ = std::move(useful);
  }

  bool is_contender(const Polished& one) const {
    return one.description <= pool_.front().description + kContention;
  }

  void describe(Candidate& candidate, const Polished& polished) const {
    candidate.start = polished.start;
    candidate.price = polished.price;
    candidate.freedom = score_.freedom_of(polished.sum);
    candidate.optimism = polished.optimism;
    candidate.description =
        score_.length(polished.price, candidate.training.share, polished.optimism);
  }

  // On more rows than the sample, only a contender's inner constants are worth tuning again.
  void fit_every_row(TermSum& raw, const Polished& polished, Polisher& polisher,
                     const Dataset<double>& training) const {
    Fitter<double> fitter(training, problem_.final_target);
    const double error = polished.error * problem_.final_null_error();
    if (polisher.exact_allowance(error)) {
      if (problem_.is_sampled()) fitter.fit(raw, {training.rows, 0, 1e-6, kUnfit, true});
      const std::size_t rows = problem_.sample.rows.size();
      round_coefficients(raw, fitter, rows,
                         polisher.exact_allowance(fitter.error_of(raw, rows)).value_or(0.0));
    } else if (is_contender(polished) || training.rows <= 1024) {
      fitter.fit_fully(raw, true);
    } else {
      fitter.fit(raw, {training.rows, 0, problem_.is_sampled() ? 1e-3 : 1e-12, kUnfit, true});
    }
  }

  Candidate write_out(const Polished& polished, Polisher& polisher,
                      const Reporter& reporter) const {
    TermSum sum = polisher.present(polished);
    TermSum raw;
    core_to_raw(problem_.scaling, sum, raw);
    if (!deadline_.requested()) {
      TermSum fitted = raw;
      fit_every_row(fitted, polished, polisher, reporter.training());
      TermSum updated = sum;
      copy_fitted_numbers(fitted, updated);
      if (polisher.admits(updated)) {
        raw = std::move(fitted);
        sum = std::move(updated);
      }
    }
    if (problem_.spec.rules.operators.has(Op::kAdd) &&
        problem_.spec.rules.operators.has(Op::kSubtract)) {
      move_signs_out(sum.nodes);
      move_signs_out(raw.nodes);
    }
    Tree core;
    write_core(sum, core);
    Candidate candidate = reporter.score(raw, core);
    describe(candidate, polished);
    return candidate;
  }

  const Problem& problem_;
  Workers& workers_;
  Cancellation& deadline_;
  Score score_;
  PolishingData data_;
  std::vector<std::unique_ptr<Polisher>> polishers_;
  std::vector<Polished> pool_;  // Shortest description first.
};

}  // namespace

std::vector<Candidate> finish_formulas(const Problem& problem, const Dataset<float>& rows,
                                       const Table& validation, const std::vector<Finalist>& found,
                                       Workers& workers, Cancellation& deadline) {
  return Finisher(problem, rows, found, workers, deadline).report(validation);
}

}  // namespace legible
