#include "search/tuned/dimension_repair.h"

#include <cmath>

namespace legible {

namespace {

// A factor that the simplifier will not take for 1.
constexpr double kNearlyOne = 1.001;
constexpr double kLargestConversion = 30.0;  // As a logarithm.

}  // namespace

void DimensionRepair::choose_method(Random& random, bool has_pure_numbers) {
  uses_variables_ = is_dimensionless_ || random.chance(has_pure_numbers ? 0.8 : 0.15);
}

Measure DimensionRepair::measure(const Tree& nodes, std::size_t root) const {
  const Node& node = nodes[root];
  if (node.op == Op::kConstant) return {{}, true};
  if (node.op == Op::kVariable) return {groups_.unit_of(node.variable)};
  const Measure left = measure(nodes, left_of(nodes, root));
  return measure_of(nodes, root, left, is_binary(node.op) ? measure(nodes, root - 1) : left);
}

void DimensionRepair::multiply_to(Measure& last, const Unit& wanted, Random& random) {
  const Unit lacking = wanted / last.unit;
  if (!uses_variables_ || lacking.is_pure() || !groups_.draw(lacking, random, monomial_)) return;
  DimensionGroups::multiply(out_, monomial_);
  for (const auto& [variable, exponent] : monomial_) {
    last.unit = last.unit * groups_.unit_of(variable).power(exponent);
  }
}

// Gives the last subtree exactly the wanted unit. Between km and m, the constant starts at 1000.
void DimensionRepair::convert(Measure& last, const Unit& wanted, Random& random) {
  multiply_to(last, wanted, random);
  const Unit excess = last.unit / wanted;
  if (!excess.is_one() && !last.is_flexible) {
    const bool converts = excess.is_pure() && std::abs(excess.log_size()) < kLargestConversion;
    push_constant(out_, converts ? std::exp(excess.log_size()) : kNearlyOne);
    push_op(out_, Op::kMultiply);
    last.is_flexible = true;
  }
  last.unit = wanted;
}

void DimensionRepair::convert_left(Measure& left, const Unit& wanted, Random& random) {
  held_.clear();
  push_subtree(held_, out_, out_.size() - 1);
  out_.resize(out_.size() - held_.size());
  convert(left, wanted, random);
  push_subtree(out_, held_, held_.size() - 1);
}

Measure DimensionRepair::rebuild(const Tree& nodes, std::size_t root, Random& random) {
  const Node& node = nodes[root];
  if (is_leaf(node.op)) {
    out_.push_back(node);
    return measure(nodes, root);
  }
  const UnitRule rule = entry_of(node.op).units;
  Measure left = rebuild(nodes, left_of(nodes, root), random);
  const Node& exponent = nodes[root - 1];
  const bool needs_pure_base =
      rule == UnitRule::kPower &&
      (exponent.op != Op::kConstant || (uses_variables_ && !is_simple_exponent(exponent.value)));
  if (rule == UnitRule::kPure || needs_pure_base) convert(left, {}, random);
  const std::size_t left_length = out_.back().length;
  Measure right = is_binary(node.op) ? rebuild(nodes, root - 1, random) : left;
  if (rule == UnitRule::kPower) convert(right, {}, random);
  if ((rule == UnitRule::kSame || rule == UnitRule::kComparison) &&
      !(left.unit / right.unit).is_one()) {
    // The newer operand is most often the smaller, and that is the one to change.
    const bool by_flexibility = !uses_variables_ && left.is_flexible != right.is_flexible;
    if (by_flexibility ? left.is_flexible
                       : random.below(left_length + out_.back().length) >= left_length) {
      convert_left(left, right.unit, random);
    } else {
      convert(right, left.unit, random);
    }
  }
  push_op(out_, node.op);
  return measure_of(out_, out_.size() - 1, left, right);
}

void DimensionRepair::conform(Tree& piece, const Unit& wanted, Random& random) {
  out_.clear();
  Measure whole = rebuild(piece, piece.size() - 1, random);
  multiply_to(whole, wanted, random);
  piece.swap(out_);
}

void DimensionRepair::repair(TermSum& sum, Random& random) {
  out_.clear();
  for (TermSum::Term& term : sum.terms) {
    Measure whole = rebuild(sum.nodes, term.root, random);
    multiply_to(whole, outcome_, random);
    term.root = out_.size() - 1;
  }
  sum.nodes.swap(out_);
}

}  // namespace legible
