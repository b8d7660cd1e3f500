#include "awe/pool/block_matcher.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace legible::awe {

namespace {

// Calls `use(lower, upper)` for each range of a condition.
template <typename Use>
void for_each_range(const Condition& condition, const Use& use) {
  constexpr double kLargestFinite = std::numeric_limits<double>::max();
  if (condition.test == Test::kMissing) use(kLargestFinite, kInfinity);
  if (condition.test == Test::kRange)
    use(condition.lower, std::min(condition.upper, kLargestFinite));
  if (condition.test != Test::kAmong) return;
  for (const double value : condition.values) use(std::nextafter(value, -kInfinity), value);
}

}  // namespace

BlockMatcher::BlockMatcher(const Pool& pool, std::size_t features) : pool_(pool), first_end_(1, 0) {
  std::vector<std::vector<double>> ends(features, {kInfinity});
  for (const Condition& condition : pool.conditions) {
    std::vector<double>& own = ends[condition.feature];
    for_each_range(condition, [&](double lower, double upper) {
      own.insert(own.end(), {lower, upper});
    });
  }
  for (std::vector<double>& own : ends) {
    std::sort(own.begin(), own.end());
    ends_.insert(ends_.end(), own.begin(), std::unique(own.begin(), own.end()));
    first_end_.push_back(static_cast<std::ptrdiff_t>(ends_.size()));
  }
  for (const Condition& condition : pool.conditions) {
    for_each_range(condition, [&](double lower, double upper) {
      ranges_.emplace_back(place(condition.feature, lower), place(condition.feature, upper));
    });
    first_range_.push_back(ranges_.size());
  }
}

// Of the feature's first end that is not below the value.
std::size_t BlockMatcher::place(std::size_t feature, double value) const {
  const auto first = ends_.begin();
  return std::lower_bound(first + first_end_[feature], first + first_end_[feature + 1], value) -
         first;
}

void BlockMatcher::match(Span<double> values, std::size_t rows, std::vector<Mask>& masks) const {
  const std::size_t features = first_end_.size() - 1;
  std::vector<Mask> up_to(ends_.size(), 0);
  for (std::size_t j = 0; j < features; ++j) {
    for (std::size_t row = 0; row < rows; ++row)
      up_to[place(j, values[row * features + j])] |= Mask{1} << row;
    for (std::ptrdiff_t end = first_end_[j] + 1; end < first_end_[j + 1]; ++end)
      up_to[end] |= up_to[end - 1];
  }
  std::vector<Mask> meeting(pool_.conditions.size(), 0);
  for (std::size_t c = 0; c < meeting.size(); ++c) {
    for (std::size_t at = first_range_[c]; at < first_range_[c + 1]; ++at) {
      meeting[c] |= up_to[ranges_[at].second] & ~up_to[ranges_[at].first];
    }
  }
  masks.resize(pool_.size());
  masks[0] = ~Mask{0} >> (kRows - rows);
  for (std::size_t rule = 1; rule < masks.size(); ++rule)
    masks[rule] = masks[pool_.parent[rule]] & meeting[pool_.condition[rule]];
}

}  // namespace legible::awe
