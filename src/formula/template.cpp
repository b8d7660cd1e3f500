#include "formula/template.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace legible {

namespace {

void push_value(Equation& equation, Tree& out, std::size_t slot) {
  out.push_back({equation.values[slot], static_cast<std::uint32_t>(slot)});
}

std::size_t add_value(Equation& equation, double value, Interval limits = kWholeLine) {
  equation.values.push_back(value);
  equation.limits.push_back(limits);
  return equation.values.size() - 1;
}

Tree write_hole(const Filling& filling, TermSum hole, Equation& equation) {
  Tree tree;
  if (hole.has_intercept) push_value(equation, tree, add_value(equation, hole.intercept));
  std::size_t slot = equation.values.size();
  for (const TermSum::Term& term : hole.terms) {
    if (filling.is_fitted(term)) add_value(equation, term.coefficient);
  }
  for (Node& node : hole.nodes) {
    if (is_free(node)) node.variable = static_cast<std::uint32_t>(add_value(equation, node.value));
  }
  for (const TermSum::Term& term : hole.terms) {
    const std::size_t first = tree.size();
    const bool is_subtracted = !filling.is_fitted(term) && term.coefficient < 0;
    if (filling.is_fitted(term)) {
      push_with_factor(tree, hole.nodes, term.root, term.coefficient);
      tree[first].variable = static_cast<std::uint32_t>(slot++);
    } else {
      push_subtree(tree, hole.nodes, term.root);
    }
    if (first > 0) push_op(tree, is_subtracted ? Op::kSubtract : Op::kAdd);
    if (first == 0 && is_subtracted) push_op(tree, Op::kNegate);
  }
  if (tree.empty()) push_fixed(tree, 0.0);
  return tree;
}

// 0, 1, or 2 for anything that is not linear.
int degree_of(const Tree& tree, std::size_t root, const std::vector<bool>& among) {
  const Node& node = tree[root];
  if (is_leaf(node.op)) return is_free(node) && among[node.variable] ? 1 : 0;
  const int right = degree_of(tree, root - 1, among);
  const int left = is_binary(node.op) ? degree_of(tree, left_of(tree, root), among) : 0;
  if (is_sum(node.op) || node.op == Op::kNegate) return std::max(left, right);
  if (node.op == Op::kMultiply) return std::min(2, left + right);
  if (node.op == Op::kDivide && right == 0) return left;
  return left + right == 0 ? 0 : 2;
}

}  // namespace

Template Template::open(std::size_t columns, const OpSet& operators, int max_size) {
  Template pattern{{}, columns, {}, {std::vector<std::size_t>(columns)}, operators, max_size};
  std::iota(pattern.holes.front().begin(), pattern.holes.front().end(), 0);
  push_variable(pattern.tree, columns);
  return pattern;
}

std::vector<std::size_t> Template::columns_read() const {
  std::set<std::size_t> read;
  for (const std::vector<std::size_t>& hole : holes) read.insert(hole.begin(), hole.end());
  for (const Node& node : tree) {
    if (node.op == Op::kVariable && node.variable < columns) read.insert(node.variable);
  }
  return {read.begin(), read.end()};
}

std::size_t Filling::count_free() const {
  std::size_t count = named.size();
  for (const TermSum& hole : holes) count += hole.count_free();
  return count;
}

double distance_from_starts(const Template& pattern, const Filling& filling) {
  double distance = 0.0;
  for (std::size_t named = 0; named < pattern.named.size(); ++named) {
    const double start = pattern.named[named].start;
    const double value = filling.named[named];
    if ((value < 0) != (start < 0)) distance += 1.0;
    const double gap = std::abs(value - start) / (std::abs(value) + std::abs(start));
    if (std::isfinite(gap)) distance += 0.1 * gap;
  }
  return distance;
}

Tree Equation::with(const double* other_values) const {
  Tree changed = tree;
  for (Node& node : changed) {
    if (is_free(node)) node.value = other_values[node.variable];
  }
  return changed;
}

Equation fill_template(const Template& pattern, const Filling& filling) {
  Equation equation;
  for (std::size_t index = 0; index < pattern.named.size(); ++index) {
    add_value(equation, filling.named[index], pattern.named[index].limits);
  }
  std::vector<Tree> holes;
  holes.reserve(filling.holes.size());
  for (const TermSum& hole : filling.holes) holes.push_back(write_hole(filling, hole, equation));
  for (const Node& node : pattern.tree) {
    if (node.op == Op::kConstant) {
      push_fixed(equation.tree, node.value);
    } else if (node.op != Op::kVariable || node.variable < pattern.columns) {
      push_node(equation.tree, node);
    } else if (const std::size_t index = node.variable - pattern.columns;
               index < pattern.named.size()) {
      push_value(equation, equation.tree, index);
    } else {
      const Tree& hole = holes[index - pattern.named.size()];
      push_subtree(equation.tree, hole, hole.size() - 1);
    }
  }
  return equation;
}

void store_values(const double* values, Filling& filling) {
  for (double& value : filling.named) value = *values++;
  for (TermSum& hole : filling.holes) {
    hole.intercept = hole.has_intercept ? *values++ : 0.0;
    for (TermSum::Term& term : hole.terms) {
      if (!filling.is_fitted(term)) continue;
      term.coefficient = *values++;
      // A fitted 1 must not pass for one that was left out.
      if (!filling.is_fitted(term)) term.coefficient = std::nextafter(term.coefficient, 0.0);
    }
    for (Node& node : hole.nodes) {
      if (is_free(node)) node.value = *values++;
    }
  }
}

std::vector<bool> linear_values(const Equation& equation) {
  const std::size_t count = equation.values.size();
  const auto gather = [&](std::size_t first) {
    std::vector<bool> among(count);
    for (std::size_t step = 0; step < count; ++step) {
      const std::size_t slot = (first + step) % count;
      among[slot] = true;
      among[slot] = degree_of(equation.tree, equation.tree.size() - 1, among) < 2;
    }
    return among;
  };
  // A factor in front of a sum would shut out all of that sum's coefficients.
  std::vector<bool> from_first = gather(0);
  const auto size_of = [](const std::vector<bool>& set) {
    return std::count(set.begin(), set.end(), true);
  };
  if (size_of(from_first) > 1) return from_first;
  const auto only = std::find(from_first.begin(), from_first.end(), true);
  const std::vector<bool> from_next =
      gather(static_cast<std::size_t>(only - from_first.begin()) + 1);
  return size_of(from_next) > 1 ? from_next : from_first;
}

Tree pack_filling(const Filling& filling) {
  Tree tree{Node{}};
  for (const TermSum& hole : filling.holes) {
    Tree piece;
    write_formula(hole, piece);
    push_subtree(tree, piece, piece.size() - 1);
    push_op(tree, Op::kAdd);
  }
  for (const double value : filling.named) {
    push_constant(tree, value);
    push_op(tree, Op::kAdd);
  }
  return tree;
}

std::optional<Filling> unpack_filling(const Template& pattern, const Tree& tree) {
  Filling filling{std::vector<TermSum>(pattern.holes.size()),
                  std::vector<double>(pattern.named.size())};
  std::size_t root = tree.size() - 1;
  for (std::size_t part = filling.holes.size() + filling.named.size(); part-- > 0;
       root = left_of(tree, root)) {
    if (tree[root].op != Op::kAdd) return std::nullopt;
    if (part < filling.holes.size()) {
      filling.holes[part].add_term(tree, root - 1, 1.0);
    } else {
      filling.named[part - filling.holes.size()] = tree[root - 1].value;
    }
  }
  return filling;
}

}  // namespace legible
