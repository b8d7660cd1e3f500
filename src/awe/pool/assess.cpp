#include "awe/pool/assess.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "awe/pool/learn_weighting.h"
#include "awe/pool/matcher.h"

namespace legible::awe {

namespace {

class Assessor {
 public:
  Assessor(const Pool& pool, const Sample& sample, std::size_t counted, const Weighting& weighting)
      : pool_(pool),
        sample_(sample),
        weighting_(weighting),
        matcher_(pool),
        leave_out_(pool, matcher_, sample, counted),
        dimensions_(pool.outcome.dimensions()),
        flows_(pool.size(), 0.0),
        squared_gains_(sample.features(), 0.0),
        own_(pool.outcome.width()),
        parent_(pool.outcome.width()) {
    result_.importance.resize(sample.features());
  }

  void add(const HeldOut::Row& row, const double* predicted) {
    share_out(row, weighting_.powers, shares_);
    leave_out_.choose(row.row);
    add_error(row, predicted);
    find_contributions(row);
    const double weight = sample_.weight(row.row);
    for (std::size_t j = 0; j < sample_.features(); ++j) {
      const double gain =
          std::inner_product(misses_.begin(), misses_.end(), &contributions_[j * dimensions_], 0.0);
      result_.importance[j] += weight * gain;
      squared_gains_[j] += weight * gain * gain;
    }
    rows_ += sample_.weight(row.row);
  }

  Assessment finish() {
    for (std::size_t j = 0; j < sample_.features() && rows_ > 0.0; ++j) {
      const double mean = result_.importance[j] / rows_;
      const double variance = std::max(0.0, squared_gains_[j] / rows_ - mean * mean) / rows_;
      result_.importance[j] = mean > 0.0 ? mean - 2.0 * variance / mean : 0.0;
    }
    return std::move(result_);
  }

 private:
  // Leaves the sum of two misses: that of the rules' own average, and the baseline's. Times a
  // feature's contribution, it is the feature's Shapley share of the fall in squared error.
  void add_error(const HeldOut::Row& row, const double* predicted) {
    misses_.assign(dimensions_, 0.0);
    for (std::size_t at = 0; at < row.means.size(); ++at) {
      misses_[at % dimensions_] -= shares_[at / dimensions_] * row.means[at];
    }
    if (pool_.outcome.regression()) {
      double variance = 0.0;
      for (std::size_t m = 0; m < shares_.size(); ++m) {
        const double apart = row.means[m] + misses_[0];
        variance += shares_[m] * (row.variances[m] + apart * apart);
      }
      result_.spreads.push_back(std::sqrt(variance));
      result_.errors.push_back(sample_.value(row.row) - predicted[0]);
    }
    leave_out_.stats_of(0, own_.data());
    double squares = 0.0;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      const double miss = sample_.target(row.row, k) - predicted[k];
      squares += miss * miss;
      misses_[k] += 2.0 * sample_.target(row.row, k) -
                    pool_.outcome.mean(own_.data(), pool_.outcome.count(own_.data()), k);
    }
    result_.squares.push_back(squares);
    result_.weights.push_back(sample_.weight(row.row));
    result_.copies.push_back(sample_.copies(row.row));
  }

  // Each step is credited with the change that it makes, times the weight at or below it.
  void find_contributions(const HeldOut::Row& row) {
    const Outcome outcome = pool_.outcome;
    contributions_.assign(sample_.features() * dimensions_, 0.0);
    steps_.clear();
    for (std::size_t m = 0; m < shares_.size(); ++m) {
      for (int rule = row.matches[m].rule; rule != 0 && shares_[m] > 0.0;
           rule = pool_.parent[rule]) {
        if (flows_[rule] == 0.0) steps_.push_back(rule);
        flows_[rule] += shares_[m];
      }
    }
    for (const int rule : steps_) {
      const double flow = std::exchange(flows_[rule], 0.0);
      leave_out_.stats_of(rule, own_.data());
      leave_out_.stats_of(pool_.parent[rule], parent_.data());
      const double count = outcome.count(own_.data());
      const double all = outcome.count(parent_.data());
      for (std::size_t k = 0; k < dimensions_; ++k) {
        contributions_[pool_.feature_of(rule) * dimensions_ + k] +=
            flow * (outcome.mean(own_.data(), count, k) - outcome.mean(parent_.data(), all, k));
      }
    }
  }

  const Pool& pool_;
  const Sample& sample_;
  const Weighting& weighting_;
  Matcher matcher_;
  LeaveOut leave_out_;
  std::size_t dimensions_;
  std::vector<double> flows_;  // Zero between rows.
  std::vector<int> steps_;     // The rules that have a flow.
  std::vector<double> squared_gains_;
  std::vector<double> own_;
  std::vector<double> parent_;
  std::vector<double> shares_;
  std::vector<double> misses_;
  std::vector<double> contributions_;
  double rows_ = 0.0;
  Assessment result_;
};

}  // namespace

Assessment assess(const HeldOut& held, Span<double> predicted, const Pool& pool,
                  const Sample& sample, const Weighting& weighting, Job& job) {
  Assessor assessor(pool, sample, held.counted, weighting);
  for (std::size_t at = 0; at < held.rows.size(); ++at) {
    job.stop_if_asked();
    assessor.add(held.rows[at], &predicted[at * pool.outcome.dimensions()]);
  }
  return assessor.finish();
}

double Assessment::mean_square() const {
  return std::inner_product(weights.begin(), weights.end(), squares.begin(), 0.0) /
         std::accumulate(weights.begin(), weights.end(), 0.0);
}

void Assessment::allow_for_student(double gap, double mean_spread) {
  const double factor = 1.0 + gap / std::max(mean_square(), 1e-12);
  for (double& square : squares) square *= factor;
  for (double& error : errors) error *= std::sqrt(factor);
  const double sum = std::accumulate(spreads.begin(), spreads.end(), 1e-9);
  for (double& spread : spreads) spread *= mean_spread * static_cast<double>(spreads.size()) / sum;
}

}  // namespace legible::awe
