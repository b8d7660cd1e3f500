#include "awe/rulebook/rulebook.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "awe/pool/solve.h"

namespace legible::awe {

namespace {

constexpr double kWeightPenalty = 1.0;
constexpr double kConditionPenalty = 1.0;
constexpr double kLevelPenalty = 0.5;
constexpr double kBaselineLogWeight = -1.5;
constexpr double kFarthestLogWeight = 7.0;

}  // namespace

bool meets_all(const Conditions& conditions, Span<Bin> bins) {
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    return meets_bin(condition, bins[condition.feature]);
  });
}

Rulebook::Rulebook(const TrainingSet& training)
    : training_(training), dimensions_(training.dimensions()) {
  entries_.push_back(make_entry({}, std::exp(kBaselineLogWeight)));
  variance_ = retally() / training.sample().total();
  least_variance_ = 1e-3 * variance_;
}

std::vector<int> Rulebook::rows_meeting(const Conditions& conditions) const {
  std::vector<int> meeting(training_.rows());
  std::iota(meeting.begin(), meeting.end(), 0);
  std::vector<std::uint8_t> meets;
  for (const Condition& condition : conditions) {
    meets.resize(training_.sample().bins(condition.feature) + 1);
    for (std::size_t bin = 0; bin < meets.size(); ++bin)
      meets[bin] = static_cast<std::uint8_t>(meets_bin(condition, static_cast<Bin>(bin)));
    const Bin* const column = training_.column(condition.feature);
    std::size_t count = 0;
    for (const int i : meeting) {
      meeting[count] = i;
      count += meets[column[i]];
    }
    meeting.resize(count);
  }
  return meeting;
}

Entry Rulebook::make_entry(Conditions conditions, double weight) const {
  std::vector<int> meeting = rows_meeting(conditions);
  Entry entry{std::move(conditions), std::move(meeting), std::vector<double>(dimensions_), weight};
  double count = 0.0;
  for (const int i : entry.rows) {
    count += training_.count(i);
    for (std::size_t k = 0; k < dimensions_; ++k)
      entry.mean[k] += training_.count(i) * training_.target(i)[k];
  }
  for (double& mean : entry.mean) mean /= count;
  return entry;
}

double Rulebook::weight_penalty(double weight) const {
  return kWeightPenalty * variance_ * std::log(weight) * std::log(weight);
}

double Rulebook::condition_penalty(const Condition& condition) const {
  const auto levels = static_cast<double>(std::max<std::size_t>(condition.values.size(), 1));
  const bool two_ends = std::isfinite(condition.lower) && std::isfinite(condition.upper);
  return variance_ * (kConditionPenalty * (two_ends ? 2.0 : 1.0) + kLevelPenalty * (levels - 1.0));
}

double Rulebook::gain(const Entry& entry) const {
  double gain = -weight_penalty(entry.weight);
  for (const Condition& condition : entry.conditions) gain -= condition_penalty(condition);
  for (const int i : entry.rows) {
    double before = 0.0;
    double after = 0.0;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      const double miss = misses(i)[k] + entry.weight * (training_.target(i)[k] - entry.mean[k]);
      before += misses(i)[k] * misses(i)[k];
      after += miss * miss;
    }
    const double total = totals_[i] + entry.weight;
    gain +=
        training_.loss_weight(i) * (before / (totals_[i] * totals_[i]) - after / (total * total));
  }
  return gain;
}

void Rulebook::tally(const Entry& entry, double weight) {
  for (const int i : entry.rows) {
    totals_[i] += weight;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      misses_[i * dimensions_ + k] += weight * (training_.target(i)[k] - entry.mean[k]);
    }
  }
}

void Rulebook::add(Entry entry) {
  tally(entry, entry.weight);
  entries_.push_back(std::move(entry));
}

Entry Rulebook::remove(std::size_t place) {
  Entry entry = std::move(entries_[place]);
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(place));
  tally(entry, -entry.weight);
  return entry;
}

