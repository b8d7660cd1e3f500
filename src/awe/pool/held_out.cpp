#include "awe/pool/held_out.h"

#include <algorithm>
#include <array>

#include "awe/moments.h"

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
                const TraitReader& reader, const LeaveOut& leave_out, Span<int> met,
                HeldOut::Row& held) {
  const Pool& pool = forest.pool;
  const Outcome outcome = pool.outcome;
  const Trees without = trees_without(forest, sample, held.row);
  std::vector<double> own(outcome.width());
  std::vector<double> parent(outcome.width());
  // About a fifth of the rules have votes and count.
  held.matches.reserve(met.size() / 4);
  for (const int rule : met) {
    const Trees voters = forest.finders[rule] & without;
    if (voters.none()) continue;
    const auto votes = static_cast<double>(voters.count());
    leave_out.stats_of(rule, own.data());
    leave_out.stats_of(pool.parent[rule], parent.data());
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

double count_left(double count, double removed) {
  return count - removed > 1e-9 * count ? count - removed : 0.0;
}

void take_moments(double* stats, const double* removed) {
  const double before = stats[kCount];
  stats[kCount] = count_left(before, removed[kCount]);
  if (stats[kCount] == 0.0) return;
  const double shift = removed[kMean] - stats[kMean];
  const double share = removed[kCount] / stats[kCount];
  stats[kMean] -= shift * share;
  stats[kSquares] =
      std::max(0.0, stats[kSquares] - removed[kSquares] - shift * shift * share * before);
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

LeaveOut::LeaveOut(const Pool& pool, const Matcher& matcher, const Sample& sample, std::size_t rows)
    : pool_(pool), matcher_(matcher), sample_(sample), members_(sample.cluster_count()) {
  if (!sample.clustered()) return;
  removed_.resize(pool.stats.size());
  for (std::size_t row = 0; row < rows; ++row) members_[sample.cluster(row)].push_back(row);
}

void LeaveOut::choose(std::size_t row) {
  row_ = row;
  if (!sample_.clustered() || sample_.cluster(row) == cluster_) return;
  cluster_ = sample_.cluster(row);
  const std::size_t width = pool_.outcome.width();
  for (const int rule : touched_) std::fill_n(&removed_[rule * width], width, 0.0);
  touched_.clear();
  for (const std::size_t member : members_[cluster_]) {
    const std::array<double, kRegressionWidth> own = {sample_.weight(member), sample_.value(member),
                                                      0.0};
    for (const int rule : matcher_.match(sample_.row(member), scratch_)) {
      double* const removed = &removed_[rule * width];
      if (pool_.outcome.count(removed) == 0.0) touched_.push_back(rule);
      if (pool_.outcome.regression()) {
        add_moments(removed, own.data());
      } else {
        removed[sample_.place(member)] += own[kCount];
      }
    }
  }
}

void LeaveOut::stats_of(int rule, double* left) const {
  const Outcome outcome = pool_.outcome;
  std::copy_n(pool_.stats_of(rule), outcome.width(), left);
  const std::array<double, kRegressionWidth> own = {sample_.copy_weight(row_), sample_.value(row_),
                                                    0.0};
  const double* const removed =
      sample_.clustered() ? &removed_[rule * outcome.width()] : own.data();
  if (outcome.regression()) {
    take_moments(left, removed);
  } else if (sample_.clustered()) {
    for (std::size_t k = 0; k < outcome.classes; ++k) left[k] = count_left(left[k], removed[k]);
  } else {
    left[sample_.place(row_)] = count_left(left[sample_.place(row_)], own[kCount]);
  }
}

HeldOut hold_out(const Forest& forest, const Sample& sample, const Weighting& weighting, Job& job) {
  constexpr std::size_t kMostRows = 5000;
  const std::size_t affordable =
      std::max<std::size_t>(100, 3 * kMostRows / sample.outcome().width());
  const Matcher matcher(forest.pool);
  const TraitReader reader(sample.outcome(), forest.pool.stats_of(0));
  std::vector<Matcher::Scratch> scratches(job.threads());
  std::vector<LeaveOut> leave_outs(job.threads(),
                                   {forest.pool, matcher, sample, forest.drawn_from});
  HeldOut held;
  held.counted = forest.drawn_from;
  held.rows.resize(std::min({forest.drawn_from, kMostRows, affordable}));
  for (std::size_t row = 0; row < held.rows.size(); ++row) held.rows[row].row = row;
  if (sample.clustered()) {
    std::stable_sort(held.rows.begin(), held.rows.end(), [&](const auto& a, const auto& b) {
      return sample.cluster(a.row) < sample.cluster(b.row);
    });
  }
  job.for_each(held.rows.size(), [&](std::size_t at, std::size_t worker) {
    HeldOut::Row& row = held.rows[at];
    leave_outs[worker].choose(row.row);
    meet_rules(forest, sample, weighting, reader, leave_outs[worker],
               matcher.match(sample.row(row.row), scratches[worker]), row);
  });
  const auto is_empty = [](const HeldOut::Row& row) { return row.matches.empty(); };
  held.rows.erase(std::remove_if(held.rows.begin(), held.rows.end(), is_empty), held.rows.end());
  return held;
}

}  // namespace legible::awe
