#include "awe/rulebook/selector.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "awe/pool/builder.h"
#include "awe/rulebook/partition_search.h"

namespace legible::awe {

namespace {

// A rule to start a search from, or the context of a partition on the feature that is `divided`.
struct Seed {
  Conditions conditions;
  std::vector<int> rows;
  int divided;
  double gain;
};

// Shallow trees find rules whose conditions tell nothing one by one.
std::vector<Seed> find_seeds(const Rulebook& book, const RulebookSettings& settings, Job& job) {
  constexpr std::size_t kTrees = 16;
  TreeSettings plan;
  plan.conditions = settings.conditions;
  plan.steps = static_cast<int>(settings.conditions) + 1;
  plan.min_rows = settings.min_rows;
  plan.feature_share = 0.3;
  const Sample& sample = book.training().sample();
  PoolBuilder builder(sample.outcome());
  for (std::size_t tree = 0; tree < kTrees; ++tree) {
    builder.add(grow_tree(sample, draw_rows(sample, sample.rows(), tree, 1.0), plan, tree, job));
  }
  const Pool& pool = builder.pool();
  std::vector<Seed> seeds;
  std::set<std::pair<std::vector<int>, int>> seen;
  const auto add = [&](const std::vector<int>& context, int divided) {
    if ((context.empty() && divided < 0) || !seen.emplace(context, divided).second) return;
    Conditions conditions;
    for (const int condition : context) conditions.push_back(pool.conditions[condition]);
    std::vector<int> rows = book.rows_meeting(conditions);
    rows.shrink_to_fit();
    seeds.push_back({std::move(conditions), std::move(rows), divided, 0.0});
  };
  const auto is_free = [&](int at) {
    return !bounds_directed(pool.conditions[at], settings.directions);
  };
  std::vector<int> listed;
  for (std::size_t rule = 1; rule < pool.size(); ++rule) {
    job.stop_if_asked();
    list_conditions(pool, static_cast<int>(rule), listed);
    const auto bounds = std::stable_partition(listed.begin(), listed.end(), is_free);
    const std::vector<int> context(listed.begin(), bounds);
    add(context, -1);
    for (auto at = bounds; at != listed.end(); ++at) add(context, pool.conditions[*at].feature);
  }
  for (int feature = 0; feature < static_cast<int>(settings.directions.size()); ++feature) {
    if (settings.directions[feature] != 0) add({}, feature);
  }
  return seeds;
}

class RuleSelector {
 public:
  RuleSelector(const TrainingSet& training, const RulebookSettings& settings, Job& job)
      : settings_(settings),
        job_(job),
        book_(training),
        test_(training.sample(), settings.min_rows),
        search_(book_, test_),
        partitions_(book_, test_, search_, settings) {}

  std::vector<RuleSet> select() {
    std::vector<RuleSet> rule_sets = {rule_set()};
    if (!(book_.variance() > 0.0)) return rule_sets;
    seeds_ = find_seeds(book_, settings_, job_);
    std::size_t next_review = 2;
    while (rule_sets.size() <= settings_.rules && add_rule(rule_sets.size() % kRescoreEvery == 1)) {
      book_.fit_weights(2);
      rule_sets.resize(book_.entries().size() - 1, RuleSet(rule_sets.back()));
      if (rule_sets.size() >= next_review || rule_sets.size() == settings_.rules) {
        review();
        next_review = rule_sets.size() + std::clamp<std::size_t>(rule_sets.size() / 2, 1, 5);
        if (rule_sets.size() >= 20) next_review = rule_sets.size() + 10;
        if (rule_sets.size() >= 8) next_review -= next_review % 5;
      }
      rule_sets.push_back(rule_set());
    }
    return rule_sets;
  }

 private:
  static constexpr std::size_t kRescoreEvery = 3;

  RuleSet rule_set() const {
    Rulebook calibrated = book_;
    calibrated.calibrate_mean();
    RuleSet entries;
    for (const Entry& entry : calibrated.entries()) {
      entries.push_back({entry.conditions,
                         {},
                         entry.mean,
                         entry.weight,
                         entry.factor,
                         entry.shares_weight,
                         entry.plan,
                         entry.count});
    }
    return entries;
  }

  // Scores the seeds that were best last time, or all, and sorts them.
  void rank_seeds(bool all) {
    constexpr std::size_t kLikely = 80;
    const std::size_t count = all ? seeds_.size() : std::min(kLikely, seeds_.size());
    for (std::size_t at = 0; at < count; ++at) {
      Seed& seed = seeds_[at];
      const double gain = seed.divided < 0
                              ? search_.score(seed.conditions, seed.rows).gain
                              : partitions_.score(seed.conditions, seed.rows, seed.divided).gain;
      seed.gain = std::round(1e6 * gain / book_.variance());
    }
    std::stable_sort(seeds_.begin(), seeds_.begin() + static_cast<std::ptrdiff_t>(count),
                     [](const Seed& a, const Seed& b) { return a.gain > b.gain; });
  }

  bool is_in_book(const Entry& entry) const {
    const auto is_same = [&](const Entry& other) { return other.rows == entry.rows; };
    return std::any_of(book_.entries().begin(), book_.entries().end(), is_same);
  }

  // Replaces `best` if the entries are new, and truly gain more.
  void consider(Addition found, Addition& best) const {
    const auto is_old = [&](const Entry& entry) { return is_in_book(entry); };
    if (book_.beats(found.gain, best.gain) && has_room(found) &&
        std::none_of(found.entries.begin(), found.entries.end(), is_old)) {
      best = std::move(found);
    }
  }