// Returns the squared error.
double Rulebook::retally() {
  totals_.assign(training_.rows(), 0.0);
  misses_.assign(training_.rows() * dimensions_, 0.0);
  for (const Entry& entry : entries_) tally(entry, entry.weight);
  double error = 0.0;
  for (std::size_t i = 0; i < training_.rows(); ++i) {
    const double squares = std::inner_product(misses(i), misses(i) + dimensions_, misses(i), 0.0);
    error += training_.loss_weight(i) * squares / (totals_[i] * totals_[i]);
  }
  return error;
}

double Rulebook::prior_penalty() const {
  double penalty = weight_penalty(entries_[0].weight / std::exp(kBaselineLogWeight));
  for (std::size_t r = 1; r < entries_.size(); ++r) penalty += weight_penalty(entries_[r].weight);
  return penalty;
}

// Gauss and Newton's step in the logarithms of the weights.
std::vector<double> Rulebook::newton_step() const {
  const std::size_t size = entries_.size();
  std::vector<std::size_t> next(size, 0);
  std::vector<double> curvature(size * size, 0.0);
  std::vector<double> descent(size, 0.0);
  std::vector<std::size_t> met(size);
  std::vector<double> slopes(size);
  for (std::size_t i = 0; i < training_.rows(); ++i) {
    std::size_t count = 0;
    for (std::size_t r = 0; r < size; ++r) {
      const std::vector<int>& rows = entries_[r].rows;
      const bool meets = rows[std::min(next[r], rows.size() - 1)] == static_cast<int>(i);
      met[count] = r;
      count += static_cast<std::size_t>(meets);
      next[r] += static_cast<std::size_t>(meets);
    }
    const double per_total = 1.0 / totals_[i];
    for (std::size_t k = 0; k < dimensions_; ++k) {
      const double miss = misses(i)[k] * per_total;
      for (std::size_t a = 0; a < count; ++a) {
        const Entry& entry = entries_[met[a]];
        slopes[a] = entry.weight * per_total * (training_.target(i)[k] - entry.mean[k] - miss);
        const double weighted = training_.loss_weight(i) * slopes[a];
        descent[met[a]] -= weighted * miss;
        double* const row = &curvature[met[a] * size];
        for (std::size_t b = 0; b <= a; ++b) row[met[b]] += weighted * slopes[b];
      }
    }
  }
  const double prior = kWeightPenalty * variance_;
  for (std::size_t r = 0; r < size; ++r) {
    curvature[r * size + r] += prior;
    descent[r] -= prior * (std::log(entries_[r].weight) - (r == 0 ? kBaselineLogWeight : 0.0));
  }
  return solve_definite(std::move(curvature), std::move(descent));
}

void Rulebook::fit_weights(int steps) {
  constexpr int kMostHalvings = 4;
  constexpr double kLongestMove = 1.5;
  double error = retally();
  for (int step = 0; step < steps; ++step) {
    const double cost = error + prior_penalty();
    const std::vector<double> move = newton_step();
    if (move.empty()) break;
    std::vector<double> start;
    for (const Entry& entry : entries_) start.push_back(std::log(entry.weight));
    for (int halvings = 0; halvings <= kMostHalvings; ++halvings) {
      const double length = halvings == kMostHalvings ? 0.0 : std::ldexp(1.0, -halvings);
      for (std::size_t r = 0; r < entries_.size(); ++r) {
        const double moved = start[r] + length * std::clamp(move[r], -kLongestMove, kLongestMove);
        entries_[r].weight = std::exp(std::clamp(moved, -kFarthestLogWeight, kFarthestLogWeight));
      }
      error = retally();
      if (error + prior_penalty() < cost) break;
    }
    if (cost - error - prior_penalty() < 0.1 * variance_) break;
  }
  variance_ = std::max(error / training_.sample().total(), least_variance_);
}

}  // namespace legible::awe
