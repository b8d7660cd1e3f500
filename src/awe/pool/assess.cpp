#include "awe/pool/assess.h"

#include <algorithm>
#include <cmath>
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
        reader_(pool.outcome, pool.stats_of(0)),
        matcher_(pool),
        leave_out_(pool, matcher_, sample, counted),
        dimensions_(pool.outcome.dimensions()),
        flows_(pool.size(), 0.0),
        squared_rises_(sample.features(), 0.0),
        own_(pool.outcome.width()),
        parent_(pool.outcome.width()) {
    result_.importance.resize(sample.features());
  }

  void add(const HeldOut::Row& row, const double* predicted) {
    share_out(row, reader_, weighting_, shares_);
    add_error(row, predicted);
    find_contributions(row);
    for (std::size_t j = 0; j < sample_.features(); ++j) {
      double rise = 0.0;
      for (std::size_t k = 0; k < dimensions_; ++k) {
        const double moved = contributions_[j * dimensions_ + k];
        rise += moved * (2.0 * misses_[k] + moved);
      }
      result_.importance[j] += sample_.weight(row.row) * rise;
      squared_rises_[j] += sample_.weight(row.row) * rise * rise;
    }
    rows_ += sample_.weight(row.row);
  }

  Assessment finish() {
    for (std::size_t j = 0; j < sample_.features() && rows_ > 0.0; ++j) {
      const double mean = result_.importance[j] / rows_;
      const double variance = std::max(0.0, squared_rises_[j] / rows_ - mean * mean) / rows_;
      result_.importance[j] = mean > 0.0 ? mean - 2.0 * variance / mean : 0.0;
    }
    return std::move(result_);
  }

 private:
  // Leaves the misses of the rules' own average, from which importance is measured.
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
    misses_[sample_.place(row.row)] += sample_.value(row.row);
    double squares = 0.0;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      const double miss = sample_.target(row.row, k) - predicted[k];
      squares += miss * miss;
    }
    result_.squares.push_back(squares);
    result_.weights.push_back(sample_.weight(row.row));
    result_.copies.push_back(sample_.copies(row.row));
  }

  // Each step is credited with the change that it makes, times the weight at or below it.
  void find_contributions(const HeldOut::Row& row) {
    const Outcome outcome = pool_.outcome;
    contributions_.assign(sample_.features() * dimensions_, 0.0);
    for (std::size_t m = 0; m < shares_.size(); ++m) flows_[row.matches[m].rule] = shares_[m];
    leave_out_.choose(row.row);
    const Span<int> met = matcher_.match(sample_.row(row.row), scratch_);
    for (std::size_t at = met.size(); at-- > 1;) {
      const int rule = met[at];
      const double flow = std::exchange(flows_[rule], 0.0);
      if (flow == 0.0) continue;
      flows_[pool_.parent[rule]] += flow;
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
  TraitReader reader_;
  Matcher matcher_;
  LeaveOut leave_out_;
  Matcher::Scratch scratch_;
  std::size_t dimensions_;
  std::vector<double> flows_;  // Zero between rows, but for the baseline.
  std::vector<double> squared_rises_;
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

}  // namespace legible::awe
