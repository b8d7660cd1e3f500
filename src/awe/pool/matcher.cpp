#include "awe/pool/matcher.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace legible::awe {

namespace {

constexpr int kNoTable = -1;
constexpr double kLargest = std::numeric_limits<double>::max();

}  // namespace

Matcher::Matcher(const Pool& pool) : first_child_(pool.size() + 2, 0), children_(pool.size() - 1) {
  std::vector<Child> compiled;
  compiled.reserve(pool.conditions.size());
  for (const Condition& condition : pool.conditions) compiled.push_back(compile(condition));
  for (std::size_t rule = 1; rule < pool.size(); ++rule) ++first_child_[pool.parent[rule] + 2];
  std::partial_sum(first_child_.begin(), first_child_.end(), first_child_.begin());
  for (std::size_t rule = 1; rule < pool.size(); ++rule) {
    Child& child = children_[first_child_[pool.parent[rule] + 1]++];
    child = compiled[pool.condition[rule]];
    child.rule = static_cast<int>(rule);
  }
}

Matcher::Child Matcher::compile(const Condition& condition) {
  Child child{condition.lower, std::min(condition.upper, kLargest), condition.feature, 0, kNoTable};
  const std::vector<double>& values = condition.values;
  if (condition.test == Test::kMissing) {
    child.lower = kLargest;
    child.upper = kInfinity;
  } else if (condition.test == Test::kAmong) {
    child.lower = values.empty() ? 0.0 : std::nextafter(values.front(), -kInfinity);
    child.upper = values.empty() ? 0.0 : values.back();
    if (values.size() < 2) return child;
    child.table = static_cast<int>(tables_.size());
    tables_.resize(tables_.size() + static_cast<std::size_t>(values.back()) + 1, 0);
    for (const double code : values) tables_[child.table + static_cast<int>(code)] = 1;
  }
  return child;
}

void append_values(const Table& table, std::size_t row, std::vector<double>& values) {
  for (const Column& column : table.columns) {
    const double value = column.numeric ? column.numbers[row] : column.codes[row];
    const bool missing = column.numeric ? std::isnan(value) : value < 1 || value > column.levels;
    values.push_back(missing ? kInfinity : value);
  }
}

void append_values(Span<Bin> bins, std::vector<double>& values) {
  for (const Bin bin : bins) values.push_back(bin == kMissing ? kInfinity : bin);
}

Span<int> Matcher::match(const Table& table, std::size_t row, Scratch& scratch) const {
  scratch.values.clear();
  append_values(table, row, scratch.values);
  return descend(scratch);
}

Span<int> Matcher::match(Span<Bin> bins, Scratch& scratch) const {
  scratch.values.clear();
  append_values(bins, scratch.values);
  return descend(scratch);
}

// A child is written to the queue whether or not it is met, which leaves no branch to mispredict.
Span<int> Matcher::descend(Scratch& scratch) const {
  scratch.met.resize(children_.size() + 2);
  int* const met = scratch.met.data();
  const double* const values = scratch.values.data();
  std::size_t count = 1;
  met[0] = 0;
  for (std::size_t next = 0; next < count; ++next) {
    const int last = first_child_[met[next] + 1];
    for (int at = first_child_[met[next]]; at < last; ++at) {
      const Child& child = children_[at];
      const double value = values[child.feature];
      unsigned meets =
          static_cast<unsigned>(value > child.lower) & static_cast<unsigned>(value <= child.upper);
      if (child.table != kNoTable) {
        meets &= tables_[child.table + static_cast<int>(std::min(value, child.upper))];
      }
      met[count] = child.rule;
      count += meets;
    }
  }
  return {met, count};
}

}  // namespace legible::awe
