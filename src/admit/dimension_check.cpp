#include "admit/dimension_check.h"

namespace legible {

namespace {

// Nothing for a power whose exponent varies.
std::optional<double> exponent_of(const Tree& tree, std::size_t root) {
  const UnitRule rule = entry_of(tree[root].op).units;
  if (rule != UnitRule::kPower) return rule == UnitRule::kSquare ? 2.0 : 0.5;
  const Node& exponent = tree[root - 1];
  const bool is_number = exponent.op == Op::kConstant && exponent.value != 0.0;
  return is_number ? std::optional(exponent.value) : std::nullopt;
}

// Of two operands that must agree, the one that cannot give way, or would need more constants to.
const Unit& shared_unit(const Tree& tree, std::size_t root, const Measure& left,
                        const Measure& right) {
  const bool left_yields =
      left.is_flexible && (!right.is_flexible || tree[left_of(tree, root)].op == Op::kConstant);
  return left_yields ? right.unit : left.unit;
}

bool adds_constant(const Tree& tree, std::size_t root) {
  if (!is_sum(tree[root].op)) return tree[root].op == Op::kConstant;
  return adds_constant(tree, left_of(tree, root)) || adds_constant(tree, root - 1);
}

}  // namespace

Measure measure_of(const Tree& tree, std::size_t root, const Measure& left, const Measure& right) {
  switch (entry_of(tree[root].op).units) {
    case UnitRule::kSame:
      return {shared_unit(tree, root, left, right), left.is_flexible && right.is_flexible};
    case UnitRule::kProduct:
      return {left.unit * right.unit, left.is_flexible || right.is_flexible};
    case UnitRule::kQuotient:
      return {left.unit / right.unit, left.is_flexible || right.is_flexible};
    case UnitRule::kPower:
    case UnitRule::kSquare:
    case UnitRule::kRoot:
      if (const auto exponent = exponent_of(tree, root)) {
        return {left.unit.power(*exponent), left.is_flexible};
      }
      break;
    case UnitRule::kLeaf:
    case UnitRule::kPure:
    case UnitRule::kComparison:
      break;
  }
  return {};
}

const Unit* DimensionCheck::decided_unit(const Node& node) const {
  const auto found = is_free(node) ? decided_.find(node.variable) : decided_.end();
  return found == decided_.end() ? nullptr : &found->second;
}

void DimensionCheck::measure(const Tree& nodes) {
  count_ = 0;
  measures_.resize(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].op == Op::kConstant) {
      const Unit* const decided = decided_unit(nodes[node]);
      measures_[node] = decided == nullptr ? Measure{{}, true} : Measure{*decided};
    } else if (nodes[node].op == Op::kVariable) {
      measures_[node] = {units_.columns[nodes[node].variable]};
    } else {
      measures_[node] =
          measure_of(nodes, node, measures_[left_of(nodes, node)], measures_[node - 1]);
    }
  }
}

// A subtree `is_shifted` if a constant is added to a constant multiple of it. There log(x) is
// sound, since a + log(x) is log(x / x0) for an x0 with the unit of x.
bool DimensionCheck::impose(const Tree& nodes, std::size_t root, const Unit& wanted,
                            bool is_shifted) {
  const Op op = nodes[root].op;
  const Unit excess = wanted / measures_[root].unit;
  if (!measures_[root].is_flexible && !excess.is_one()) return false;
  if (op == Op::kConstant) {
    measures_[root].unit = wanted;
    count_ += wanted.is_pure() ? 0 : 1;
  }
  if (is_leaf(op)) return true;
  const std::size_t left = left_of(nodes, root);
  const Measure a = measures_[left];
  const Measure b = measures_[root - 1];
  const auto both = [&](const Unit& of_left, const Unit& of_right, bool shifted) {
    return impose(nodes, left, of_left, shifted) &&
           (!is_binary(op) || impose(nodes, root - 1, of_right, shifted));
  };
  switch (entry_of(op).units) {
    case UnitRule::kSame:
      return both(wanted, wanted,
                  (is_sum(op) || op == Op::kNegate) && (is_shifted || adds_constant(nodes, root)));
    case UnitRule::kProduct:
    case UnitRule::kQuotient: {
      const bool shifted = is_shifted && op == Op::kMultiply &&
                           (nodes[left].op == Op::kConstant || nodes[root - 1].op == Op::kConstant);
      if (a.is_flexible) return both(a.unit * excess, b.unit, shifted);
      return both(a.unit, op == Op::kMultiply ? b.unit * excess : b.unit / excess, shifted);
    }
    case UnitRule::kPower:
    case UnitRule::kSquare:
    case UnitRule::kRoot: {
      const std::optional<double> exponent = exponent_of(nodes, root);
      return both(exponent ? wanted.power(1.0 / *exponent) : Unit{}, {}, false);
    }
    case UnitRule::kComparison:
      return both(shared_unit(nodes, root, a, b), shared_unit(nodes, root, a, b), false);
    case UnitRule::kLeaf:
    case UnitRule::kPure:
      break;
  }
  if (op != Op::kLog || !is_shifted || a.is_flexible) return both({}, {}, false);
  count_ += a.unit.is_pure() ? 0 : 1;
  return both(a.unit, {}, false);
}

std::optional<int> DimensionCheck::count(const TermSum& sum, const Unit& outcome) {
  measure(sum.nodes);
  for (const TermSum::Term& term : sum.terms) {
    const Unit own = measures_[term.root].unit;
    if (!impose(sum.nodes, term.root, own, sum.has_intercept)) return std::nullopt;
    count_ += (outcome / own).is_pure() ? 0 : 1;
  }
  return count_;
}

// Where a named constant has come out with two units, each is tried for all its places.
bool DimensionCheck::reconcile(const Tree& formula, const Unit& outcome, int& tries) {
  measure(formula);
  if (--tries < 0 || !impose(formula, formula.size() - 1, outcome, false)) return false;
  for (std::size_t named = 0; named < units_.named; ++named) {
    std::vector<Unit> options;
    for (std::size_t node = 0; node < formula.size(); ++node) {
      if (!is_free(formula[node]) || formula[node].variable != named) continue;
      const auto is_same = [&](const Unit& other) { return (other / unit_of(node)).is_one(); };
      if (std::none_of(options.begin(), options.end(), is_same)) options.push_back(unit_of(node));
    }
    if (options.size() < 2) continue;
    const bool is_settled = std::any_of(options.begin(), options.end(), [&](const Unit& option) {
      decided_[named] = option;
      return reconcile(formula, outcome, tries);
    });
    decided_.erase(named);
    return is_settled;
  }
  return true;
}

std::optional<int> DimensionCheck::count(const Tree& formula, const Unit& outcome) {
  int tries = 200;
  return reconcile(formula, outcome, tries) ? std::optional(count_) : std::nullopt;
}

}  // namespace legible
