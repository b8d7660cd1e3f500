#include "sums/factor.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace legible::sums {

namespace {

// Appends nodes in postfix order.
class Postfix {
 public:
  explicit Postfix(std::size_t column) : column_(column) {}

  Postfix& x() { return push_variable(tree_, column_), *this; }
  Postfix& fitted(double value) { return push_constant(tree_, value), *this; }
  Postfix& fixed(double value) { return push_fixed(tree_, value), *this; }
  Postfix& then(Op op) { return push_op(tree_, op), *this; }
  Postfix& minus(double value, bool is_fixed) {
    if (value == 0.0) return *this;
    if (is_fixed) return fixed(std::abs(value)).then(value < 0 ? Op::kAdd : Op::kSubtract);
    return fitted(std::abs(value)).then(value < 0 ? Op::kAdd : Op::kSubtract);
  }
  Tree tree() { return std::move(tree_); }

 private:
  std::size_t column_;
  Tree tree_;
};

// A knot is rounded to the rows' precision, and so is fixed. Equality is a distance below any
// other.
Tree write_basis(Basis basis, std::size_t column, double k, double origin) {
  constexpr double kNoDistance = 1e-300;
  Postfix out(column);
  switch (basis) {
    case Basis::kShifted:
      return out.x().minus(k, false).tree();
    case Basis::kSquare:
      return out.x().then(Op::kSquare).tree();
    case Basis::kParabola:
      return out.x().minus(k, false).then(Op::kSquare).tree();
    case Basis::kRoot:
      return out.x().then(Op::kSqrt).tree();
    case Basis::kPower:
      return out.x().fitted(k).then(Op::kPower).tree();
    case Basis::kLog:
      return out.x().then(Op::kLog).tree();
    case Basis::kShiftedLog:
      return out.x().fitted(k).then(Op::kAdd).then(Op::kLog).tree();
    case Basis::kDecay:
      return out.fitted(-k).x().minus(origin, true).then(Op::kMultiply).then(Op::kExp).tree();
    case Basis::kCap:
      return out.x().fixed(k).then(Op::kMin).tree();
    case Basis::kRightHinge:
      return out.x().minus(k, true).fixed(0.0).then(Op::kMax).tree();
    case Basis::kLeftHinge:
      if (k == 0.0) return out.x().fixed(0.0).then(Op::kMin).tree();
      return out.fixed(k).x().then(Op::kSubtract).fixed(0.0).then(Op::kMax).tree();
    case Basis::kSaturating:
      return out.x().fitted(k).x().then(Op::kAdd).then(Op::kDivide).tree();
    case Basis::kReciprocal:
      return out.fixed(1.0).x().then(Op::kDivide).tree();
    case Basis::kAbove:
      return out.x().fixed(k).then(Op::kAbove).tree();
    case Basis::kBelow:
      return out.fixed(k).x().then(Op::kAbove).tree();
    case Basis::kEqual:
      out.fixed(kNoDistance).x().fixed(k).then(Op::kSubtract).then(Op::kAbs);
      return out.then(Op::kAbove).tree();
    case Basis::kUnequal:
      return out.x().fixed(k).then(Op::kSubtract).then(Op::kAbs).fixed(0.0).then(Op::kAbove).tree();
    default:
      return out.x().tree();
  }
}

}  // namespace

bool Factor::is_tunable() const {
  return is_step() || is_kinked() ||
         (basis != Basis::kEvolved && std::any_of(tree.begin(), tree.end(), is_free));
}

Factor factor_from(Basis basis, std::size_t predictor, Tree tree, double constant) {
  const std::uint64_t hash = exact_hash(tree);
  return {basis, predictor, constant, std::move(tree), hash};
}

Factor numeric_factor(Basis basis, std::size_t predictor, std::size_t column, double constant,
                      double origin) {
  return factor_from(basis, predictor, write_basis(basis, column, constant, origin), constant);
}

Factor levels_factor(std::size_t predictor, std::vector<std::size_t> columns) {
  std::sort(columns.begin(), columns.end());
  Tree tree;
  for (const std::size_t column : columns) {
    push_variable(tree, column);
    if (tree.size() > 1) push_op(tree, Op::kAdd);
  }
  return factor_from(Basis::kLevels, predictor, std::move(tree));
}

void multiply_by(Tree& product, const Tree& nodes, std::size_t root) {
  if (product.empty()) return push_subtree(product, nodes, root);
  std::size_t first = root;
  while (is_product(nodes[first].op)) first = left_of(nodes, first);
  if (nodes[first].op != Op::kConstant || nodes[first].value != 1.0) {
    push_subtree(product, nodes, first);
    push_op(product, Op::kMultiply);
  }
  for (std::size_t node = first + 1; node <= root; ++node) push_node(product, nodes[node]);
}

std::uint64_t Term::hash() const {
  std::uint64_t total = 0;
  for (const Factor& factor : factors) total += factor.hash;
  return total;
}

bool Term::has(const Factor& factor) const {
  return std::any_of(factors.begin(), factors.end(),
                     [&](const Factor& own) { return own.hash == factor.hash; });
}

Term Term::times(const Factor& factor) const {
  Term product{factors, nullptr};
  const auto precedes = [](const Factor& a, const Factor& b) {
    return std::tie(a.basis, a.predictor) < std::tie(b.basis, b.predictor);
  };
  std::vector<Factor>& all = product.factors;
  all.insert(std::upper_bound(all.begin(), all.end(), factor, precedes), factor);
  return product;
}

Term Term::without(std::size_t factor) const {
  Term rest{factors, nullptr};
  rest.factors.erase(rest.factors.begin() + static_cast<std::ptrdiff_t>(factor));
  return rest;
}

Tree Term::tree() const {
  Tree product;
  for (const Factor& factor : factors) multiply_by(product, factor.tree, factor.tree.size() - 1);
  return product;
}

}  // namespace legible::sums
