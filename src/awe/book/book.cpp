#include "awe/book/book.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "awe/pool/solve.h"

namespace legible::awe {

namespace {

constexpr double kWeightCharge = 1.0;
constexpr double kConditionCharge = 1.0;
constexpr double kLevelCharge = 0.5;
constexpr double kBaselineLogWeight = -1.5;
constexpr double kFarthestLogWeight = 7.0;

}  // namespace

bool meets_all(const Conditions& conditions, Span<Bin> bins) {
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    return meets_bin(condition, bins[condition.feature]);
  });
}

Book::Book(const Lesson& lesson) : lesson_(lesson), dimensions_(lesson.dimensions()) {
  entries_.push_back(make_entry({}, std::exp(kBaselineLogWeight)));
  variance_ = retally() / lesson.sample().total();
  least_variance_ = 1e-3 * variance_;
}

std::vector<int> Book::rows_meeting(const Conditions& conditions) const {
  std::vector<int> meeting(lesson_.rows());
  std::iota(meeting.begin(), meeting.end(), 0);
  std::vector<std::uint8_t> meets;
  for (const Condition& condition : conditions) {
    meets.resize(lesson_.sample().bins(condition.feature) + 1);
    for (std::size_t bin = 0; bin < meets.size(); ++bin)
      meets[bin] = static_cast<std::uint8_t>(meets_bin(condition, static_cast<Bin>(bin)));
    const Bin* const column = lesson_.column(condition.feature);
    std::size_t count = 0;
    for (const int i : meeting) {
      meeting[count] = i;
      count += meets[column[i]];
    }
    meeting.resize(count);
  }
  return meeting;
}

Entry Book::make_entry(Conditions conditions, double weight) const {
  std::vector<int> meeting = rows_meeting(conditions);
  Entry entry{std::move(conditions), std::move(meeting), std::vector<double>(dimensions_), weight};
  double count = 0.0;
  for (const int i : entry.rows) {
    count += lesson_.count(i);
    for (std::size_t k = 0; k < dimensions_; ++k)
      entry.mean[k] += lesson_.count(i) * lesson_.target(i)[k];
  }
  for (double& mean : entry.mean) mean /= count;
  return entry;
}

double Book::weight_charge(double weight) const {
  return kWeightCharge * variance_ * std::log(weight) * std::log(weight);
}

double Book::condition_charge(const Condition& condition) const {
  const auto levels = static_cast<double>(std::max<std::size_t>(condition.values.size(), 1));
  const bool two_ends = std::isfinite(condition.lower) && std::isfinite(condition.upper);
  return variance_ * (kConditionCharge * (two_ends ? 2.0 : 1.0) + kLevelCharge * (levels - 1.0));
}

double Book::gain(const Entry& entry) const {
  double gain = -weight_charge(entry.weight);
  for (const Condition& condition : entry.conditions) gain -= condition_charge(condition);
  for (const int i : entry.rows) {
    double before = 0.0;
    double after = 0.0;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      const double miss = misses(i)[k] + entry.weight * (lesson_.target(i)[k] - entry.mean[k]);
      before += misses(i)[k] * misses(i)[k];
      after += miss * miss;
    }
    const double total = totals_[i] + entry.weight;
    gain += lesson_.stake(i) * (before / (totals_[i] * totals_[i]) - after / (total * total));
  }
  return gain;
}

void Book::tally(const Entry& entry, double weight) {
  for (const int i : entry.rows) {
    totals_[i] += weight;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      misses_[i * dimensions_ + k] += weight * (lesson_.target(i)[k] - entry.mean[k]);
    }
  }
}

void Book::add(Entry entry) {
  tally(entry, entry.weight);
  entries_.push_back(std::move(entry));
}

Entry Book::remove(std::size_t place) {
  Entry entry = std::move(entries_[place]);
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(place));
  tally(entry, -entry.weight);
  return entry;
}

// Returns the squared error.
double Book::retally() {
  totals_.assign(lesson_.rows(), 0.0);
  misses_.assign(lesson_.rows() * dimensions_, 0.0);
  for (const Entry& entry : entries_) tally(entry, entry.weight);
  double error = 0.0;
  for (std::size_t i = 0; i < lesson_.rows(); ++i) {
    const double squares = std::inner_product(misses(i), misses(i) + dimensions_, misses(i), 0.0);
    error += lesson_.stake(i) * squares / (totals_[i] * totals_[i]);
  }
  return error;
}

double Book::prior_charge() const {
  double charge = weight_charge(entries_[0].weight / std::exp(kBaselineLogWeight));
  for (std::size_t r = 1; r < entries_.size(); ++r) charge += weight_charge(entries_[r].weight);
  return charge;
}

// Gauss and Newton's step in the logarithms of the weights.
std::vector<double> Book::newton_step() const {
  const std::size_t size = entries_.size();
  std::vector<std::size_t> next(size, 0);
  std::vector<double> curvature(size * size, 0.0);
  std::vector<double> descent(size, 0.0);
  std::vector<std::size_t> met(size);
  std::vector<double> slopes(size);
  for (std::size_t i = 0; i < lesson_.rows(); ++i) {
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
        slopes[a] = entry.weight * per_total * (lesson_.target(i)[k] - entry.mean[k] - miss);
        const double weighted = lesson_.stake(i) * slopes[a];
        descent[met[a]] -= weighted * miss;
        double* const row = &curvature[met[a] * size];
        for (std::size_t b = 0; b <= a; ++b) row[met[b]] += weighted * slopes[b];
      }
    }
  }
  const double prior = kWeightCharge * variance_;
  for (std::size_t r = 0; r < size; ++r) {
    curvature[r * size + r] += prior;
    descent[r] -= prior * (std::log(entries_[r].weight) - (r == 0 ? kBaselineLogWeight : 0.0));
  }
  return solve_definite(std::move(curvature), std::move(descent));
}

void Book::fit_weights(int steps) {
  constexpr int kMostHalvings = 4;
  constexpr double kLongestMove = 1.5;
  double error = retally();
  for (int step = 0; step < steps; ++step) {
    const double cost = error + prior_charge();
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
      if (error + prior_charge() < cost) break;
    }
    if (cost - error - prior_charge() < 0.1 * variance_) break;
  }
  variance_ = std::max(error / lesson_.sample().total(), least_variance_);
}

}  // namespace legible::awe
