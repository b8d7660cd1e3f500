#include "search/tuned/separation.h"

#include <algorithm>
#include <cmath>

#include "formula/conversion.h"
#include "search/tuned/nested_search.h"

namespace legible {

namespace {

constexpr std::size_t kRowsOfRemainder = 256;
constexpr std::size_t kGenerationsOnRemainder = 400;
constexpr std::size_t kMostKept = 8;

// The first rows of the sample, with the outcome divided by a factor whose columns are left blank.
class Remainder {
 public:
  Remainder(const Problem& problem, const KnownFactor& factor)
      : columns_(problem.sample.columns.size()),
        outcome_(values_of(factor.tree, problem.search_data<double>(kRowsOfRemainder))) {
    const Table& sample = problem.sample;
    for (std::size_t place = 0; place < outcome_.size(); ++place) {
      const WeightedRow row = sample.rows[place];
      rows_.push_back({static_cast<std::uint32_t>(place), row.weight});
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        const bool is_blank = factor.columns.count(column) > 0;
        columns_[column].push_back(is_blank ? 0.0 : sample.columns[column][row.index]);
      }
      outcome_[place] = sample.outcome[row.index] / problem.target.view.scale / outcome_[place];
    }
  }

  // Empty if the power cannot be undone.
  std::vector<double> outcome_to(double power) const {
    std::vector<double> raised;
    for (const double value : outcome_) {
      raised.push_back(std::pow(value, power));
      if (!std::isnormal(raised.back()) || (power != 1.0 && value * outcome_.front() < 0))
        return {};
    }
    return raised;
  }

  Table with_outcome(const std::vector<double>& values) const {
    Table table{{}, {values.data()}, rows_};
    for (const std::vector<double>& column : columns_) table.columns.push_back({column.data()});
    return table;
  }

 private:
  std::vector<std::vector<double>> columns_;
  std::vector<double> outcome_;
  std::vector<WeightedRow> rows_;
};

TermSum product_of(const Problem& problem, const Tree& factor, const Tree& raw_rest, double root) {
  TermSum rest;
  raw_to_search(problem.scaling, as_one_term(raw_rest), rest);
  Tree whole = rest.nodes;
  push_fixed(whole, root);
  push_op(whole, Op::kPower);
  push_subtree(whole, factor, factor.size() - 1);
  push_op(whole, Op::kMultiply);
  return as_one_term(whole);
}

}  // namespace

std::vector<TermSum> search_without(const SearchContext& at, const KnownFactor& factor,
                                    std::size_t attempt) {
  const Remainder remainder(at.problem, factor);
  Specification spec = at.problem.spec;
  spec.family.intercept = true;
  spec.seed += attempt;
  spec.rules = {spec.rules.max_size, spec.rules.operators, spec.rules.avoid_poles, {}, {}, {}};
  std::vector<TermSum> found;
  // The sum may be under a root or a fraction bar.
  const std::vector<double> powers =
      attempt == 0 ? std::vector{1.0, -2.0, 2.0, -1.0} : std::vector{1.0};
  const std::size_t generations = kGenerationsOnRemainder / powers.size();
  for (const double power : powers) {
    const std::vector<double> outcome = remainder.outcome_to(power);
    if (outcome.empty()) continue;
    spec.observations = spec.family.counted_rows = static_cast<double>(outcome.size());
    std::vector<Candidate> best =
        run_nested_search(at, remainder.with_outcome(outcome), spec, generations);
    best.resize(std::min(best.size(), kMostKept));
    for (const Candidate& rest : best)
      found.push_back(product_of(at.problem, factor.tree, rest.formula, 1 / power));
    if (!best.empty() && best.front().training.share < 1e-20) break;
  }
  return found;
}

}  // namespace legible
