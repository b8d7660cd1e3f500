#include "search/tuned/small_terms.h"

#include <algorithm>
#include <cmath>

#include "fit/fitter.h"
#include "formula/conversion.h"
#include "formula/simplifier.h"
#include "search/tuned/nested_search.h"

namespace legible {

namespace {

constexpr std::size_t kRowsForCorrection = 512;
constexpr std::size_t kGenerationsForCorrection = 150;
constexpr std::size_t kMostCorrections = 8;
constexpr double kLargestRemainder = 1e-5;
constexpr double kOnlyRounding = 1e-25;

// The outcome over the formula, less 1, or else the outcome minus the formula, by row of the data.
std::vector<double> left_over(const Problem& problem, const Dataset<double>& data,
                              const Tree& formula, bool as_ratio) {
  const std::vector<double> values = values_of(formula, data);
  std::vector<double> left;
  for (std::size_t place = 0; place < data.rows; ++place) {
    const std::size_t row = problem.sample.rows[place].index;
    const double outcome = problem.target.view.of(problem.sample.outcome[row]);
    left.resize(std::max(left.size(), row + 1));
    left[row] = as_ratio ? outcome / values[place] - 1.0 : outcome - values[place];
  }
  return left;
}

void add_corrections(const SearchContext& at, const Dataset<double>& data, const TermSum& base,
                     std::vector<TermSum>& out) {
  const Problem& problem = at.problem;
  const bool as_ratio = !problem.spec.family.is_additive();
  Tree formula;
  write_formula(base, formula);
  const std::vector<double> left = left_over(problem, data, formula, as_ratio);
  if (!std::all_of(left.begin(), left.end(), [](double value) { return std::isfinite(value); }))
    return;
  Table table{problem.sample.columns, {left.data()}, problem.sample.rows};
  table.rows.resize(data.rows);
  Specification spec = problem.spec;
  spec.family = {};
  spec.rules = {spec.rules.max_size, spec.rules.operators, spec.rules.avoid_poles, {}, {}, {}};
  spec.observations = spec.family.counted_rows = static_cast<double>(data.rows);
  std::vector<Candidate> corrections =
      run_nested_search(at, std::move(table), spec, kGenerationsForCorrection);
  corrections.resize(std::min(corrections.size(), kMostCorrections));
  for (const Candidate& correction : corrections) {
    TermSum own;
    raw_to_search(problem.scaling, as_one_term(correction.formula), own);
    TermSum& whole = out.emplace_back(as_one_term(formula));
    push_subtree(whole.nodes, own.nodes, own.nodes.size() - 1);
    if (as_ratio) {
      push_constant(whole.nodes, 1.0);
      push_op(whole.nodes, Op::kAdd);
    }
    push_op(whole.nodes, as_ratio ? Op::kMultiply : Op::kAdd);
    whole.relocate_roots();
  }
}

}  // namespace

std::vector<TermSum> with_small_terms(const SearchContext& at,
                                      const std::vector<const Individual*>& front) {
  const Problem& problem = at.problem;
  const auto first = std::find_if(front.begin(), front.end(), [](const Individual* one) {
    return one->error < kLargestRemainder;
  });
  const bool is_plain =
      problem.spec.family.link == Link::kIdentity && problem.sample.offset == nullptr;
  if (first == front.end() || !is_plain || !at.settings.may_nest || problem.sample.rows.size() < 30)
    return {};
  const Dataset<double> data = problem.search_data<double>(kRowsForCorrection);
  Fitter<double> fitter(data, problem.target);
  std::vector<TermSum> bases;
  for (auto one = first; one != front.end(); ++one) {
    if (fitter.fit_fully(bases.emplace_back((*one)->sum()), true, 20) < kOnlyRounding) return {};
  }
  // The smallest may be the large term itself, without the intercept that made up for the small
  // one.
  TermSum base = bases.front();
  base.has_intercept = problem.spec.family.is_additive();
  fitter.fit_fully(base, true, 20);
  std::vector<TermSum> corrected;
  add_corrections(at, data, base, corrected);
  Simplifier simplifier(problem.spec.rules.operators);
  for (TermSum& sum : corrected) {
    if (simplifier.read(sum)) simplifier.write(sum);
  }
  return corrected;
}

}  // namespace legible
