#include "ode/rates.h"

#include <algorithm>
#include <cmath>

namespace legible::ode {

Rates::Rates(const std::vector<Tree>& trees, std::size_t variables)
    : is_read_(variables), values_(variables), slopes_(trees.size() * variables) {
  for (const Tree& tree : trees)
    roots_.push_back(tree.empty() ? add_value(0.0) : compile(tree, tree.size() - 1, roots_.size()));
}

Rates::Place Rates::add_value(double value) {
  values_.push_back(value);
  slopes_.push_back(0.0);
  return {values_.size() - 1, slopes_.size() - 1};
}

Rates::Place Rates::add_step(Op op, Place left, Place right, bool right_varies) {
  steps_.push_back({op, left, right, add_value(0.0), &slope_of(op, true),
                    right_varies ? &slope_of(op, false) : nullptr});
  return steps_.back().result;
}

Rates::Place Rates::compile(const Tree& tree, std::size_t root, std::size_t formula) {
  const Node& node = tree[root];
  if (node.op == Op::kConstant) return add_value(node.value);
  if (node.op == Op::kVariable) {
    is_read_[node.variable] = true;
    return {node.variable, formula * is_read_.size() + node.variable};
  }
  const Place left = compile(tree, left_of(tree, root), formula);
  if (node.op == Op::kSquare) return add_step(Op::kMultiply, left, left, true);
  if (!is_binary(node.op)) return add_step(node.op, left, left, false);
  const Node& last = tree[root - 1];
  const bool is_number = last.op == Op::kConstant;
  // Multiplying is several times as fast as pow().
  if (node.op == Op::kPower && is_number && last.value >= 1 && last.value <= 5 &&
      last.value == std::round(last.value)) {
    Place power = left;
    for (int factors = 1; factors < last.value; ++factors)
      power = add_step(Op::kMultiply, power, left, true);
    return power;
  }
  return add_step(node.op, left, compile(tree, root - 1, formula), !is_number);
}

void Rates::evaluate(double* out) {
  double* const values = values_.data();
  for (const Step& step : steps_) {
    const double left = values[step.left.value];
    const double right = values[step.right.value];
    values[step.result.value] = step.op == Op::kMultiply ? left * right
                                : step.op == Op::kAdd    ? left + right
                                                         : apply_op(step.op, left, right);
  }
  for (const Place& root : roots_) *out++ = values[root.value];
}

// A point without a finite derivative counts as flat, as it does in the kernels.
double Rates::slope_by(const SlopeFormula& rule) const {
  if (rule.formula.empty()) return rule.factor;
  const double value = value_at(rule.formula, rule.formula.size() - 1, operands_);
  const double slope = rule.divides ? rule.factor / value : rule.factor * value;
  return std::isfinite(slope) ? slope : 0.0;
}

const double* Rates::differentiate() {
  std::fill(slopes_.begin(), slopes_.end(), 0.0);
  double* const slopes = slopes_.data();
  for (const Place& root : roots_) slopes[root.slope] = 1.0;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    const double outer = slopes[step->result.slope];
    double by_left = 1.0;
    double by_right = 1.0;
    if (step->op == Op::kMultiply) {
      by_left = values_[step->right.value];
      by_right = values_[step->left.value];
    } else if (step->op != Op::kAdd) {
      operands_[kLeftOperand] = values_[step->left.value];
      operands_[kRightOperand] = values_[step->right.value];
      operands_[kResult] = values_[step->result.value];
      by_left = slope_by(*step->by_left);
      by_right = step->by_right == nullptr ? 0.0 : slope_by(*step->by_right);
    }
    slopes[step->left.slope] += outer * by_left;
    slopes[step->right.slope] += outer * by_right;
  }
  return slopes;
}

}  // namespace legible::ode
