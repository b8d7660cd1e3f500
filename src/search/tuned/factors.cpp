#include "search/tuned/factors.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "search/tuned/nested_search.h"

namespace legible {

namespace {

constexpr std::size_t kProbedRows = 64;
constexpr double kStretch = 1.01;
// How far the middle three fifths of the rows' exponents may lie from the round one.
constexpr double kExponentSlack = 0.12;

ColumnSet columns_in(const Problem& problem, const Tree& tree) {
  ColumnSet columns;
  for (const Node& node : tree) {
    if (node.op == Op::kVariable)
      columns.insert(problem.scaling.search_views()[node.variable].column);
  }
  return columns;
}

// On the outcome's own scale, with one column stretched.
std::vector<double> predictions(const Problem& problem, Dataset<double>& data, const Tree& formula,
                                std::size_t column, double stretch) {
  const std::vector<View>& views = problem.scaling.search_views();
  for (std::size_t view = 0; view < views.size(); ++view) {
    for (std::size_t place = 0; views[view].column == column && place < data.rows; ++place) {
      const double raw = problem.sample.columns[column][problem.sample.rows[place].index];
      data.columns[view].data()[place] = views[view].of(stretch * raw);
    }
  }
  std::vector<double> values = values_of(formula, data);
  for (double& value : values)
    value = value * problem.target.view.scale + problem.target.view.shift;
  return values;
}

std::optional<double> exponent_of(const Problem& problem, Dataset<double>& data,
                                  const Tree& formula, std::size_t column) {
  std::vector<double> exponents = predictions(problem, data, formula, column, kStretch);
  const std::vector<double> usual = predictions(problem, data, formula, column, 1.0);
  for (std::size_t place = 0; place < data.rows; ++place) {
    const double exponent = std::log(exponents[place] / usual[place]) / std::log(kStretch);
    exponents[place] = std::isfinite(exponent) ? exponent : 0.0;
  }
  std::sort(exponents.begin(), exponents.end());
  const double round = std::round(2 * exponents[data.rows / 2]) / 2;
  const bool is_steady = round - exponents[data.rows / 5] < kExponentSlack &&
                         exponents[data.rows * 4 / 5] - round < kExponentSlack;
  return is_steady && round != 0.0 ? std::optional(round) : std::nullopt;
}

void multiply(KnownFactor& product, const KnownFactor& factor) {
  const bool is_first = product.tree.empty();
  product.tree.insert(product.tree.end(), factor.tree.begin(), factor.tree.end());
  if (!is_first) push_op(product.tree, Op::kMultiply);
  product.columns.insert(factor.columns.begin(), factor.columns.end());
}

KnownFactor raised(const Problem& problem, Tree base, double exponent) {
  push_fixed(base, exponent);
  push_op(base, Op::kPower);
  return {base, columns_in(problem, base)};
}

// The variables that only multiply the formula, each by a whole or half power, however it is
// written.
KnownFactor power_factors(const Problem& problem, const Tree& formula) {
  Dataset<double> data = problem.search_data<double>(kProbedRows);
  const std::vector<View>& views = problem.scaling.search_views();
  const ColumnSet used = columns_in(problem, formula);
  KnownFactor product;
  for (std::size_t variable = 0; variable < views.size(); ++variable) {
    if (views[variable].shift != 0.0 || used.count(views[variable].column) == 0) continue;
    Tree base;
    push_variable(base, variable);
    if (const auto exponent = exponent_of(problem, data, formula, views[variable].column))
      multiply(product, raised(problem, base, *exponent));
  }
  return product.columns == used ? KnownFactor{} : product;
}

// Adds each factor of a product to `groups`, joined with those that share a column with it.
void group_factors(const Problem& problem, const Tree& nodes, std::size_t root, double exponent,
                   std::vector<KnownFactor>& groups) {
  const Op op = nodes[root].op;
  if (op == Op::kSquare) return group_factors(problem, nodes, root - 1, 2 * exponent, groups);
  if (is_product(op)) {
    group_factors(problem, nodes, left_of(nodes, root), exponent, groups);
    return group_factors(problem, nodes, root - 1, op == Op::kDivide ? -exponent : exponent,
                         groups);
  }
  Tree base;
  push_subtree(base, nodes, root);
  KnownFactor joined = raised(problem, base, exponent);
  const auto shared = std::stable_partition(groups.begin(), groups.end(), [&](const auto& group) {
    return std::none_of(group.columns.begin(), group.columns.end(),
                        [&](std::size_t column) { return joined.columns.count(column) > 0; });
  });
  std::for_each(shared, groups.end(), [&](const KnownFactor& group) { multiply(joined, group); });
  groups.erase(shared, groups.end());
  if (!joined.columns.empty()) groups.push_back(std::move(joined));
}

// All the factors of a product but the one with the most fitted numbers, which is the likely mimic.
KnownFactor plainer_factors(const Problem& problem, const TermSum& formula) {
  std::vector<KnownFactor> groups;
  if (formula.terms.size() == 1)
    group_factors(problem, formula.nodes, formula.terms.front().root, 1.0, groups);
  const auto numbers = [](const KnownFactor& group) {
    return std::count_if(group.tree.begin(), group.tree.end(), is_free);
  };
  std::stable_sort(groups.begin(), groups.end(),
                   [&](const auto& a, const auto& b) { return numbers(a) < numbers(b); });
  KnownFactor product;
  for (std::size_t index = 0; index + 1 < groups.size(); ++index) multiply(product, groups[index]);
  return groups.empty() || numbers(groups.back()) == 0 ? KnownFactor{} : product;
}

}  // namespace

KnownFactor known_factor_of(const Problem& problem, const TermSum& formula) {
  const Family& family = problem.spec.family;
  if (family.link != Link::kIdentity || !family.has_scale() || problem.sample.offset != nullptr ||
      problem.sample.rows.size() < kProbedRows / 2)
    return {};
  Tree whole;
  write_formula(formula, whole);
  const KnownFactor powers = power_factors(problem, whole);
  const KnownFactor plainer = plainer_factors(problem, formula);
  return plainer.columns.size() > powers.columns.size() ? plainer : powers;
}

}  // namespace legible
