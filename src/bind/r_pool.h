#ifndef LEGIBLE_BIND_R_POOL_H
#define LEGIBLE_BIND_R_POOL_H

#include <Rcpp.h>

#include <algorithm>
#include <cfloat>
#include <cstdint>
#include <vector>

#include "awe/checksum.h"
#include "awe/moments.h"
#include "awe/pool/pool.h"
#include "bind/r_awe.h"

namespace legible::awe::from_r {

// Features, rules and conditions count from 0.
inline Rcpp::List write_pool(const Pool& pool) {
  std::vector<int> features;
  std::vector<int> tests;
  std::vector<int> sizes;
  std::vector<double> lowers;
  std::vector<double> uppers;
  std::vector<double> values;
  for (const Condition& condition : pool.conditions) {
    features.push_back(condition.feature);
    tests.push_back(static_cast<int>(condition.test));
    lowers.push_back(condition.lower);
    uppers.push_back(condition.upper);
    sizes.push_back(static_cast<int>(condition.values.size()));
    values.insert(values.end(), condition.values.begin(), condition.values.end());
  }
  using Rcpp::Named;
  return Rcpp::List::create(Named("parent") = pool.parent, Named("condition") = pool.condition,
                            Named("stats") = pool.stats, Named("weight") = pool.weight,
                            Named("feature") = features, Named("test") = tests,
                            Named("lower") = lowers, Named("upper") = uppers, Named("size") = sizes,
                            Named("values") = values);
}

inline double pool_checksum(SEXP pool) {
  std::uint64_t hash = 0;
  for (const char* name : {"parent", "condition", "feature", "test", "size"}) {
    hash = absorb(hash, integers(field(pool, name)));
  }
  for (const char* name : {"stats", "weight", "lower", "upper", "values"}) {
    hash = absorb(hash, doubles(field(pool, name)));
  }
  return as_checksum(hash);
}

inline void validate_condition(const Condition& condition, const Table& table) {
  require(static_cast<std::size_t>(condition.feature) < table.columns.size() &&
              condition.test <= Test::kMissing && condition.lower <= condition.upper,
          "a condition is invalid");
  const std::vector<double>& values = condition.values;
  const Column& column = table.columns[condition.feature];
  const bool fits = column.numeric
                        ? values.size() <= 1 && all_within<double>(values, -DBL_MAX, DBL_MAX)
                        : all_within<double>(values, 1, column.levels);
  require(fits && std::is_sorted(values.begin(), values.end()), "a condition's values are invalid");
}

inline std::vector<Condition> read_pool_conditions(SEXP pool, const Table& table) {
  const Span<int> features = integers(field(pool, "feature"));
  const Span<int> tests = integers(field(pool, "test"));
  const Span<int> sizes = integers(field(pool, "size"));
  const Span<double> lowers = doubles(field(pool, "lower"));
  const Span<double> uppers = doubles(field(pool, "upper"));
  const Span<double> values = doubles(field(pool, "values"));
  const std::size_t count = features.size();
  require(tests.size() == count && sizes.size() == count && lowers.size() == count &&
              uppers.size() == count,
          "the conditions' arrays differ in length");
  std::vector<Condition> conditions;
  conditions.reserve(count);
  const double* next = values.begin();
  for (std::size_t c = 0; c < count; ++c) {
    require(sizes[c] >= 0 && sizes[c] <= values.end() - next, "a condition lacks values");
    conditions.push_back({features[c], static_cast<Test>(tests[c]), lowers[c], uppers[c],
                          std::vector<double>(next, next + sizes[c])});
    validate_condition(conditions.back(), table);
    next += sizes[c];
  }
  require(next == values.end(), "a value belongs to no condition");
  return conditions;
}

template <typename T>
std::vector<T> copied(Span<T> values) {
  return {values.begin(), values.end()};
}

// The rules and their conditions, without statistics or weights.
inline Pool read_pool_rules(SEXP pool, const Table& table, Outcome outcome) {
  Pool read{outcome,
            read_pool_conditions(pool, table),
            copied(integers(field(pool, "parent"))),
            copied(integers(field(pool, "condition"))),
            {},
            {}};
  bool linked = read.size() > 0 && read.parent[0] == 0 && read.condition.size() == read.size();
  for (std::size_t rule = 1; linked && rule < read.size(); ++rule) {
    linked = static_cast<std::size_t>(read.parent[rule]) < rule &&
             static_cast<std::size_t>(read.condition[rule]) < read.conditions.size();
  }
  require(linked, "a link between rules is broken");
  return read;
}

// `model` has classes and pool.
inline Pool read_pool(SEXP model, const Table& table) {
  SEXP pool = field(model, "pool");
  Pool read = read_pool_rules(pool, table, read_outcome(model));
  read.stats = copied(doubles(field(pool, "stats")));
  read.weight = copied(doubles(field(pool, "weight")));
  require(
      read.stats.size() == read.size() * read.outcome.width() && read.weight.size() == read.size(),
      "the rules' arrays differ in length");
  validate_stats(read.stats, read.outcome);
  require(read.outcome.count(read.stats.data()) > 0.0, "the rules hold no rows");
  require(all_within<double>(read.weight, 0, kHuge) && read.weight[0] > 0.0, "a weight is invalid");
  require(number(pool, "checksum", 0, kHuge) == pool_checksum(pool), "the rules have been edited");
  return read;
}

inline bool has_pool(SEXP model) { return Rf_isNull(field(model, "pool")) == FALSE; }

}  // namespace legible::awe::from_r

#endif