  void consider(const Candidate& candidate, Addition& best) const {
    if (!std::isfinite(candidate.gain)) return;
    Entries entries = {book_.make_entry(candidate.conditions, candidate.weight)};
    for (const double factor : {1.0, 0.4, 2.5}) {
      entries[0].weight = candidate.weight * factor;
      const double gain = book_.gain(entries);
      if (book_.beats(gain, best.gain)) consider({entries, gain}, best);
    }
  }

  bool has_room(const Addition& found) const {
    return book_.entries().size() - 1 + found.entries.size() <= settings_.rules;
  }

  // Divides the rule or the partition that gains most for each further leaf, if that beats
  // `needed`.
  bool divide_further(double needed) {
    Addition best{{}, needed};
    std::size_t best_turn = 0;
    std::size_t turns = 0;
    for (std::size_t left = book_.entries().size() - 1; left > 0; ++turns) {
      job_.stop_if_asked();
      Entries old = book_.remove_first();
      left -= old.size();
      const Addition grown = best_division(old);
      if (book_.beats(grown.gain, best.gain)) {
        best = grown;
        best_turn = turns;
      }
      book_.add(std::move(old));
    }
    if (best.entries.empty()) return false;
    for (std::size_t turn = 0; turn < best_turn; ++turn) book_.add(book_.remove_first());
    book_.remove_first();
    book_.add(std::move(best.entries));
    return true;
  }

  // Of entries that have been taken out of the book. Its gain is for each further leaf.
  Addition best_division(const Entries& old) {
    const bool is_single = old.size() == 1;
    if (is_single && old[0].conditions.size() >= settings_.conditions) return {};
    const PartitionPlan plan = is_single ? PartitionPlan{old[0].conditions, {}} : old[0].plan;
    search_.prepare(CandidateSearch::around(old[0].weight));
    const double before = book_.gain(old) * static_cast<double>(old.size());
    Addition best;
    for (int feature = 0; feature < static_cast<int>(settings_.directions.size()); ++feature) {
      if (settings_.directions[feature] == 0) continue;
      Addition grown = partitions_.divide(plan, feature, old[0].weight);
      if (grown.entries.empty()) continue;
      grown.gain =
          (grown.total_gain() - before) / static_cast<double>(grown.entries.size() - old.size());
      consider(std::move(grown), best);
    }
    return best;
  }

  // Trial weights around those that rows have in all.
  CandidateSearch::Weights usual_weights() const {
    double sum = 0.0;
    for (std::size_t i = 0; i < book_.training().rows(); ++i) sum += std::log(book_.total(i));
    const double usual = std::exp(sum / static_cast<double>(book_.training().rows()));
    return {usual / 8.0, usual * 0.8, usual * 8.0};
  }

  void search_rules(Addition& best) {
    // The best seeds may lead only to rules that the book has, or that fail the test.
    constexpr std::size_t kMostTried = 12;
    std::size_t tried = 0;
    for (const Seed& seed : seeds_) {
      if (tried >= (best.entries.empty() ? kMostTried : 2)) break;
      if (seed.divided >= 0) continue;
      ++tried;
      job_.stop_if_asked();
      Candidate start = search_.score(seed.conditions, seed.rows);
      // A seed that fails the test may still lead to a rule that passes.
      if (!test_.passes(start.conditions)) start.gain = -kInfinity;
      consider(start, best);
      consider(search_.refine(start, settings_.conditions, settings_.directions), best);
    }
    consider(search_.refine({}, settings_.conditions, settings_.directions), best);
  }

  void search_partitions(Addition& best) {
    constexpr std::size_t kTried = 3;
    std::size_t tried = 0;
    for (const Seed& seed : seeds_) {
      if (tried == kTried || !std::isfinite(seed.gain)) break;
      if (seed.divided < 0) continue;
      job_.stop_if_asked();
      const auto start = partitions_.score(seed.conditions, seed.rows, seed.divided);
      Addition found =
          partitions_.divide({seed.conditions, {}, start.emphasis}, seed.divided, start.weight);
      if (!found.entries.empty()) ++tried;
      consider(std::move(found), best);
    }
  }

  bool add_rule(bool rescore_all) {
    Addition best{{}, 0.0};
    search_.prepare(usual_weights());
    rank_seeds(rescore_all);
    search_rules(best);
    search_partitions(best);
    if (has_any(settings_.directions) && divide_further(best.gain)) return true;
    if (best.entries.empty()) return !rescore_all && add_rule(true);
    test_.accept(best.entries[0].conditions);
    book_.add(std::move(best.entries));
    return true;
  }

  // Each single rule in turn is taken out, and put back or replaced by a better one.
  void review() {
    for (std::size_t left = book_.entries().size() - 1; left > 0;) {
      job_.stop_if_asked();
      Addition best{book_.remove_first()};
      best.gain = book_.gain(best.entries);
      left -= best.entries.size();
      if (best.entries.size() == 1) {
        const Entry old = best.entries[0];
        search_.prepare(CandidateSearch::around(old.weight));
        const Candidate start = search_.score(old.conditions, old.rows);
        consider(search_.refine(start, settings_.conditions, settings_.directions), best);
      }
      book_.add(std::move(best.entries));
    }
    book_.fit_weights(4);
  }

  const RulebookSettings& settings_;
  Job& job_;
  Rulebook book_;
  SignificanceTest test_;
  CandidateSearch search_;
  PartitionSearch partitions_;
  std::vector<Seed> seeds_;
};

}  // namespace

std::vector<RuleSet> select_rules(const TrainingSet& training, const RulebookSettings& settings,
                                  Job& job) {
  return RuleSelector(training, settings, job).select();
}

}  // namespace legible::awe
