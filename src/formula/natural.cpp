#include "formula/natural.h"

#include <cmath>
#include <optional>

namespace legible {

namespace {

struct Factor {
  std::size_t root;
  bool below;  // The line.
};

void list_factors(const Tree& nodes, std::size_t root, bool below, std::vector<Factor>& factors) {
  if (!is_product(nodes[root].op)) return factors.push_back({root, below});
  list_factors(nodes, left_of(nodes, root), below, factors);
  list_factors(nodes, root - 1, below != (nodes[root].op == Op::kDivide), factors);
}

// From the last in the tree to the first, so that replacing one does not move the others.
std::vector<Factor> factors_of(const Tree& nodes, std::size_t root) {
  std::vector<Factor> factors;
  list_factors(nodes, root, false, factors);
  return {factors.rbegin(), factors.rend()};
}

void replace(Tree& tree, std::size_t root, const Tree& piece) {
  splice(tree, Tree(tree), root, piece, piece.size() - 1);
}

// A subtree as scale * inner + shift.
struct Affine {
  double scale;
  double shift;
  std::size_t inner;
};

Affine affine_of(const Tree& nodes, std::size_t root) {
  const Op op = nodes[root].op;
  const auto changed = [&](std::size_t operand, double scale, double shift) {
    const Affine below = affine_of(nodes, operand);
    return Affine{scale * below.scale, scale * below.shift + shift, below.inner};
  };
  if (op == Op::kNegate) return changed(root - 1, -1.0, 0.0);
  if (!is_sum(op) && op != Op::kMultiply) return {1.0, 0.0, root};
  const std::size_t left = left_of(nodes, root);
  const double sign = op == Op::kSubtract ? -1.0 : 1.0;
  if (nodes[left].op == Op::kConstant) {
    const double value = nodes[left].value;
    return is_sum(op) ? changed(root - 1, sign, value) : changed(root - 1, value, 0.0);
  }
  if (nodes[root - 1].op != Op::kConstant || !is_sum(op)) return {1.0, 0.0, root};
  return changed(left, 1.0, sign * nodes[root - 1].value);
}

// A polynomial of degree 2 at most, in one variable.
struct Quadratic {
  std::array<double, 3> by_power{};
  std::optional<std::uint32_t> variable;
};

std::optional<Quadratic> quadratic_of(const Tree& nodes, std::size_t root) {
  const Node& node = nodes[root];
  if (node.op == Op::kConstant) return Quadratic{{node.value, 0.0, 0.0}, std::nullopt};
  if (node.op == Op::kVariable) return Quadratic{{0.0, 1.0, 0.0}, node.variable};
  const bool multiplies = node.op == Op::kMultiply || node.op == Op::kSquare;
  if (!multiplies && !is_sum(node.op) && node.op != Op::kNegate) return std::nullopt;
  const std::optional<Quadratic> a =
      node.op == Op::kNegate ? Quadratic{} : quadratic_of(nodes, left_of(nodes, root));
  const std::optional<Quadratic> b = quadratic_of(nodes, root - 1);
  if (!a || !b || (a->variable && b->variable && a->variable != b->variable)) return std::nullopt;
  Quadratic result{{}, a->variable ? a->variable : b->variable};
  for (std::size_t i = 0; i < 3; ++i) {
    if (!multiplies) {
      result.by_power[i] = a->by_power[i] + (node.op == Op::kAdd ? 1.0 : -1.0) * b->by_power[i];
    }
    for (std::size_t j = 0; multiplies && j < 3; ++j) {
      const double product = a->by_power[i] * b->by_power[j];
      if (i + j > 2 && product != 0.0) return std::nullopt;
      if (i + j <= 2) result.by_power[i + j] += product;
    }
  }
  return result;
}

// exp(rate * (inner - centre)), or the same of the squared difference.
Tree exponential(double rate, const Tree& inner, Node centre, bool squared) {
  Tree tree;
  push_constant(tree, rate);
  push_subtree(tree, inner, inner.size() - 1);
  const Op op = centre.value < 0 ? Op::kAdd : Op::kSubtract;
  centre.value = std::abs(centre.value);
  tree.push_back(centre);
  push_op(tree, op);
  if (squared) push_op(tree, Op::kSquare);
  push_op(tree, Op::kMultiply);
  push_op(tree, Op::kExp);
  return tree;
}

// The roundest number in the lower half of the range, or just below it.
double round_origin(Interval range) {
  for (double step = std::pow(10.0, std::ceil(std::log10(range.width())) + 1);; step /= 10) {
    for (const double unit : {step, step / 2}) {
      const double origin = std::ceil((range.low - 0.15 * range.width()) / unit) * unit;
      if (origin <= range.middle()) return origin;
    }
  }
}

std::optional<Tree> natural_exponential(const Tree& nodes, std::size_t root, const Domain& domain) {
  const std::optional<Quadratic> exponent = quadratic_of(nodes, root - 1);
  if (!exponent || !exponent->variable) return std::nullopt;
  const auto [constant, linear, square] = exponent->by_power;
  Tree variable;
  push_variable(variable, *exponent->variable);
  if (square != 0.0) {
    if (linear == 0.0 || std::abs(square) == 1.0) return std::nullopt;
    return exponential(square, variable, {-linear / (2 * square)}, true);
  }
  const Interval range = domain.ranges[*exponent->variable];
  const double nearest =
      range.holds(0.0) ? 0.0 : std::min(std::abs(range.low), std::abs(range.high));
  if (nearest < 2 * range.width() || (std::abs(linear) * nearest < 7.0 && constant == 0.0)) {
    return std::nullopt;
  }
  return exponential(linear, variable, {round_origin(range), 0, 1, Op::kConstant, true}, false);
}

std::optional<Tree> natural_logistic(const Tree& nodes, std::size_t root) {
  const Affine sum = affine_of(nodes, root);
  const double level = sum.shift / sum.scale;
  if (nodes[sum.inner].op != Op::kExp || !(level > 0) || level == 1.0) return std::nullopt;
  const Affine exponent = affine_of(nodes, sum.inner - 1);
  if (std::abs(exponent.scale) == 1.0) return std::nullopt;
  const double middle = (std::log(level) - exponent.shift) / exponent.scale;
  const Tree rising =
      exponential(exponent.scale, subtree_of(nodes, exponent.inner), {middle}, false);
  Tree tree;
  push_fixed(tree, 1.0);
  push_subtree(tree, rising, rising.size() - 1);
  push_op(tree, Op::kAdd);
  return tree;
}

bool has_factor(const Tree& nodes, const std::vector<Factor>& factors, const Tree& wanted) {
  for (const Factor& factor : factors) {
    if (!factor.below && exact_hash(subtree_of(nodes, factor.root)) == exact_hash(wanted))
      return true;
  }
  return false;
}

void put_constant_first(Tree& tree, std::size_t root) {
  Tree swapped{tree[root - 1]};
  push_subtree(swapped, tree, left_of(tree, root));
  push_op(swapped, Op::kAdd);
  replace(tree, root, swapped);
}

Tree natural_term(Tree tree, const Domain& domain, bool may_grow) {
  for (const Factor& factor : factors_of(tree, tree.size() - 1)) {
    if (!may_grow) break;
    std::optional<Tree> piece;
    if (tree[factor.root].op == Op::kExp) piece = natural_exponential(tree, factor.root, domain);
    if (is_sum(tree[factor.root].op) && factor.below) piece = natural_logistic(tree, factor.root);
    if (piece) replace(tree, factor.root, *piece);
  }
  const std::vector<Factor> factors = factors_of(tree, tree.size() - 1);
  for (std::size_t node = 0; node < tree.size(); ++node) {
    if (tree[node].op != Op::kAdd || tree[node - 1].op != Op::kConstant) continue;
    const std::size_t left = left_of(tree, node);
    const bool saturates = has_factor(tree, factors, subtree_of(tree, left));
    if ((tree[node - 1].value == 1.0 && !is_sum(tree[left].op)) || saturates) {
      put_constant_first(tree, node);
    }
  }
  return tree;
}

// Numerators that would give the term `above / (inner + k)` another form, and that denominator.
void list_fractions(const Tree& tree, std::vector<Tree>& fractions) {
  const std::vector<Factor> factors = factors_of(tree, tree.size() - 1);
  for (const Factor& factor : factors) {
    if (!factor.below || !is_sum(tree[factor.root].op)) continue;
    const Affine sum = affine_of(tree, factor.root);
    if (sum.shift == 0.0) continue;
    const Tree inner = subtree_of(tree, sum.inner);
    if (inner.back().op == Op::kDivide &&
        inner[left_of(inner, inner.size() - 1)].op == Op::kConstant) {
      Tree cleared = subtree_of(inner, inner.size() - 2);
      push_constant(cleared, sum.scale * inner.front().value / sum.shift);
      push_op(cleared, Op::kAdd);
      push_subtree(cleared, inner, inner.size() - 2);
      push_op(cleared, Op::kDivide);
      replace(fractions.emplace_back(tree), factor.root, cleared);
    } else if (factors.size() == 2) {
      Tree& other =
          fractions.emplace_back(has_factor(tree, factors, inner) ? Tree{Node{1.0}} : inner);
      push_subtree(other, tree, factor.root);
      push_op(other, Op::kDivide);
    }
  }
}

}  // namespace

std::vector<TermSum> other_fractions(const TermSum& sum) {
  std::vector<TermSum> others;
  for (const TermSum::Term& term : sum.terms) {
    std::vector<Tree> fractions;
    list_fractions(subtree_of(sum.nodes, term.root), fractions);
    for (const Tree& fraction : fractions) {
      TermSum& other = others.emplace_back(sum);
      replace(other.nodes, term.root, fraction);
      other.relocate_roots();
    }
  }
  return others;
}

TermSum natural_form(const TermSum& sum, const Domain& domain, bool may_grow) {
  TermSum natural = sum;
  natural.nodes.clear();
  for (const TermSum::Term& term : sum.terms) {
    const Tree tree = natural_term(subtree_of(sum.nodes, term.root), domain, may_grow);
    push_subtree(natural.nodes, tree, tree.size() - 1);
  }
  natural.relocate_roots();
  return natural;
}

void move_signs_out(Tree& nodes) {
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (!is_sum(nodes[node].op)) continue;
    std::size_t first = node - 1;
    while (is_product(nodes[first].op)) first = left_of(nodes, first);
    if (nodes[first].op != Op::kConstant || nodes[first].value >= 0) continue;
    nodes[first].value = -nodes[first].value;
    nodes[node].op = nodes[node].op == Op::kAdd ? Op::kSubtract : Op::kAdd;
  }
}

}  // namespace legible
