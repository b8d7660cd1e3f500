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
  plan.runners_up = 2;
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
      : settings_(settings), job_(job), book_(training), search_(book_, settings.min_rows) {}

  std::vector<RuleSet> select() {
    std::vector<RuleSet> rule_sets = {rule_set()};
    if (!(book_.variance() > 0.0)) return rule_sets;
    seeds_ = find_seeds(book_, settings_, job_);
    std::size_t next_review = 2;
    while (rule_sets.size() <= settings_.rules && add_rule(rule_sets.size() % kRescoreEvery == 1)) {
      book_.fit_weights(2);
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
    RuleSet entries;
    for (const Entry& entry : book_.entries()) {
      entries.push_back({entry.conditions, {}, entry.mean, entry.weight});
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

  // Replaces `best` if the candidate truly gains more, at its best weight.
  void consider(const Candidate& candidate, Entry& best, double& best_gain) const {
    if (!std::isfinite(candidate.gain)) return;
    Entry entry = book_.make_entry(candidate.conditions, candidate.weight);
    if (is_in_book(entry)) return;
    for (const double factor : {1.0, 0.4, 2.5}) {
      entry.weight = candidate.weight * factor;
      const double gain = book_.gain(entry);
      if (!(gain > best_gain + 1e-6 * book_.variance())) continue;
      best = entry;
      best_gain = gain;
    }
  }

  void consider_seeds(std::size_t count, Entry& best, double& best_gain) {
    for (std::size_t at = 0; at < std::min(count, seeds_.size()); ++at) {
      job_.stop_if_asked();
      const Candidate seed = search_.score(seeds_[at].conditions, seeds_[at].rows);
      consider(seed, best, best_gain);
      consider(search_.refine(seed, settings_.conditions), best, best_gain);
    }
  }

  // Trial weights around those that rows have in all.
  CandidateSearch::Weights usual_weights() const {
    double sum = 0.0;
    for (std::size_t i = 0; i < book_.training().rows(); ++i) sum += std::log(book_.total(i));
    const double usual = std::exp(sum / static_cast<double>(book_.training().rows()));
    return {usual / 8.0, usual * 0.8, usual * 8.0};
  }

  bool add_rule(bool rescore_all) {
    search_.prepare(usual_weights());
    rank_seeds(rescore_all);
    Entry best;
    double best_gain = 0.0;
    consider_seeds(2, best, best_gain);
    consider(search_.refine({}, settings_.conditions), best, best_gain);
    if (best.rows.empty()) return !rescore_all && add_rule(true);
    book_.add(std::move(best));
    return true;
  }

  // Each rule in turn is taken out, and put back or replaced by a better one.
  void review() {
    for (std::size_t turn = 1; turn < book_.entries().size(); ++turn) {
      job_.stop_if_asked();
      Entry best = book_.remove(1);
      double best_gain = book_.gain(best);
      search_.prepare({best.weight / 2.5, best.weight, best.weight * 2.5});
      consider(search_.refine(search_.score(best.conditions, best.rows), settings_.conditions),
               best, best_gain);
      book_.add(std::move(best));
    }
    book_.fit_weights(4);
  }

  const RulebookSettings& settings_;
  Job& job_;
  Rulebook book_;
  CandidateSearch search_;
  std::vector<Seed> seeds_;
};

}  // namespace

std::vector<RuleSet> select_rules(const TrainingSet& training, const RulebookSettings& settings,
                                  Job& job) {
  return RuleSelector(training, settings, job).select();
}

}  // namespace legible::awe
