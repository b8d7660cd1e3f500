#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "awe/moments.h"
#include "awe/pool/apply.h"
#include "awe/pool/train.h"
#include "awe/rulebook/path.h"
#include "bind/r_pool.h"
#include "exports_awe.h"

namespace {

namespace awe = legible::awe;
using namespace awe::from_r;
using Rcpp::Named;

awe::Sample read_sample(SEXP rows, SEXP cuts) {
  const awe::Table table = read_table(rows);
  awe::require(table.rows > 0, "there are no rows");
  const awe::Dependence dependence{doubles(field(rows, "observations")),
                                   integers(field(rows, "clusters"))};
  awe::require(dependence.observations.size() == table.rows &&
                   all_within(dependence.observations, 0.0, kHuge) &&
                   (dependence.clusters.empty() || dependence.clusters.size() == table.rows) &&
                   all_within(dependence.clusters, 1, static_cast<int>(table.rows)),
               "the rows' clusters are invalid");
  return {table, read_cuts(cuts), read_target(rows, table), dependence};
}

Rcpp::List write_assessment(const awe::Assessment& assessment, double scale) {
  return Rcpp::List::create(
      Named("weights") = assessment.weights, Named("copies") = assessment.copies,
      Named("squares") = assessment.squares, Named("errors") = assessment.errors,
      Named("spreads") = assessment.spreads, Named("importance") = assessment.importance,
      Named("scale") = scale);
}

Rcpp::List write_errors(const awe::Errors& errors) {
  return Rcpp::List::create(Named("squared") = errors.squared, Named("absolute") = errors.absolute,
                            Named("loss") = errors.loss);
}

awe::Weighting read_pool_weighting(SEXP stored, awe::Outcome outcome) {
  constexpr double kLargest = 1e6;
  const awe::Span<double> powers = doubles(field(stored, "powers"));
  awe::Weighting weighting{
      {}, copied(doubles(field(stored, "tilts"))), number(stored, "min_rows", kTiny, kHuge)};
  awe::require(powers.size() == awe::kTraits && all_within(powers, -kLargest, kLargest) &&
                   weighting.tilts.size() == outcome.classes &&
                   all_within<double>(weighting.tilts, -kLargest, kLargest),
               "the weighting is invalid");
  std::copy(powers.begin(), powers.end(), weighting.powers.begin());
  return weighting;
}

awe::Directions read_directions(SEXP rows, const awe::Sample& sample) {
  const awe::Span<int> directions = integers(field(rows, "directions"));
  awe::require(directions.size() == sample.features() && all_within(directions, -1, 1),
               "a direction is invalid");
  return copied(directions);
}

// Each partition has a `rule`, a `weight`, an `emphasis` and a `size`: its number of `divisions`,
// which are five numbers each.
Rcpp::List write_partitions(const std::vector<awe::MonotonePartition>& partitions) {
  std::vector<int> rules;
  std::vector<int> sizes;
  std::vector<int> emphases;
  std::vector<double> weights;
  std::vector<int> divisions;
  for (const awe::MonotonePartition& partition : partitions) {
    rules.push_back(partition.rule);
    weights.push_back(partition.weight);
    emphases.push_back(static_cast<int>(partition.emphasis));
    sizes.push_back(static_cast<int>(partition.divisions.size()));
    for (const auto& one : partition.divisions) {
      divisions.insert(divisions.end(),
                       {one.node, one.feature, static_cast<int>(one.position), one.low, one.high});
    }
  }
  return Rcpp::List::create(Named("rule") = rules, Named("weight") = weights,
                            Named("emphasis") = emphases, Named("size") = sizes,
                            Named("divisions") = divisions);
}

std::vector<awe::MonotonePartition> read_partitions(SEXP stored, const awe::Pool& pool) {
  constexpr std::ptrdiff_t kWidth = 5;
  const awe::Span<int> rules = integers(field(stored, "rule"));
  const awe::Span<double> weights = doubles(field(stored, "weight"));
  const awe::Span<int> emphases = integers(field(stored, "emphasis"));
  const awe::Span<int> sizes = integers(field(stored, "size"));
  const awe::Span<int> divisions = integers(field(stored, "divisions"));
  const int last = static_cast<int>(pool.size()) - 1;
  const char* const problem = "a monotone partition is invalid";
  awe::require(weights.size() == rules.size() && sizes.size() == rules.size() &&
                   all_within(rules, 0, last) && emphases.size() == rules.size() &&
                   all_within(emphases, -1, 1),
               problem);
  std::vector<awe::MonotonePartition> partitions;
  const int* next = divisions.begin();
  for (std::size_t at = 0; at < rules.size(); ++at) {
    partitions.push_back({rules[at], weights[at], {}, static_cast<awe::Emphasis>(emphases[at])});
    for (int made = 0; made < sizes[at]; ++made, next += kWidth) {
      awe::require(divisions.end() - next >= kWidth && next[0] >= 0 && next[0] <= 2 * made &&
                       all_within<int>({next + 3, 2}, 0, last),
                   problem);
      partitions.back().divisions.push_back(
          {next[0], next[1], static_cast<double>(next[2]), next[3], next[4]});
    }
  }
  return partitions;
}

// The rules and their statistics, which may be of no rows.
awe::Pool read_counted_pool(SEXP pool, SEXP rows) {
  awe::Pool read = read_pool_rules(pool, read_table(rows), read_outcome(rows));
  read.stats = copied(doubles(field(pool, "stats")));
  awe::require(read.stats.size() == read.size() * read.outcome.width(),
               "the rules' arrays differ in length");
  return read;
}

}  // namespace

