#include "formula/term_sum.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

std::size_t first_factor(const Tree& tree, std::size_t root) {
  while (is_product(tree[root].op)) root = left_of(tree, root);
  return root;
}

bool is_one(const Node& node) { return node.op == Op::kConstant && node.value == 1.0; }

// Leaves out a coefficient of 1, and writes one of -1 as a sign.
void push_scaled(Tree& out, const Tree& tree, std::size_t root, double coefficient) {
  const std::size_t first = first_factor(tree, root);
  if (coefficient == 1.0) {
    push_subtree(out, tree, root);
  } else if (coefficient == -1.0 && !is_one(tree[first])) {
    push_subtree(out, tree, first);
    push_op(out, Op::kNegate);
    for (std::size_t node = first + 1; node <= root; ++node) push_node(out, tree[node]);
  } else {
    push_with_factor(out, tree, root, coefficient);
  }
}

// A sum with a coefficient of 1 joins the chain, so that it needs no parentheses.
void push_signed(Tree& out, const Tree& tree, std::size_t root, double coefficient) {
  if (out.empty()) {
    push_scaled(out, tree, root, coefficient);
  } else if (std::abs(coefficient) == 1.0 && is_sum(tree[root].op)) {
    push_signed(out, tree, left_of(tree, root), coefficient);
    push_signed(out, tree, root - 1, tree[root].op == Op::kAdd ? coefficient : -coefficient);
  } else {
    push_scaled(out, tree, root, std::abs(coefficient));
    push_op(out, coefficient < 0 ? Op::kSubtract : Op::kAdd);
  }
}

void add_summands(const Tree& tree, std::size_t root, TermSum& sum) {
  if (is_sum(tree[root].op)) {
    add_summands(tree, left_of(tree, root), sum);
    add_summands(tree, root - 1, sum);
  } else {
    sum.add_term(tree, root, 1.0);
  }
}

}  // namespace

void push_with_factor(Tree& out, const Tree& tree, std::size_t root, double factor) {
  const std::size_t first = first_factor(tree, root);
  push_constant(out, factor);
  if (!is_one(tree[first])) {
    push_subtree(out, tree, first);
    push_op(out, Op::kMultiply);
  }
  for (std::size_t node = first + 1; node <= root; ++node) push_node(out, tree[node]);
}

TermSum as_one_term(const Tree& tree) {
  TermSum sum;
  sum.add_term(tree, tree.size() - 1, 1.0);
  return sum;
}

TermSum as_summands(const Tree& tree) {
  TermSum sum;
  add_summands(tree, tree.size() - 1, sum);
  return sum;
}

void TermSum::relocate_roots() {
  std::size_t end = nodes.size();
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    term->root = end - 1;
    end = first_of(nodes, term->root);
  }
}

void TermSum::remove_term(std::size_t term) {
  const auto root = static_cast<std::ptrdiff_t>(terms[term].root);
  const auto end = nodes.begin() + root + 1;
  nodes.erase(end - end[-1].length, end);
  terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(term));
  relocate_roots();
}

std::size_t TermSum::count_free() const {
  const auto inner = static_cast<std::size_t>(std::count_if(nodes.begin(), nodes.end(), is_free));
  return (has_intercept ? 1 : 0) + terms.size() + inner;
}

void copy_fitted_numbers(const TermSum& from, TermSum& to) {
  to.intercept = from.intercept;
  for (std::size_t term = 0; term < to.terms.size(); ++term) {
    to.terms[term].coefficient = from.terms[term].coefficient;
  }
  auto source = from.nodes.begin();
  for (Node& node : to.nodes) {
    if (!is_free(node)) continue;
    source = std::find_if(source, from.nodes.end(), is_free);
    node.value = (source++)->value;
  }
}

bool same_magnitude(double first, double second) {
  return std::abs(std::abs(first) - std::abs(second)) <= 1e-13 * std::abs(second);
}

void write_core(const TermSum& sum, Tree& out) {
  out.clear();
  for (const TermSum::Term& term : sum.terms) {
    const double ratio = out.empty() ? 1.0 : term.coefficient / sum.terms.front().coefficient;
    push_signed(out, sum.nodes, term.root,
                same_magnitude(ratio, 1.0) ? std::copysign(1.0, ratio) : ratio);
  }
  if (out.empty()) push_constant(out, 0.0);
}

void write_formula(const TermSum& sum, Tree& out) {
  out.clear();
  if (sum.intercept != 0.0 || sum.terms.empty()) push_constant(out, sum.intercept);
  for (const TermSum::Term& term : sum.terms) {
    push_signed(out, sum.nodes, term.root, term.coefficient);
  }
}

}  // namespace legible
