#include "awe/pool/thin.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "awe/pool/rows_of_rules.h"

namespace legible::awe {

namespace {

// Which of the sample's first rows meet each rule that has weight.
struct Cover {
  static constexpr std::size_t kMostRows = 10000;

  std::vector<std::vector<int>> rows_of;
  std::size_t rows;

  Cover(const Pool& pool, const Sample& sample, Job& job)
      : rows_of(pool.size()), rows(std::min<std::size_t>(sample.rows(), kMostRows)) {
    visit_rows_of_rules(pool, sample, rows, job, [&](int rule, Span<int> meeting) {
      if (pool.weight[rule] > 0.0) rows_of[rule].assign(meeting.begin(), meeting.end());
    });
  }
};

// The rules that have weight, largest first. Rounding must not decide a tie.
std::vector<int> by_falling(const std::vector<double>& sizes) {
  std::vector<std::pair<double, int>> ranked;
  for (std::size_t rule = 1; rule < sizes.size(); ++rule) {
    if (sizes[rule] > 0.0) ranked.emplace_back(-std::round(1e6 * std::log(sizes[rule])), rule);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<int> rules;
  rules.reserve(ranked.size());
  for (const auto& [size, rule] : ranked) rules.push_back(rule);
  return rules;
}

// Whether the rows in common are at least this share of the rows in either. `marked` flags those of
// the first rule, of which there are `count`.
bool overlaps(const std::vector<char>& marked, std::size_t count, const std::vector<int>& rows,
              double share) {
  const auto own = static_cast<double>(rows.size());
  const auto other = static_cast<double>(count);
  const double needed = share * (own + other) / (1.0 + share) * (1.0 - 1e-9);
  if (std::min(own, other) < needed) return false;
  const auto spare = static_cast<std::size_t>(own - needed);
  std::size_t misses = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    misses += 1 - marked[rows[at]];
    // The rows are in random order, so many early misses settle it.
    if (misses > std::min(spare, 3 + at / 3)) return false;
  }
  return true;
}

// Rows are in random order, so near copies are all but sure to share one of their first few.
constexpr std::size_t kProbes = 3;

// For each row, the rules that have it among their first few, by their number of rows.
std::vector<std::vector<std::pair<double, int>>> index_by_first_rows(
    const Cover& cover, const std::vector<int>& rules) {
  std::vector<std::vector<std::pair<double, int>>> index(cover.rows);
  for (const int rule : rules) {
    const std::vector<int>& rows = cover.rows_of[rule];
    for (std::size_t at = 0; at < std::min(kProbes, rows.size()); ++at) {
      index[rows[at]].emplace_back(rows.size(), rule);
    }
  }
  for (auto& entries : index) std::sort(entries.begin(), entries.end());
  return index;
}

// Of rules that say the same, the one to keep is heavy, broad and short.
std::vector<int> by_preference(const Pool& pool) {
  std::vector<double> merits = pool.weight;
  std::vector<int> listed;
  for (std::size_t rule = 1; rule < pool.size(); ++rule) {
    if (merits[rule] == 0.0) continue;
    list_conditions(pool, static_cast<int>(rule), listed);
    merits[rule] *= pool.outcome.count(pool.stats_of(rule)) / static_cast<double>(listed.size());
  }
  return by_falling(merits);
}

// Returns the rule that each was merged into, which may be itself.
std::vector<int> merge_near_copies(Pool& pool, const Cover& cover, Job& job) {
  constexpr double kOverlap = 0.85;
  std::vector<int> merged_into(pool.size());
  std::iota(merged_into.begin(), merged_into.end(), 0);
  const std::vector<int> order = by_preference(pool);
  const auto index = index_by_first_rows(cover, order);
  std::vector<char> marked(cover.rows, 0);
  std::vector<int> seen_by(pool.size(), 0);
  std::vector<char> settled(pool.size(), 0);
  for (const int keeper : order) {
    if (settled[keeper] != 0) continue;
    job.stop_if_asked();
    settled[keeper] = 1;
    const std::vector<int>& rows = cover.rows_of[keeper];
    const auto size = static_cast<double>(rows.size());
    const std::pair<double, int> smallest = {size * kOverlap - 0.01, 0};
    for (const int row : rows) marked[row] = 1;
    for (const int row : Span<int>(rows.data(), std::min(2 * kProbes, rows.size()))) {
      auto entry = std::lower_bound(index[row].begin(), index[row].end(), smallest);
      for (; entry != index[row].end() && entry->first < size / kOverlap + 0.01; ++entry) {
        const int rule = entry->second;
        if (settled[rule] != 0 || std::exchange(seen_by[rule], keeper) == keeper) continue;
        if (!overlaps(marked, rows.size(), cover.rows_of[rule], kOverlap)) continue;
        merged_into[rule] = keeper;
        pool.weight[keeper] += std::exchange(pool.weight[rule], 0.0);
        settled[rule] = 1;
      }
    }
    for (const int row : rows) marked[row] = 0;
  }
  return merged_into;
}

// Keeps the `most` rules with the largest shares of the rows' weight, but none whose mean share
// where it applies is below `least`.
void drop_slight_rules(Pool& pool, const Sample& sample, const Cover& cover, double least,
                       std::size_t most) {
  std::vector<double> totals(cover.rows, 0.0);
  for (std::size_t rule = 0; rule < pool.size(); ++rule) {
    for (const int row : cover.rows_of[rule]) totals[row] += pool.weight[rule];
  }
  std::vector<double> shares(pool.size(), 0.0);
  for (std::size_t rule = 1; rule < pool.size(); ++rule) {
    if (pool.weight[rule] == 0.0) continue;
    double rows = 0.0;
    for (const int row : cover.rows_of[rule]) {
      shares[rule] += sample.weight(row) * pool.weight[rule] / totals[row];
      rows += sample.weight(row);
    }
    if (shares[rule] <= least * rows) pool.weight[rule] = shares[rule] = 0.0;
  }
  const std::vector<int> order = by_falling(shares);
  for (std::size_t at = most; at < order.size(); ++at) pool.weight[order[at]] = 0.0;
}

}  // namespace

std::vector<char> thin_rules(Pool& pool, const Sample& sample, std::size_t most, Job& job) {
  constexpr double kLeastShare = 0.002;
  // Merging is slow, so the rules that could not matter even together go first.
  constexpr std::size_t kLeeway = 6;
  const Cover cover(pool, sample, job);
  drop_slight_rules(pool, sample, cover, kLeastShare / kLeeway, most * kLeeway);
  const std::vector<int> merged_into = merge_near_copies(pool, cover, job);
  drop_slight_rules(pool, sample, cover, kLeastShare, most);
  std::vector<char> kept;
  kept.reserve(merged_into.size());
  for (const int keeper : merged_into) kept.push_back(static_cast<char>(pool.weight[keeper] > 0.0));
  return kept;
}

}  // namespace legible::awe
