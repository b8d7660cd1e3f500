#include "awe/rulebook/rulebook.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/cholesky.h"

namespace legible::awe {

namespace {

constexpr double kWeightPenalty = 1.0;
constexpr double kNoisePenalty = 2.0;
constexpr double kLevelPenalty = 0.5;
constexpr double kBaselineLogWeight = -1.5;
constexpr double kFarthestLogWeight = 7.0;

}  // namespace

bool meets_all(const Conditions& conditions, Span<Bin> bins) {
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    return meets_bin(condition, bins[condition.feature]);
  });
}

std::vector<Conditions> PartitionPlan::nodes(const Directions& directions) const {
  std::vector<Conditions> all = {root};
  for (const MonotonePartition::Division& division : divisions) {
    const int direction = directions[division.feature];
    for (const bool is_above : {direction == -1, direction == 1}) {
      all.push_back(Conditions(all[division.node]));
      for (Condition& condition : all.back()) {
        if (condition.feature != division.feature) continue;
        (is_above ? condition.lower : condition.upper) = division.position * direction;
      }
    }
  }
  return all;
}

Rulebook::Rulebook(const TrainingSet& training)
    : training_(training), dimensions_(training.dimensions()) {
  for (std::size_t i = 0; i < training.rows(); ++i)
    loss_weights_.push_back(training.loss_weight(i));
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
  for (const int i : entry.rows) {
    entry.count += training_.count(i);
    for (std::size_t k = 0; k < dimensions_; ++k)
      entry.mean[k] += training_.count(i) * training_.target(i)[k];
  }
  for (double& mean : entry.mean) mean /= entry.count;
  return entry;
}

double Rulebook::weight_penalty(double weight) const {
  return kWeightPenalty * variance_ * std::log(weight) * std::log(weight);
}

double Rulebook::condition_penalty(const Condition& condition) const {
  const auto levels = static_cast<double>(std::max<std::size_t>(condition.values.size(), 1));
  const bool two_ends = std::isfinite(condition.lower) && std::isfinite(condition.upper);
  // Only real rows have noise for a condition to fit, and it fits about one dimension's.
  const double freedom = std::max(1.0, static_cast<double>(dimensions_) - 1.0);
  const double unit = variance_ * (1.0 + kNoisePenalty * training_.real_share() / freedom);
  return unit * ((two_ends ? 2.0 : 1.0) + kLevelPenalty * (levels - 1.0));
}

double Rulebook::gain(const Entries& added) const {
  double gain = -weight_penalty(added[0].weight);
  for (const Entry& entry : added) {
    for (const Condition& condition : entry.conditions) gain -= condition_penalty(condition);
    for (const int i : entry.rows) {
      double before = 0.0;
      double after = 0.0;
      for (std::size_t k = 0; k < dimensions_; ++k) {
        const double miss =
            misses(i)[k] + entry.full_weight() * (training_.target(i)[k] - entry.mean[k]);
        before += misses(i)[k] * misses(i)[k];
        after += miss * miss;
      }
      const double total = totals_[i] + entry.full_weight();
      gain += loss_weights_[i] * (before / (totals_[i] * totals_[i]) - after / (total * total));
    }
  }
  return gain / static_cast<double>(added.size());
}

void Rulebook::tally(const Entry& entry, double sign) {
  const double weight = sign * entry.full_weight();
  for (const int i : entry.rows) {
    totals_[i] += weight;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      misses_[i * dimensions_ + k] += weight * (training_.target(i)[k] - entry.mean[k]);
    }
  }
}

void Rulebook::add(Entries added) {
  for (Entry& entry : added) {
    tally(entry, 1.0);
    entries_.push_back(std::move(entry));
  }
}

Entries Rulebook::remove_first() {
  Entries removed;
  do {
    tally(entries_[1], -1.0);
    removed.push_back(std::move(entries_[1]));
    entries_.erase(entries_.begin() + 1);
  } while (entries_.size() > 1 && entries_[1].shares_weight);
  return removed;
}

