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
  return {table, read_cuts(cuts), read_target(rows, table)};
}

Rcpp::List write_assessment(const awe::Assessment& assessment, double scale) {
  return Rcpp::List::create(
      Named("weights") = assessment.weights, Named("squares") = assessment.squares,
      Named("errors") = assessment.errors, Named("spreads") = assessment.spreads,
      Named("importance") = assessment.importance, Named("scale") = scale);
}

Rcpp::List write_errors(const awe::Errors& errors) {
  return Rcpp::List::create(Named("squared") = errors.squared, Named("absolute") = errors.absolute);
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

}  // namespace

SEXP awe_train_pool(SEXP rows, SEXP cuts, SEXP settings, SEXP run) {
  const awe::Sample sample = read_sample(rows, cuts);
  awe::PoolSettings plan;
  plan.conditions = whole(settings, "depth", 1, awe::kMostDepth);
  plan.feature_share = number(settings, "feature_share", 0, 1);
  plan.min_rows = number(settings, "min_rows", kTiny, kHuge);
  plan.max_bytes = 1e9 * number(settings, "max_memory", 0, INFINITY);
  awe::Job job = start_job(run);
  const awe::Trained trained = awe::train_pool(sample, plan, job);
  const awe::Weighting& weighting = trained.weighting;
  const Rcpp::List stored = Rcpp::List::create(
      Named("votes") = trained.votes,
      Named("powers") = Rcpp::NumericVector(weighting.powers.begin(), weighting.powers.end()),
      Named("tilts") = weighting.tilts, Named("min_rows") = weighting.min_rows);
  return Rcpp::List::create(
      Named("pool") = write_pool(trained.pool), Named("weighting") = stored,
      Named("assessment") = write_assessment(trained.assessment, sample.scale()));
}

SEXP awe_train_rulebooks(SEXP rows, SEXP cuts, SEXP settings, SEXP run) {
  const awe::Sample sample = read_sample(rows, cuts);
  awe::RulebookSettings plan;
  plan.rules = whole(settings, "max_rules", 1);
  plan.conditions = whole(settings, "depth", 1, awe::kMostDepth);
  plan.min_rows = number(settings, "min_rows", kTiny, kHuge);
  awe::Job job = start_job(run);
  const awe::RulebookPath path = awe::fit_rulebook_path(sample, plan, job);
  return Rcpp::List::create(
      Named("pool") = write_pool(path.pool), Named("rules") = path.rules,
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
  awe::Pool read = read_pool_rules(pool, read_table(rows), read_outcome(rows));
  read.stats = copied(doubles(field(pool, "stats")));
  const awe::Span<double> votes = doubles(field(weighting, "votes"));
  awe::require(
      read.stats.size() == read.size() * read.outcome.width() && votes.size() == read.size(),
      "the weighting does not match the rules");
  return Rcpp::wrap(awe::weigh_rules(read, votes, read_pool_weighting(weighting, read.outcome)));
}

double awe_pool_checksum(SEXP pool) { return pool_checksum(pool); }
