#include "awe/pool/held_out.h"

#include <algorithm>

#include "awe/pool/matcher.h"

namespace legible::awe {

namespace {

Trees trees_without(const Forest& forest, const Sample& sample, std::size_t row) {
  Trees without;
  for (std::size_t tree = 0; tree < forest.bagged; ++tree) {
    without[tree] = !sample.draw(row, tree, kBagShare).has_first_copy;
  }
  return without;
}

void meet_rules(const Forest& forest, const Sample& sample, const Weighting& weighting,
                const TraitReader& reader, Span<int> met, HeldOut::Row& held) {
  const Pool& pool = forest.pool;
  const Outcome outcome = pool.outcome;
  const Trees without = trees_without(forest, sample, held.row);
  std::vector<double> own(outcome.width());
  std::vector<double> parent(outcome.width());
  for (const int rule : met) {
    const auto votes = static_cast<double>((forest.finders[rule] & without).count());
    if (votes == 0.0) continue;
    leave_out(pool.stats_of(rule), sample, held.row, own.data());
    leave_out(pool.stats_of(pool.parent[rule]), sample, held.row, parent.data());
    const double count = outcome.count(own.data());
    const double evidence = reader.evidence(own.data(), parent.data());
    const bool counts =
        has_enough(count, weighting.min_rows) && has_enough(evidence, kLeastEvidence);
    if (!(count > 0.0) || (rule > 0 && !counts)) continue;
    held.matches.push_back({rule, rule == 0 ? votes * kBaselineVote : votes,
                            reader.read(own.data(), evidence, forest.provenances[rule])});
    for (std::size_t k = 0; k < outcome.dimensions(); ++k) {
      held.means.push_back(outcome.mean(own.data(), count, k));
    }
    held.variances.push_back(outcome.squares(own.data()) / count);
  }
}

}  // namespace

void HeldOut::keep_only(const std::vector<char>& kept) {
  for (Row& row : rows) {
    const std::size_t dimensions = row.means.size() / row.matches.size();
    std::size_t count = 0;
    for (std::size_t m = 0; m < row.matches.size(); ++m) {
      if (kept[row.matches[m].rule] == 0) continue;
      row.matches[count] = row.matches[m];
      row.variances[count] = row.variances[m];
      for (std::size_t k = 0; k < dimensions; ++k) {
        row.means[count * dimensions + k] = row.means[m * dimensions + k];
      }
      ++count;
    }
    row.matches.resize(count);
    row.variances.resize(count);
    row.means.resize(count * dimensions);
  }
}

void leave_out(const double* stats, const Sample& sample, std::size_t row, double* left) {
  const double weight = sample.copy_weight(row);
  std::copy_n(stats, sample.outcome().width(), left);
  double& count = left[sample.place(row)];
  count = count - weight > 1e-12 * count ? count - weight : 0.0;
  if (!sample.outcome().regression() || count == 0.0) return;
  const double shift = sample.value(row) - stats[kMean];
  left[kMean] -= shift * weight / count;
  left[kSquares] = std::max(0.0, stats[kSquares] - shift * shift * weight * stats[kCount] / count);
}

HeldOut hold_out(const Forest& forest, const Sample& sample, const Weighting& weighting, Job& job) {
  constexpr std::size_t kMostRows = 5000;
  const std::size_t affordable =
      std::max<std::size_t>(100, 3 * kMostRows / sample.outcome().width());
  const Matcher matcher(forest.pool);
  const TraitReader reader(sample.outcome(), forest.pool.stats_of(0));
  std::vector<Matcher::Scratch> scratches(job.threads());
  HeldOut held;
  held.rows.resize(std::min({forest.drawn_from, kMostRows, affordable}));
  job.for_each(held.rows.size(), [&](std::size_t row, std::size_t worker) {
    held.rows[row].row = row;
    meet_rules(forest, sample, weighting, reader, matcher.match(sample.row(row), scratches[worker]),
               held.rows[row]);
  });
  const auto is_empty = [](const HeldOut::Row& row) { return row.matches.empty(); };
  held.rows.erase(std::remove_if(held.rows.begin(), held.rows.end(), is_empty), held.rows.end());
  return held;
}

}  // namespace legible::awe