// As in iteratively reweighted least squares, but with a floor under each row's variance.
void Rulebook::reweigh_rows() {
  if (training_.sample().outcome().regression()) return;
  const auto class_variance = [&](const auto& probability) {
    double variance = 0.0;
    for (std::size_t k = 0; k < dimensions_; ++k)
      variance += probability(k) * (1.0 - probability(k));
    return variance;
  };
  const double floor = 0.2 * class_variance([&](std::size_t k) { return entries_[0].mean[k]; });
  double total = 0.0;
  for (std::size_t i = 0; i < training_.rows(); ++i) {
    const auto predicted = [&](std::size_t k) {
      return training_.target(i)[k] - misses(i)[k] / totals_[i];
    };
    total += loss_weights_[i] = training_.loss_weight(i) / (class_variance(predicted) + floor);
  }
  for (double& weight : loss_weights_) weight *= training_.sample().total() / total;
}

// Returns the squared error.
double Rulebook::retally() {
  totals_.assign(training_.rows(), 0.0);
  misses_.assign(training_.rows() * dimensions_, 0.0);
  for (const Entry& entry : entries_) tally(entry, 1.0);
  bias_.assign(dimensions_, 0.0);
  double error = 0.0;
  for (std::size_t i = 0; i < training_.rows(); ++i) {
    for (std::size_t k = 0; k < dimensions_; ++k)
      bias_[k] += training_.count(i) * misses(i)[k] / totals_[i];
    const double squares = std::inner_product(misses(i), misses(i) + dimensions_, misses(i), 0.0);
    error += loss_weights_[i] * squares / (totals_[i] * totals_[i]);
  }
  return error;
}

double Rulebook::prior_penalty() const {
  double penalty = weight_penalty(entries_[0].weight / std::exp(kBaselineLogWeight));
  for (std::size_t r = 1; r < entries_.size(); ++r) {
    if (!entries_[r].shares_weight) penalty += weight_penalty(entries_[r].weight);
  }
  return penalty +
         bias_penalty_ * std::inner_product(bias_.begin(), bias_.end(), bias_.begin(), 0.0);
}

void Rulebook::calibrate_mean() {
  const auto rules = static_cast<double>(entries_.size() - 1);
  bias_penalty_ = std::min(20.0, 0.2 * rules * rules) / training_.sample().total();
  if (rules > 0.0) fit_weights(2);
}

// Gauss and Newton's step in the logarithms of the weights. A partition's is at its first leaf.
std::vector<double> Rulebook::newton_step() const {
  const std::size_t size = entries_.size();
  std::vector<std::size_t> place(size, 0);
  for (std::size_t r = 1; r < size; ++r) place[r] = entries_[r].shares_weight ? place[r - 1] : r;
  std::vector<std::size_t> next(size, 0);
  std::vector<double> curvature(size * size, 0.0);
  std::vector<double> descent(size, 0.0);
  std::vector<double> bias_slopes(size * dimensions_, 0.0);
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
        const std::size_t own = place[met[a]];
        slopes[a] =
            entry.full_weight() * per_total * (training_.target(i)[k] - entry.mean[k] - miss);
        const double weighted = loss_weights_[i] * slopes[a];
        descent[own] -= weighted * miss;
        bias_slopes[k * size + own] += training_.count(i) * slopes[a];
        double* const row = &curvature[own * size];
        for (std::size_t b = 0; b <= a; ++b) row[place[met[b]]] += weighted * slopes[b];
      }
    }
  }
  const double prior = kWeightPenalty * variance_;
  for (std::size_t r = 0; r < size; ++r) {
    curvature[r * size + r] += prior;
    descent[r] -= prior * (std::log(entries_[r].weight) - (r == 0 ? kBaselineLogWeight : 0.0));
    for (std::size_t k = 0; k < dimensions_; ++k) {
      const double weighted = bias_penalty_ * bias_slopes[k * size + r];
      descent[r] -= weighted * bias_[k];
      for (std::size_t b = 0; b <= r; ++b)
        curvature[r * size + b] += weighted * bias_slopes[k * size + b];
    }
  }
  std::vector<double> move = Cholesky(std::move(curvature), size).solve(std::move(descent));
  for (std::size_t r = 0; r < move.size(); ++r) move[r] = move[place[r]];
  return move;
}

void Rulebook::fit_weights(int steps) {
  constexpr int kMostHalvings = 4;
  constexpr double kLongestMove = 1.5;
  reweigh_rows();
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
