#include "awe/graph/predict.h"

#include <algorithm>
#include <deque>

#include "awe/averager.h"
#include "awe/graph/rules.h"

namespace legible::awe {

namespace {

void add_weighed(const Averager& averager, const Weigher& weigher, std::size_t channels,
                 double* sums) {
  const Trace& trace = weigher.trace();
  const double vote = weigher.vote();
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const double* const weights = weigher.weights(channel);
    for (std::size_t s = 0; s < trace.size(); ++s) {
      averager.add(trace.step(s).stats, trace.step(s).count, vote * weights[s], channel, sums);
    }
  }
}

// A block of rows goes through one graph at a time, which keeps that graph in the cache.
void average_all_rules(const GraphModel& model, const Priors& priors, const Table& table,
                       const Averager& averager, Job& job, std::vector<double>& sums) {
  const std::size_t block = std::clamp<std::size_t>(table.rows / (4 * job.threads()), 1, 2048);
  std::vector<double> vote_totals(table.rows, 0.0);
  std::vector<Weigher> weighers(job.threads(), {model, priors, table});
  job.for_each((table.rows + block - 1) / block, [&](std::size_t index, std::size_t worker) {
    Weigher& weigher = weighers[worker];
    const std::size_t end = std::min(table.rows, (index + 1) * block);
    for (std::size_t member = 0; member < model.members.size(); ++member) {
      for (std::size_t row = index * block; row < end; ++row) {
        job.stop_if_asked();
        weigher.weigh(member, row);
        add_weighed(averager, weigher, model.channels(), &sums[row * averager.width()]);
        vote_totals[row] += weigher.vote();
      }
    }
  });
  for (std::size_t at = 0; at < sums.size(); ++at) sums[at] /= vote_totals[at / averager.width()];
}

void average_kept_rules(const GraphModel& model, const Priors& priors, const Table& table,
                        const Averager& averager, Job& job, std::vector<double>& sums) {
  std::deque<RuleList> lists;
  while (lists.size() < job.threads()) lists.emplace_back(model, priors, table);
  job.for_each(table.rows, [&](std::size_t row, std::size_t worker) {
    lists[worker].gather(row);
    for (std::size_t channel = 0; channel < model.channels(); ++channel) {
      for (const Rule& rule : lists[worker].weighted(channel)) {
        averager.add(rule.stats, rule.count, rule.weight, channel, &sums[row * averager.width()]);
      }
    }
  });
}

}  // namespace

std::vector<double> predict(const GraphModel& model, const Table& table, Job& job) {
  const bool regression = model.outcome.regression();
  const Averager averager{model.outcome, model.channels() > 1,
                          regression ? model.members[0].graph.cell_stats[kMean] : 0.0};
  const Priors priors = find_priors(model, job);
  std::vector<double> sums(table.rows * averager.width(), 0.0);
  if (model.weighting.max_rules == 0) {
    average_all_rules(model, priors, table, averager, job, sums);
  } else {
    average_kept_rules(model, priors, table, averager, job, sums);
  }
  averager.finish(sums);
  return sums;
}

}  // namespace legible::awe
