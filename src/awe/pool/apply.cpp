#include "awe/pool/apply.h"

#include <algorithm>
#include <array>
#include <memory>

#include "awe/averager.h"
#include "awe/moments.h"
#include "awe/pool/block_matcher.h"
#include "awe/rule_limit.h"
#include "support/random.h"

namespace legible::awe {

namespace {

constexpr std::size_t kBlock = 128;

class PoolFinder : public RuleFinder {
 public:
  PoolFinder(const Pool& pool, const Matcher& matcher, const Table& table, std::size_t most)
      : pool_(pool), matcher_(matcher), table_(table), most_(most), place_(pool.size()) {}

  const std::vector<Rule>& find(std::size_t row, int /*target*/) override {
    rules_.clear();
    links_.clear();
    double total = 0.0;
    for (const int number : matcher_.match(table_, row, scratch_)) {
      const double count = pool_.outcome.count(pool_.stats_of(number));
      const int parent = place_[pool_.parent[number]];
      place_[number] = kEmpty;
      if (number > 0 && (count == 0.0 || parent == kEmpty)) continue;
      Rule rule = number == 0 ? Rule() : rules_[parent];
      place_[number] = static_cast<int>(rules_.size());
      if (number > 0) {
        if (!only_asks_known(number)) narrow(rule, pool_.condition[number]);
        links_.push_back({parent, place_[number], pool_.feature_of(number)});
      }
      rule.key = scramble(number);
      rule.number = number;
      rule.stats = pool_.stats_of(number);
      rule.count = count;
      total += rule.weight = pool_.weight[number];
      rules_.push_back(rule);
    }
    for (Rule& rule : rules_) {
      rule.weight /= total;
      if (rule.number > 0 && rule.depth == 0) narrow(rule, pool_.condition[rule.number]);
    }
    std::reverse(links_.begin(), links_.end());
    limit_rules(rules_, most_, pool_.outcome);
    return rules_;
  }

  const std::vector<Link>& links() override { return links_; }

 private:
  static constexpr int kEmpty = -1;

  // Whether a step asks only that a feature be known, as it is in all the rows. A monotone
  // partition needs such steps, which tell a reader nothing.
  bool only_asks_known(int rule) const {
    const Condition& condition = pool_.conditions[pool_.condition[rule]];
    return condition.test == Test::kRange && condition.lower == -kInfinity &&
           condition.upper == kInfinity &&
           has_enough(pool_.outcome.count(pool_.stats_of(rule)),
                      pool_.outcome.count(pool_.stats_of(pool_.parent[rule])));
  }

  void narrow(Rule& rule, int condition) const {
    const int feature = pool_.conditions[condition].feature;
    int at = 0;
    while (at < rule.depth && pool_.conditions[rule.conditions[at]].feature != feature) ++at;
    require(at < kMostDepth, "a rule is too long");
    rule.conditions[at] = condition;
    rule.depth = std::max(rule.depth, at + 1);
  }

  const Pool& pool_;
  const Matcher& matcher_;
  const Table& table_;
  std::size_t most_;
  Matcher::Scratch scratch_;
  std::vector<int> place_;  // Of each rule met among `rules_`.
  std::vector<Rule> rules_;
  std::vector<Link> links_;
};

void add_row(const Target& target, std::size_t row, double* stats) {
  if (target.outcome.regression()) {
    const std::array<double, kRegressionWidth> own = {target.weights[row], target.responses[row],
                                                      0.0};
    add_moments(stats, own.data());
  } else {
    stats[target.labels[row] - 1] += target.weights[row];
  }
}

}  // namespace

Finders pool_finders(const Pool& pool, const Matcher& matcher, const Table& table, std::size_t most,
                     std::size_t workers) {
  Finders finders{pool.outcome, table.rows, table.columns.size(), {}};
  while (finders.of_worker.size() < workers) {
    finders.of_worker.push_back(std::make_unique<PoolFinder>(pool, matcher, table, most));
  }
  return finders;
}

std::vector<double> predict_pool(const Pool& pool, const Table& table, std::size_t most, Job& job) {
  const Outcome outcome = pool.outcome;
  const Averager averager{outcome, false, outcome.regression() ? pool.stats[kMean] : 0.0};
  const Matcher matcher(pool);
  const Finders finders = pool_finders(pool, matcher, table, most, most > 0 ? job.threads() : 0);
  std::vector<Matcher::Scratch> scratches(job.threads());
  std::vector<double> sums(table.rows * averager.width(), 0.0);
  const auto average = [&](std::size_t row, std::size_t worker) {
    double* const own = &sums[row * averager.width()];
    if (most > 0) {
      for (const Rule& rule : finders.of_worker[worker]->find(row, 0)) {
        averager.add(rule.stats, rule.count, rule.weight, 0, own);
      }
      return;
    }
    double total = 0.0;
    for (const int rule : matcher.match(table, row, scratches[worker])) {
      const double weight = pool.weight[rule];
      const double count = outcome.count(pool.stats_of(rule));
      if (weight == 0.0 || count == 0.0) continue;
      averager.add(pool.stats_of(rule), count, weight, 0, own);
      total += weight;
    }
    for (std::size_t k = 0; k < averager.width(); ++k) own[k] /= total;
  };
  job.for_each((table.rows + kBlock - 1) / kBlock, [&](std::size_t block, std::size_t worker) {
    const std::size_t end = std::min(table.rows, (block + 1) * kBlock);
    for (std::size_t row = block * kBlock; row < end; ++row) average(row, worker);
  });
  averager.finish(sums);
  return sums;
}

// Rows are matched in parallel, a batch at a time, and added in order, so that the sums do not
// depend on the threads.
std::vector<double> count_pool(const Pool& pool, const Table& table, const Target& target,
                               Job& job) {
  constexpr std::size_t kRows = BlockMatcher::kRows;
  const BlockMatcher matcher(pool, table.columns.size());
  const std::size_t width = target.outcome.width();
  std::vector<std::vector<BlockMatcher::Mask>> batch(16);
  std::vector<double> stats(pool.size() * width, 0.0);
  for (std::size_t first = 0; first < table.rows; first += batch.size() * kRows) {
    const std::size_t blocks = std::min(batch.size(), (table.rows - first + kRows - 1) / kRows);
    const double done = static_cast<double>(first) / static_cast<double>(table.rows);
    job.set_stage(done, done);
    job.for_each(blocks, [&](std::size_t block, std::size_t) {
      const std::size_t start = first + block * kRows;
      const std::size_t rows = std::min(kRows, table.rows - start);
      std::vector<double> values;
      for (std::size_t row = start; row < start + rows; ++row) append_values(table, row, values);
      matcher.match(values, rows, batch[block]);
    });
    for (std::size_t block = 0; block < blocks; ++block) {
      for (std::size_t rule = 0; rule < pool.size(); ++rule) {
        BlockMatcher::for_each_row(batch[block][rule], [&](std::size_t offset) {
          add_row(target, first + block * kRows + offset, &stats[rule * width]);
        });
      }
    }
  }
  return stats;
}

}  // namespace legible::awe
