#include "ode/library.h"

#include <algorithm>

#include "formula/operator_lists.h"

namespace legible::ode {

namespace {

// With more columns, the only cubic terms are cubes.
constexpr std::size_t kMostColumnsForCubics = 6;
// A column with a wider range is not an angle in radians.
constexpr double kWidestAngle = 60.0;

Tree column_tree(std::size_t column) {
  Tree tree;
  push_variable(tree, column);
  return tree;
}

Tree number_tree(double value) {
  Tree tree;
  push_constant(tree, value);
  return tree;
}

Tree fixed_tree(double value) { return {fixed_constant(value)}; }

Tree applied(Op op, Tree left, const Tree& right = {}) {
  left.insert(left.end(), right.begin(), right.end());
  push_op(left, op);
  return left;
}

Tree raised(const Tree& base, int power) {
  if (power == 1) return base;
  return power == 2 ? applied(Op::kSquare, base) : applied(Op::kPower, base, fixed_tree(power));
}

// Writes y / (k + x) and y * x / (k + x), with no 1 and no parentheses around the quotient.
Tree multiplied(const Tree& factor, const Tree& curve) {
  const std::size_t root = curve.size() - 1;
  if (curve[root].op != Op::kDivide) return applied(Op::kMultiply, factor, curve);
  const Tree top = subtree_of(curve, left_of(curve, root));
  const Tree product = top.back().op == Op::kConstant ? factor
                       : same_structure(top, factor)  ? raised(factor, 2)
                                                      : applied(Op::kMultiply, factor, top);
  return applied(Op::kDivide, product, subtree_of(curve, root - 1));
}

void add_monomials(const std::vector<std::size_t>& columns, std::vector<Tree>& terms) {
  const bool has_cubics = columns.size() <= kMostColumnsForCubics;
  for (auto first = columns.begin(); first != columns.end(); ++first) {
    const Tree x = column_tree(*first);
    for (int power = 1; power <= 5; ++power) terms.push_back(raised(x, power));
    for (auto second = first + 1; second != columns.end(); ++second) {
      const Tree y = column_tree(*second);
      const Tree pair = applied(Op::kMultiply, x, y);
      terms.push_back(pair);
      if (!has_cubics) continue;
      terms.push_back(applied(Op::kMultiply, raised(x, 2), y));
      terms.push_back(applied(Op::kMultiply, x, raised(y, 2)));
      for (auto third = second + 1; third != columns.end(); ++third)
        terms.push_back(applied(Op::kMultiply, pair, column_tree(*third)));
    }
  }
}

// Saturation, inhibition, thresholds and powers, for a column that is an amount.
void add_curves_of_amount(const Tree& x, Interval range, std::vector<Tree>& curves) {
  const auto add_fractions = [&](int power, double half) {
    const Tree bottom = applied(Op::kAdd, number_tree(std::pow(half, power)), raised(x, power));
    curves.push_back(applied(Op::kDivide, raised(x, power), bottom));
    curves.push_back(applied(Op::kDivide, fixed_tree(1), bottom));
  };
  for (const double share : {0.02, 0.1, 0.4, 1.5}) add_fractions(1, share * range.high);
  for (const double share : {0.15, 0.4, 1.0}) add_fractions(2, share * range.high);
  for (const double power : {-4.0, 4.0}) {
    const Tree ratio = applied(Op::kDivide, x, number_tree((range.low + range.high) / 2));
    const Tree steep = applied(Op::kPower, ratio, number_tree(power));
    curves.push_back(applied(Op::kDivide, fixed_tree(1), applied(Op::kAdd, fixed_tree(1), steep)));
  }
  for (const double power : {0.6, 1.4})
    curves.push_back(applied(Op::kPower, x, number_tree(power)));
  if (range.low <= 0) return;
  curves.push_back(applied(Op::kLog, x));
  curves.push_back(applied(Op::kDivide, fixed_tree(1), x));
}

std::vector<Tree> curves_of(const Tree& x, Interval range) {
  const double width = range.high - range.low;
  const double size = std::max(range.high, -range.low);
  std::vector<Tree> curves;
  if (range.low > -0.1 * range.high) add_curves_of_amount(x, range, curves);
  if (range.low < 0) curves.push_back(applied(Op::kAbs, x));
  for (const double rate : {-4.0, -1.0, 1.0, 4.0}) {
    const Tree steepness = number_tree(rate / std::max(width, size / 10));
    curves.push_back(applied(Op::kExp, applied(Op::kMultiply, steepness, x)));
  }
  for (const double place : {0.1, 0.45, 0.8}) {
    for (const double rate : {-6.0, 6.0}) {
      const Tree shifted = applied(Op::kSubtract, x, number_tree(range.low + place * width));
      const Tree odds =
          applied(Op::kExp, applied(Op::kMultiply, number_tree(rate / width), shifted));
      curves.push_back(applied(Op::kDivide, fixed_tree(1), applied(Op::kAdd, fixed_tree(1), odds)));
    }
  }
  if (width < kWidestAngle)
    curves.insert(curves.end(), {applied(Op::kSin, x), applied(Op::kCos, x)});
  return curves;
}

void add_waves(const std::vector<std::size_t>& angles, std::vector<Tree>& terms) {
  for (const std::size_t first : angles) {
    for (const std::size_t second : angles) {
      const Tree x = column_tree(first);
      const Tree y = column_tree(second);
      terms.push_back(applied(Op::kMultiply, applied(Op::kSin, x), applied(Op::kCos, y)));
      if (first >= second) continue;
      for (const Op wave : {Op::kSin, Op::kCos}) {
        terms.push_back(applied(wave, applied(Op::kSubtract, x, y)));
        terms.push_back(applied(Op::kMultiply, applied(wave, x), applied(wave, y)));
      }
    }
  }
}

}  // namespace

std::vector<Tree> term_library(const Data& data, const Form::Hole& hole, const Rules& rules) {
  std::vector<Tree> terms{fixed_tree(1)};
  std::vector<std::size_t> varying;
  std::vector<Interval> ranges;
  for (const std::size_t column : hole.columns) {
    const auto [low, high] =
        std::minmax_element(data.filled[column].begin(), data.filled[column].end());
    if (*low == *high) continue;
    varying.push_back(column);
    ranges.push_back({*low, *high});
  }
  add_monomials(varying, terms);
  std::vector<std::size_t> angles;
  for (std::size_t index = 0; index < varying.size(); ++index) {
    const std::size_t column = varying[index];
    if (ranges[index].high - ranges[index].low < kWidestAngle) angles.push_back(column);
    for (const Tree& curve : curves_of(column_tree(column), ranges[index])) {
      terms.push_back(curve);
      // A flow depends on the state that it leaves or feeds.
      for (const std::size_t other : varying) {
        const bool is_power = curve.back().op == Op::kPower || curve.size() == 3;
        if ((other == hole.state || column == hole.state) && !(other == column && is_power))
          terms.push_back(multiplied(column_tree(other), curve));
      }
    }
  }
  add_waves(angles, terms);
  const OperatorLists operators(rules.operators);
  const auto is_refused = [&](const Tree& term) {
    return !operators.cover(term) || static_cast<int>(term.size()) > rules.max_size;
  };
  terms.erase(std::remove_if(terms.begin(), terms.end(), is_refused), terms.end());
  return terms;
}

}  // namespace legible::ode
