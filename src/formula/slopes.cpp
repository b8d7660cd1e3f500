#include "formula/slopes.h"

#include <algorithm>
#include <array>
#include <string>

namespace legible {

namespace {

SlopeFormula read_rule(SlopeRule rule) {
  constexpr std::string_view kInputs = "abr";
  SlopeFormula slope{rule.factor, rule.divides, {}};
  for (std::string_view rest = rule.formula; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    if (const std::optional<Op> op = op_named(word)) {
      push_op(slope.formula, *op);
    } else if (kInputs.find(word) != std::string_view::npos) {
      push_variable(slope.formula, kInputs.find(word));
    } else {
      push_constant(slope.formula, std::stod(std::string(word)));
    }
  }
  return slope;
}

std::array<SlopeFormula, 2 * kOpCount> read_rules() {
  std::array<SlopeFormula, 2 * kOpCount> slopes;
  for (const OperatorEntry& entry : kOperators) {
    slopes[2 * index_of(entry.op)] = read_rule(entry.calculus.left);
    slopes[2 * index_of(entry.op) + 1] = read_rule(entry.calculus.right);
  }
  return slopes;
}

}  // namespace

const SlopeFormula& slope_of(Op op, bool by_left) {
  static const std::array<SlopeFormula, 2 * kOpCount> kSlopes = read_rules();
  return kSlopes[2 * index_of(op) + (by_left ? 0 : 1)];
}

}  // namespace legible
