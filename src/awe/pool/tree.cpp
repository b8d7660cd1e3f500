#include "awe/pool/tree.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace legible::awe {

namespace {

class TreeGrower {
 public:
  TreeGrower(const Sample& sample, const TreeSettings& settings, std::size_t stream, Job& job)
      : sample_(sample),
        settings_(settings),
        job_(job),
        splitter_(sample, settings.min_rows),
        random_(stream, 0, 1),
        features_(sample.features()) {
    std::iota(features_.begin(), features_.end(), 0);
  }

  std::vector<Branch> grow(std::vector<DrawnRow>& rows) {
    splitter_.screen_factors(rows, moments(rows).second);
    divide(0, rows.data(), rows.data() + rows.size(), {}, 0);
    return std::move(branches_);
  }

 private:
  // The number of rows, and the variance of their outcomes.
  std::pair<double, double> moments(Span<DrawnRow> rows) {
    sums_.assign(sample_.outcome().dimensions(), 0.0);
    double count = 0.0;
    double squares = 0.0;
    for (const DrawnRow& drawn : rows) {
      count += drawn.weight;
      sums_[drawn.place] += drawn.sum;
      squares += drawn.sum * (drawn.sum / drawn.weight);
    }
    double left = squares;
    for (const double sum : sums_) left -= sum * (sum / count);
    return {count, left > 1e-10 * squares ? left / count : 0.0};
  }

  // The best split of each feature that was tried, best first.
  std::vector<Split> choose(Span<DrawnRow> rows, const std::vector<Condition>& rule) {
    // A runner-up must gain this many times what chance would.
    constexpr double kLeastGain = 2.0;
    std::vector<Split> splits;
    const auto [count, variance] = moments(rows);
    if (variance == 0.0 || !has_enough(count, 2.0 * settings_.min_rows)) return splits;
    std::vector<int> own;
    const bool full = rule.size() == settings_.conditions;
    for (std::size_t at = 0; full && at < rule.size(); ++at) own.push_back(rule[at].feature);
    std::vector<int>& features = full ? own : features_;
    const double tries = std::max(1.0, settings_.cut_tries * std::sqrt(count));
    const double wanted =
        std::max(2.0, settings_.feature_share * static_cast<double>(features_.size()));
    for (std::size_t at = 0; at < features.size() && static_cast<double>(splits.size()) < wanted;
         ++at) {
      std::swap(features[at], features[at + random_.below(features.size() - at)]);
      Split split = splitter_.best_split(rows, features[at], variance, tries, random_);
      if (split.feature < 0) continue;
      // Rounding must not decide a tie.
      split.gain = std::round(1e6 * split.gain / variance) / 1e6;
      const auto is_worse = [&](const Split& other) { return other.gain < split.gain; };
      const auto place = std::find_if(splits.begin(), splits.end(), is_worse);
      splits.insert(place, std::move(split));
    }
    while (splits.size() > 1 &&
           (splits.size() > settings_.runners_up + 1 || splits.back().gain < kLeastGain)) {
      splits.pop_back();
    }
    return splits;
  }

  // Where a rule has its condition on a feature, which is added if it has none.
  static Condition& condition_on(int feature, std::vector<Condition>& rule) {
    const auto is_same = [&](const Condition& old) { return old.feature == feature; };
    const auto place = std::find_if(rule.begin(), rule.end(), is_same);
    if (place != rule.end()) return *place;
    rule.push_back({feature, Test::kRange, -kInfinity, kInfinity, {}});
    return rule.back();
  }

  void divide(int number, DrawnRow* first, DrawnRow* last, std::vector<Condition> rule, int steps) {
    constexpr std::ptrdiff_t kRowsWorthACheck = 500;
    if (steps == settings_.steps) return;
    if (last - first > kRowsWorthACheck) job_.stop_if_asked();
    const std::vector<Split> splits = choose({first, static_cast<std::size_t>(last - first)}, rule);
    if (splits.empty()) return;
    for (auto other = splits.begin() + 1; other != splits.end(); ++other) {
      const std::size_t size = rule.size();
      for (Condition& side : sides(*other, condition_on(other->feature, rule))) {
        branches_.push_back({number, std::move(side), true});
      }
      rule.resize(size);
    }
    const int feature = splits[0].feature;
    const DrawnRow* const start = first;
    Condition& narrowed = condition_on(feature, rule);
    for (const Condition& side : sides(splits[0], narrowed)) {
      // With no value missing, the second side has all the rows that are left.
      const bool is_rest = splits[0].complete && first != start;
      DrawnRow* const end = is_rest ? last : take_rows(first, last, side);
      double count = 0.0;
      for (const DrawnRow* drawn = first; drawn != end && count < settings_.min_rows; ++drawn)
        count += drawn->weight;
      if (has_enough(count, settings_.min_rows)) {
        narrowed = side;
        branches_.push_back({number, side, false});
        divide(static_cast<int>(branches_.size()), first, end, rule, steps + 1);
      }
      first = end;
    }
  }

  // Moves the rows that meet a condition to the front, in order, and returns their end.
  DrawnRow* take_rows(DrawnRow* first, DrawnRow* last, const Condition& condition) {
    spare_.resize(std::max<std::size_t>(spare_.size(), last - first));
    DrawnRow* taken = first;
    DrawnRow* left = spare_.data();
    meets_.resize(sample_.bins(condition.feature) + 1);
    for (std::size_t bin = 0; bin < meets_.size(); ++bin)
      meets_[bin] = static_cast<char>(meets_bin(condition, static_cast<Bin>(bin)));
    const Bin* const column = sample_.row(0).begin() + condition.feature;
    const std::size_t stride = sample_.features();
    for (; first != last; ++first) {
      const DrawnRow drawn = *first;
      const bool met = meets_[column[drawn.row * stride]] != 0;
      *taken = *left = drawn;
      taken += static_cast<int>(met);
      left += static_cast<int>(!met);
    }
    std::copy(spare_.data(), left, taken);
    return taken;
  }

  // `so_far` is what the rule already asks of the feature.
  std::vector<Condition> sides(const Split& split, const Condition& so_far) const {
    const int feature = split.feature;
    const Condition missing{feature, Test::kMissing, -kInfinity, kInfinity, {}};
    if (split.only_missing) return {so_far, missing};
    std::vector<Condition> sides;
    if (sample_.numeric(feature)) {
      const auto cut = static_cast<double>(split.cut);
      sides = {{feature, Test::kRange, so_far.lower, cut, {}},
               {feature, Test::kRange, cut, so_far.upper, {}}};
    } else {
      sides = {{feature, Test::kAmong, -kInfinity, kInfinity, split.left},
               {feature, Test::kAmong, -kInfinity, kInfinity, split.right}};
    }
    if (split.has_missing) sides.push_back(missing);
    return sides;
  }

  const Sample& sample_;
  const TreeSettings& settings_;
  Job& job_;
  Splitter splitter_;
  Random random_;
  std::vector<int> features_;
  std::vector<double> sums_;
  std::vector<DrawnRow> spare_;
  std::vector<char> meets_;
  std::vector<Branch> branches_;
};

}  // namespace

std::vector<Branch> grow_tree(const Sample& sample, std::vector<DrawnRow> rows,
                              const TreeSettings& settings, std::size_t stream, Job& job) {
  return TreeGrower(sample, settings, stream, job).grow(rows);
}

}  // namespace legible::awe
