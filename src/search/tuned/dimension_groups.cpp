#include "search/tuned/dimension_groups.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace legible {

namespace {

constexpr int kBasesTried = 200;
constexpr std::size_t kMostGroups = 48;
constexpr int kDraws = 3;
constexpr double kLongestMonomial = 26.0;

double dot(const Unit& first, const Unit& second) {
  return std::inner_product(first.parts.begin(), first.parts.end() - 1, second.parts.begin(), 0.0);
}

bool is_whole_number(double value) { return value == std::round(value); }

// Roughly its nodes.
double length_of(const DimensionGroups::Monomial& monomial) {
  double length = 0.0;
  for (const auto& [variable, exponent] : monomial) {
    length += std::abs(exponent) == 1.0 ? 2.0 : std::abs(exponent) == 2.0 ? 3.0 : 4.0;
  }
  return length;
}

Tree as_tree(DimensionGroups::Monomial monomial) {
  Tree tree;
  const auto first = std::find_if(monomial.begin(), monomial.end(),
                                  [](const auto& factor) { return factor.exponent >= 1.0; });
  if (first == monomial.end()) {
    push_fixed(tree, 1.0);
  } else {
    push_variable(tree, first->variable);
    first->exponent -= 1.0;
  }
  DimensionGroups::multiply(tree, monomial);
  return tree;
}

}  // namespace

DimensionGroups::DimensionGroups(const Units& units, const Scaling& scaling, const OpSet& operators)
    : has_roots_(operators.has(Op::kSqrt)) {
  std::vector<std::size_t> order;
  for (const View& view : scaling.search_views()) {
    Unit unit = units.columns[view.column];
    if (!unit.is_pure() && view.shift == 0.0) order.push_back(units_.size());
    unit.log_size() += std::log(view.scale);
    units_.push_back(unit);
  }
  Random random(0);
  std::set<std::vector<std::size_t>> seen;
  for (int tries = 0; tries < kBasesTried; ++tries) {
    random.shuffle(order);
    Basis basis = basis_among(order);
    std::vector<std::size_t> key = basis.variables;
    std::sort(key.begin(), key.end());
    if (seen.insert(key).second) bases_.push_back(std::move(basis));
  }
  find_groups();
}

// Grows the pseudo-inverse one variable at a time, by Greville's method.
DimensionGroups::Basis DimensionGroups::basis_among(const std::vector<std::size_t>& order) const {
  Basis basis;
  for (const std::size_t variable : order) {
    const Unit& unit = units_[variable];
    Unit novel = unit;
    for (std::size_t index = 0; index < basis.solver.size(); ++index) {
      novel = novel / units_[basis.variables[index]].power(dot(basis.solver[index], unit));
    }
    if (novel.is_pure()) continue;
    novel = novel.power(1.0 / dot(novel, novel));
    for (Unit& row : basis.solver) row = row / novel.power(dot(row, unit));
    basis.variables.push_back(variable);
    basis.solver.push_back(novel);
  }
  return basis;
}

bool DimensionGroups::solve(const Basis& basis, const Unit& wanted, Monomial& out) const {
  const double parts = has_roots_ ? 2.0 : 1.0;
  out.clear();
  Unit left = wanted;
  for (std::size_t index = 0; index < basis.variables.size(); ++index) {
    const double exponent = std::round(parts * dot(basis.solver[index], wanted)) / parts;
    if (exponent == 0.0) continue;
    if (!(std::abs(exponent) <= kLongestMonomial)) return false;
    out.push_back({basis.variables[index], exponent});
    left = left / units_[basis.variables[index]].power(exponent);
  }
  return left.is_pure();
}

bool DimensionGroups::reaches(const Unit& wanted) const {
  Monomial found;
  return std::any_of(bases_.begin(), bases_.end(),
                     [&](const Basis& basis) { return solve(basis, wanted, found); });
}

bool DimensionGroups::draw(const Unit& wanted, Random& random, Monomial& out) const {
  const Basis* best = nullptr;
  double shortest = kLongestMonomial;
  for (std::size_t draws = 1 + random.below(kDraws); draws > 0; --draws) {
    const Basis& basis = random.pick(bases_);
    if (!solve(basis, wanted, out) || length_of(out) >= shortest) continue;
    shortest = length_of(out);
    best = &basis;
  }
  return best != nullptr && solve(*best, wanted, out);
}

void DimensionGroups::multiply(Tree& tree, const Monomial& by) {
  for (const auto& [variable, exponent] : by) {
    const auto halves = static_cast<int>(2 * std::abs(exponent));
    for (int left = halves; left > 0; left -= 2) {
      push_variable(tree, variable);
      if (left == 1) push_op(tree, Op::kSqrt);
      push_op(tree, exponent > 0 ? Op::kMultiply : Op::kDivide);
    }
  }
}

void DimensionGroups::find_groups() {
  // By length, and then by the exponent of each variable.
  std::set<std::pair<double, std::map<std::size_t, double>>> found;
  Monomial monomial;
  for (std::size_t variable = 0; variable < units_.size(); ++variable) {
    for (const Basis& basis : bases_) {
      if (!solve(basis, units_[variable].power(-1.0), monomial)) continue;
      monomial.push_back({variable, 1.0});
      const bool has_halves = std::any_of(monomial.begin(), monomial.end(), [](const Factor& one) {
        return !is_whole_number(one.exponent);
      });
      for (Factor& factor : monomial) factor.exponent *= has_halves ? 2.0 : 1.0;
      std::map<std::size_t, double> exponents;
      for (const Factor& factor : monomial) exponents[factor.variable] += factor.exponent;
      if (exponents.begin()->second == 0.0) continue;
      const double sign = std::copysign(1.0, exponents.begin()->second);
      for (auto& power : exponents) power.second *= sign;
      found.emplace(length_of(monomial), std::move(exponents));
      if (found.size() > kMostGroups / 2) found.erase(std::prev(found.end()));
    }
  }
  for (const auto& group : found) {
    for (const double sign : {1.0, -1.0}) {
      monomial.clear();
      for (const auto& [variable, exponent] : group.second)
        monomial.push_back({variable, sign * exponent});
      groups_.push_back(as_tree(monomial));
    }
  }
}

}  // namespace legible