SEXP awe_train_pool(SEXP rows, SEXP cuts, SEXP settings, SEXP run) {
  const awe::Sample sample = read_sample(rows, cuts);
  awe::PoolSettings plan;
  plan.conditions = whole(settings, "depth", 1, awe::kMostDepth);
  plan.feature_share = number(settings, "feature_share", 0, 1);
  plan.min_rows = number(settings, "min_rows", kTiny, kHuge);
  plan.directions = read_directions(rows, sample);
  plan.max_bytes = 1e9 * number(settings, "max_memory", 0, INFINITY);
  awe::Job job = start_job(run);
  const awe::Trained trained = awe::train_pool(sample, plan, job);
  const awe::Weighting& weighting = trained.weighting;
  const Rcpp::List stored = Rcpp::List::create(
      Named("votes") = trained.votes, Named("late_votes") = trained.late_votes,
      Named("powers") = Rcpp::NumericVector(weighting.powers.begin(), weighting.powers.end()),
      Named("tilts") = Rcpp::NumericVector(static_cast<int>(sample.outcome().classes)),
      Named("min_rows") = weighting.min_rows);
  return Rcpp::List::create(
      Named("pool") = write_pool(trained.pool), Named("weighting") = stored,
      Named("partitions") = write_partitions(trained.partitions),
      Named("assessment") = write_assessment(trained.assessment, sample.scale()));
}

SEXP awe_train_rulebooks(SEXP rows, SEXP cuts, SEXP settings, SEXP run) {
  const awe::Sample sample = read_sample(rows, cuts);
  awe::RulebookSettings plan;
  plan.directions = read_directions(rows, sample);
  plan.rules = whole(settings, "max_rules", 1);
  plan.conditions = whole(settings, "depth", 1, awe::kMostDepth);
  plan.min_rows = number(settings, "min_rows", kTiny, kHuge);
  awe::Job job = start_job(run);
  const awe::RulebookPath path = awe::fit_rulebook_path(sample, plan, job);
  Rcpp::List partitions;
  for (const auto& of_size : path.partitions) partitions.push_back(write_partitions(of_size));
  return Rcpp::List::create(
      Named("pool") = write_pool(path.pool), Named("partitions") = partitions,
      Named("fitted_loss") = path.fitted_loss, Named("rules") = path.rules,
      Named("weights") = path.weights, Named("train") = write_errors(path.train),
      Named("held") = write_errors(path.held), Named("scale") = sample.scale());
}

SEXP awe_count_pool(SEXP pool, SEXP rows, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Target target = read_target(rows, table);
  awe::Job job = start_job(run);
  return Rcpp::wrap(
      awe::count_pool(read_pool_rules(pool, table, target.outcome), table, target, job));
}

SEXP awe_change_stats(SEXP stats, SEXP counted, SEXP rows, bool remove) {
  const awe::Outcome outcome = read_outcome(rows);
  std::vector<double> changed = copied(doubles(stats));
  const awe::Span<double> by = doubles(counted);
  awe::require(!by.empty() && by.size() == changed.size() && by.size() % outcome.width() == 0,
               "the counts' arrays do not match");
  awe::validate_stats(by, outcome);
  const awe::StatsChange change(outcome, changed.data(), remove);
  for (std::size_t at = 0; at < by.size(); at += outcome.width()) {
    if (outcome.count(&by[at]) > 0.0) change.apply(&changed[at], &by[at]);
  }
  return Rcpp::wrap(changed);
}

SEXP awe_weigh_pool(SEXP pool, SEXP weighting, SEXP rows) {
  const awe::Pool read = read_counted_pool(pool, rows);
  const awe::Span<double> votes = doubles(field(weighting, "votes"));
  awe::require(votes.size() == read.size(), "the weighting does not match the rules");
  return Rcpp::wrap(awe::weigh_rules(read, votes, read_pool_weighting(weighting, read.outcome)));
}

SEXP awe_share_weights(SEXP pool, SEXP partitions, SEXP rows) {
  const awe::Pool read = read_counted_pool(pool, rows);
  const int dimension =
      whole(partitions, "dimension", 0, static_cast<double>(read.outcome.dimensions() - 1));
  const double min_rows = number(partitions, "min_rows", kTiny, kHuge);
  const awe::Span<double> range = doubles(field(partitions, "range"));
  awe::require(range.size() == 2 && all_within(range, -kHuge, kHuge), "a range is invalid");
  return Rcpp::wrap(awe::leaf_weights(read_partitions(partitions, read), read, dimension, min_rows,
                                      {range[0], range[1]}));
}

double awe_pool_checksum(SEXP pool) { return pool_checksum(pool); }
