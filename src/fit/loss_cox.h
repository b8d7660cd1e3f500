#ifndef LEGIBLE_FIT_LOSS_COX_H
#define LEGIBLE_FIT_LOSS_COX_H

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "fit/loss.h"
#include "fit/risk_sets.h"

namespace legible {

// Cox's partial likelihood with Efron's ties. Given the baseline hazard, a row's working problem is
// that of a Poisson count. The loss is per event and relative to a constant's on the same rows, so
// the error is exp(-chi^2 / events) on any sample of them, and behaves like a share of variance.
template <typename T>
class Cox final : public Loss<T> {
 public:
  Cox(const Family& /*family*/, const Dataset<T>& data) : Loss<T>(data) {
    for (AlignedBuffer<T>* buffer : {&events_, &risks_, &hazards_, &log_risk_sets_}) {
      buffer->make_room(padded(data.rows));
    }
    for (std::size_t row = 0; row < data.rows; ++row) {
      events_.data()[row] = data.response[RiskSets::kEvents][row] > 0 ? 1 : 0;
    }
  }

  void profile(const typename Loss<T>::Predictions& predictions) override {
    const RiskSets& sets = risk_sets(predictions.first, predictions.end);
    per_event_ = sets.event_weight > 0 ? sets.weight / sets.event_weight : 1.0;
    null_loss_ = sets.null_loss;
    level_ = largest(predictions);
    this->for_each_block(predictions.first, predictions.end, [&](auto& arena, std::size_t first) {
      const Block<T> relative = arena.column(predictions.values + first) - level_;
      arena.write(risks_.data() + first, Op::kExp, relative, relative);
    });
    add_up_risks(sets);
    add_up_hazards(sets);
  }

  // Minus the log-likelihood of a constant, for weights that sum to 1.
  std::vector<double> parameters() const override { return {null_loss_}; }

  typename Loss<T>::Working at(Block<T> predictor, std::size_t first) const override {
    const auto column = [&](const AlignedBuffer<T>& all) {
      return predictor.arena().column(all.data() + first);
    };
    const Block<T> events = column(events_);
    const Block<T> expected = column(risks_) * column(hazards_);
    const Block<T> martingale = events - expected;
    const Block<T> root =
        expected.with(Op::kMax, events * kLeastCurvature).at_least(this->kTiny).sqrt();
    // The martingale residuals sum to zero. They make this each row's influence on the total.
    const Block<T> loss = events * (column(log_risk_sets_) - (predictor - level_)) - martingale;
    const double scale = std::sqrt(per_event_);
    return {loss * (2.0 * per_event_), root * scale, martingale / root * scale};
  }

  typename Loss<T>::Error error(double mean_loss) const override {
    const double share = std::exp(mean_loss);
    return {share, share};
  }

 private:
  // An event that was hardly expected would otherwise have a working residual without bound.
  static constexpr double kLeastCurvature = 0.01;

  // For the rows that leave at one time: those censored, and those with the event.
  struct Leaving {
    T hazard = 0;
    T log_risk_set = 0;
  };

  const RiskSets& risk_sets(std::size_t first, std::size_t end) {
    const Dataset<T>& data = this->data();
    const auto [known, is_new] = risk_sets_.try_emplace({first, end});
    if (is_new) {
      std::vector<double> weights(data.root_weights.data() + first, data.root_weights.data() + end);
      for (double& weight : weights) weight *= weight;
      known->second = RiskSets(data.response, first, weights);
    }
    return known->second;
  }

  static double largest(const typename Loss<T>::Predictions& predictions) {
    std::array<T, kRowMultiple> lanes{};
    std::copy_n(predictions.values + predictions.first, kRowMultiple, lanes.begin());
    for (std::size_t first = predictions.first; first < predictions.end; first += kRowMultiple) {
      for (std::size_t lane = 0; lane < kRowMultiple; ++lane) {
        lanes[lane] = std::max(lanes[lane], predictions.values[first + lane]);
      }
    }
    return *std::max_element(lanes.begin(), lanes.end());
  }

  // The total risk that each of Efron's steps divides by, and its logarithm.
  void add_up_risks(const RiskSets& sets) {
    totals_.make_room(padded(sets.steps.size()));
    logs_.make_room(padded(sets.steps.size()));
    sets.add_up(risks_.data() + sets.first, sums_, totals_.data());
    std::fill(totals_.data() + sets.steps.size(), totals_.data() + padded(sets.steps.size()), T{1});
    this->for_each_block(0, padded(sets.steps.size()), [&](auto& arena, std::size_t first) {
      const Block<T> total = arena.column(totals_.data() + first).at_least(this->kTiny);
      arena.write(logs_.data() + first, Op::kLog, total, total);
      arena.write(totals_.data() + first, Op::kDivide, total.constant(1.0), total);
    });
  }

  // The baseline hazard that each row lived through.
  void add_up_hazards(const RiskSets& sets) {
    leaving_.resize(2 * sets.times.size());
    before_.resize(sets.times.size());
    double hazard = 0.0;
    std::size_t step = 0;
    for (std::size_t time = 0; time < sets.times.size(); ++time) {
      const RiskSets::Time& own = sets.times[time];
      double jump = 0.0;
      double missed = 0.0;  // By the events, some of which came before the others.
      double logs = 0.0;
      for (; step < own.end_of_steps; ++step) {
        jump += totals_.data()[step];
        missed += totals_.data()[step] * sets.steps[step];
        logs += logs_.data()[step];
      }
      hazard += jump * own.step_weight;
      leaving_[2 * time].hazard = static_cast<T>(hazard);
      leaving_[2 * time + 1] = {static_cast<T>(hazard - missed * own.step_weight),
                                static_cast<T>(logs * own.per_step - own.null_log)};
      if (!own.continues) hazard = 0.0;
      before_[time] = static_cast<T>(hazard);
    }
    T* const hazards = hazards_.data() + sets.first;
    T* const logs = log_risk_sets_.data() + sets.first;
    for (std::size_t row = 0; row < sets.exits.size(); ++row) {
      hazards[row] = leaving_[sets.exits[row]].hazard;
      logs[row] = leaving_[sets.exits[row]].log_risk_set;
    }
    for (const auto& [row, time] : sets.late_entries) hazards[row] -= before_[time];
  }

  std::map<std::pair<std::size_t, std::size_t>, RiskSets> risk_sets_;  // By their rows.
  double per_event_ = 1.0;
  double null_loss_ = 0.0;
  double level_ = 0.0;  // Of the predictor, at which the risk is 1.
  AlignedBuffer<T> events_;
  AlignedBuffer<T> risks_;
  AlignedBuffer<T> hazards_;
  AlignedBuffer<T> log_risk_sets_;
  AlignedBuffer<T> totals_;
  AlignedBuffer<T> logs_;
  std::vector<double> sums_;
  std::vector<Leaving> leaving_;
  std::vector<T> before_;
};

}  // namespace legible

#endif
