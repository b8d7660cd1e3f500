#include "awe/predict.h"

#include <algorithm>

#include "awe/rules.h"

namespace legible::awe {

namespace {

// Adds weighted rules to a row's sums. Responses are offsets from `centre`, to keep precision.
struct Averager {
  Outcome outcome;
  bool per_class;
  double centre;

  void add(const double* stats, double count, double weight, std::size_t channel,
           double* sums) const {
    if (outcome.regression()) {
      const double offset = stats[kMean] - centre;
      sums[0] += weight * offset;
      sums[1] += weight * (stats[kSquares] / count + offset * offset);
    } else if (per_class) {
      sums[channel] += weight * stats[channel] / count;
    } else {
      const double share = weight / count;
      for (std::size_t k = 0; k < outcome.classes; ++k) sums[k] += share * stats[k];
    }
  }

  void add_weighed(const Weigher& weigher, std::size_t channels, double* sums) const {
    const Trace& trace = weigher.trace();
    const double say = weigher.say();
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const double* const weights = weigher.weights(channel);
      for (std::size_t s = 0; s < trace.size(); ++s) {
        add(trace.step(s).stats, trace.step(s).count, say * weights[s], channel, sums);
      }
    }
  }

  std::size_t width() const { return outcome.regression() ? 2 : outcome.classes; }
};

// A block of rows goes through one graph at a time, which keeps that graph in the cache.
void average_all_rules(const Model& model, const Priors& priors, const Table& table,
                       const Averager& averager, Job& job, std::vector<double>& sums) {
  const std::size_t block = std::clamp<std::size_t>(table.rows / (4 * job.threads()), 1, 2048);
  std::vector<double> says(table.rows, 0.0);
  std::vector<Weigher> weighers(job.threads(), {model, priors, table});
  job.for_each((table.rows + block - 1) / block, [&](std::size_t index, std::size_t worker) {
    Weigher& weigher = weighers[worker];
    const std::size_t end = std::min(table.rows, (index + 1) * block);
    for (std::size_t member = 0; member < model.members.size(); ++member) {
      for (std::size_t row = index * block; row < end; ++row) {
        job.stop_if_asked();
        weigher.weigh(member, row);
        averager.add_weighed(weigher, model.channels(), &sums[row * averager.width()]);
        says[row] += weigher.say();
      }
    }
  });
  for (std::size_t at = 0; at < sums.size(); ++at) sums[at] /= says[at / averager.width()];
}

void average_kept_rules(const Model& model, const Priors& priors, const Table& table,
                        const Averager& averager, Job& job, std::vector<double>& sums) {
  std::vector<RuleList> lists(job.threads(), {model, priors, table});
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

std::vector<double> predict(const Model& model, const Table& table, Job& job) {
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
  for (std::size_t at = 0; regression && at < sums.size(); at += 2) {
    sums[at + 1] = std::max(0.0, sums[at + 1] - sums[at] * sums[at]);
    sums[at] += averager.centre;
  }
  return sums;
}

}  // namespace legible::awe
