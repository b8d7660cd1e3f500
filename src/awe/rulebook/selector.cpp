#include "awe/rulebook/selector.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/pool/builder.h"
#include "awe/rulebook/candidate_search.h"

namespace legible::awe {

namespace {

struct Seed {
  Conditions conditions;
  std::vector<int> rows;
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
  std::vector<int> listed;
  for (std::size_t rule = 1; rule < pool.size(); ++rule) {
    job.stop_if_asked();
    list_conditions(pool, static_cast<int>(rule), listed);
    Conditions conditions;
    for (const int condition : listed) conditions.push_back(pool.conditions[condition]);
    std::vector<int> rows = book.rows_meeting(conditions);
    rows.shrink_to_fit();
    seeds.push_back({std::move(conditions), std::move(rows), 0.0});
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
        is_directed_(has_any(settings.directions)) {}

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
                         entry.plan});
    }
    return entries;
  }

  // Scores the seeds that were best last time, or all, and sorts them.
  void rank_seeds(bool all) {
    constexpr std::size_t kLikely = 80;
    const std::size_t count = all ? seeds_.size() : std::min(kLikely, seeds_.size());
    for (std::size_t at = 0; at < count; ++at) {
      const double gain = search_.score(seeds_[at].conditions, seeds_[at].rows).gain;
      seeds_[at].gain = std::round(1e6 * gain / book_.variance());
    }
    std::stable_sort(seeds_.begin(), seeds_.begin() + static_cast<std::ptrdiff_t>(count),
                     [](const Seed& a, const Seed& b) { return a.gain > b.gain; });
  }

  bool is_in_book(const Entry& entry) const {
    const auto is_same = [&](const Entry& other) { return other.rows == entry.rows; };
    return std::any_of(book_.entries().begin(), book_.entries().end(), is_same);
  }

  // The best addition so far, and what it gains for each of its rules.
  struct Best {
    Entries entries;
    double gain = 0.0;
  };

  // Replaces `best` if the entries truly gain more, at their best weight.
  void consider(Entries entries, Best& best) const {
    const auto is_old = [&](const Entry& entry) { return is_in_book(entry); };
    if (entries.empty() || std::any_of(entries.begin(), entries.end(), is_old)) return;
    const double weight = entries[0].weight;
    for (const double factor : {1.0, 0.4, 2.5}) {
      for (Entry& entry : entries) entry.weight = weight * factor;
      const double gain = book_.gain(entries);
      if (gain > best.gain + 1e-6 * book_.variance()) best = {entries, gain};
    }
  }

  // Divides a partition, which may be new, along a feature if that has a direction.
  void consider_division(PartitionPlan plan, int feature, Best& best) {
    if (settings_.directions[feature] == 0) return;
    const auto is_same = [&](const Condition& condition) { return condition.feature == feature; };
    const auto own = std::find_if(plan.root.begin(), plan.root.end(), is_same);
    if (own == plan.root.end()) {
      plan.root.push_back({feature, Test::kRange, -kInfinity, kInfinity, {}});
    } else if (own->test == Test::kMissing) {
      return;
    }
    if (plan.root.size() > settings_.conditions) return;
    Entries leaves = search_.best_division(std::move(plan), feature, settings_.directions);
    if (book_.entries().size() - 1 + leaves.size() <= settings_.rules)
      consider(std::move(leaves), best);
  }

  // Divides the partition that gains most for each further leaf, if that beats `needed`.
  bool grow_partition(double needed) {
    Best best{{}, needed};
    std::size_t best_turn = 0;
    std::size_t turns = 0;
    for (std::size_t left = book_.entries().size() - 1; left > 0; ++turns) {
      Entries old = book_.remove_first();
      const auto size = static_cast<double>(old.size());
      left -= old.size();
      if (old.size() > 1) {
        search_.prepare({old[0].weight / 2.5, old[0].weight, old[0].weight * 2.5});
        const double before = book_.gain(old) * size;
        for (int feature = 0; feature < static_cast<int>(settings_.directions.size()); ++feature) {
          Best grown{{}, -kInfinity};
          consider_division(old[0].plan, feature, grown);
          if (grown.entries.empty()) continue;
          const auto leaves = static_cast<double>(grown.entries.size());
          const double gain = (grown.gain * leaves - before) / (leaves - size);
          if (gain > best.gain + 1e-6 * book_.variance()) {
            best = {std::move(grown.entries), gain};
            best_turn = turns;
          }
        }
      }
      book_.add(std::move(old));
    }
    if (best.entries.empty()) return false;
    for (std::size_t turn = 0; turn < best_turn; ++turn) book_.add(book_.remove_first());
    book_.remove_first();
    book_.add(std::move(best.entries));
    return true;
  }

  // A rule that bounds directed features cannot join. It suggests a partition on each of them,
  // within its other conditions, and a rule that starts from those.
  void consider(const Candidate& candidate, Best& best) {
    if (!std::isfinite(candidate.gain)) return;
    Conditions context;
    std::vector<int> bounded;
    for (const Condition& condition : candidate.conditions) {
      if (bounds_directed(condition, settings_.directions)) {
        bounded.push_back(condition.feature);
      } else {
        context.push_back(condition);
      }
    }
    if (bounded.empty()) {
      consider({book_.make_entry(context, candidate.weight)}, best);
    } else if (!context.empty()) {
      for (const int feature : bounded) consider_division({context, {}}, feature, best);
      consider(search_.refine({context}, settings_.conditions, settings_.directions), best);
    }
  }

  // Trial weights around those that rows have in all.
  CandidateSearch::Weights usual_weights() const {
    double sum = 0.0;
    for (std::size_t i = 0; i < book_.training().rows(); ++i) sum += std::log(book_.total(i));
    const double usual = std::exp(sum / static_cast<double>(book_.training().rows()));
    return {usual / 8.0, usual * 0.8, usual * 8.0};
  }

  void search_rules(bool rescore_all, Best& best) {
    search_.prepare(usual_weights());
    rank_seeds(rescore_all);
    const std::size_t tried = is_directed_ ? 4 : 2;
    // The best seeds may lead only to rules that the book has, or that fail the test.
    constexpr std::size_t kMostTried = 12;
    for (std::size_t at = 0; at < std::min(kMostTried, seeds_.size()); ++at) {
      if (at >= tried && !best.entries.empty()) break;
      job_.stop_if_asked();
      Candidate seed = search_.score(seeds_[at].conditions, seeds_[at].rows);
      // A seed that fails the test may still lead to a rule that passes.
      if (!test_.passes(seed.conditions)) seed.gain = -kInfinity;
      consider(seed, best);
      consider(search_.refine(seed, settings_.conditions), best);
    }
    consider(search_.refine({}, settings_.conditions, settings_.directions), best);
  }

  bool add_rule(bool rescore_all) {
    Best best;
    search_rules(rescore_all, best);
    for (int feature = 0; feature < static_cast<int>(settings_.directions.size()); ++feature)
      consider_division({}, feature, best);
    if (is_directed_ && grow_partition(best.gain)) return true;
    if (best.entries.empty()) return !rescore_all && add_rule(true);
    test_.accept(best.entries[0].conditions);
    book_.add(std::move(best.entries));
    return true;
  }

  // Each single rule in turn is taken out, and put back or replaced by a better one.
  void review() {
    for (std::size_t left = book_.entries().size() - 1; left > 0;) {
      job_.stop_if_asked();
      Best best{book_.remove_first()};
      const std::size_t size = best.entries.size();
      if (size == 1) {
        best.gain = book_.gain(best.entries);
        const Entry old = best.entries[0];
        search_.prepare({old.weight / 2.5, old.weight, old.weight * 2.5});
        const Candidate start = search_.score(old.conditions, old.rows);
        consider(search_.refine(start, settings_.conditions, settings_.directions), best);
      }
      book_.add(std::move(best.entries));
      left -= size;
    }
    book_.fit_weights(4);
  }

  const RulebookSettings& settings_;
  Job& job_;
  Rulebook book_;
  SignificanceTest test_;
  CandidateSearch search_;
  bool is_directed_;
  std::vector<Seed> seeds_;
};

}  // namespace

std::vector<RuleSet> select_rules(const TrainingSet& training, const RulebookSettings& settings,
                                  Job& job) {
  return RuleSelector(training, settings, job).select();
}

}  // namespace legible::awe
