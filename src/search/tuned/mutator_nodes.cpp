// The moves of Mutator that change a formula at one node.
#include <algorithm>
#include <cmath>

#include "search/tuned/mutator.h"

namespace legible {

namespace {

double random_sign(Random& random) { return random.chance(0.5) ? 1.0 : -1.0; }

double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

bool is_threshold(Op op) {
  return entry_of(op).calculus.curve == Curve::kKinked ||
         entry_of(op).calculus.curve == Curve::kStepped;
}

// A random node that passes the test, or the size of the tree if there is none.
template <typename Test>
std::size_t find_node(const Tree& nodes, Random& random, const Test& test) {
  std::size_t skipped =
      random.below(static_cast<std::size_t>(std::count_if(nodes.begin(), nodes.end(), test)));
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (test(nodes[node]) && skipped-- == 0) return node;
  }
  return nodes.size();
}

// One operand of a node: more often the larger, and never a constant.
std::size_t weightier_operand(const Tree& nodes, std::size_t node, Random& random) {
  const std::size_t left = left_of(nodes, node);
  const std::size_t right = node - 1;
  if (nodes[left].op == Op::kConstant) return right;
  if (nodes[right].op == Op::kConstant) return left;
  return random.below(nodes[left].length + nodes[right].length) < nodes[left].length ? left : right;
}

}  // namespace

void Mutator::cross_over(Context& at) {
  start_piece(at.donor.nodes, at.random.below(at.donor.nodes.size()));
  replace(at, at.random.below(at.sum.nodes.size()));
}

void Mutator::replace_part(Context& at) {
  const std::size_t node = at.random.below(at.sum.nodes.size());
  piece_.clear();
  if (at.random.chance(0.2)) {
    start_piece(at.sum.nodes, node);
    const double typical = spread_of_piece().mean;
    piece_.clear();
    push_constant(piece_, typical);
  } else {
    parts_.push_any(piece_, at.sum.nodes, at.donor.nodes, at.random);
  }
  replace(at, node);
}

void Mutator::change_node(Context& at) {
  Node& node = at.sum.nodes[at.random.below(at.sum.nodes.size())];
  if (is_leaf(node.op)) {
    node = {0.0, static_cast<std::uint32_t>(at.random.pick(parts_.variables())), 1, Op::kVariable};
  } else if (is_binary(node.op)) {
    node.op = parts_.random_binary(at.random);
  } else if (!parts_.operators().unary.empty()) {
    node.op = at.random.pick(parts_.operators().unary);
  }
}

// Changes a variable everywhere it occurs: to another, or to a small function of itself.
void Mutator::rename_variable(Context& at) {
  const std::size_t found =
      find_node(at.sum.nodes, at.random, [](const Node& node) { return node.op == Op::kVariable; });
  if (found == at.sum.nodes.size()) return;
  const std::uint32_t variable = at.sum.nodes[found].variable;
  piece_.clear();
  parts_.push_random(piece_, 0, at.random);
  if (at.random.chance(0.5)) {
    piece_.insert(piece_.begin(), at.sum.nodes[found]);
    push_op(piece_, parts_.random_binary(at.random));
  }
  for (std::size_t node = at.sum.nodes.size(); node-- > 0;) {
    const Node& leaf = at.sum.nodes[node];
    if (leaf.op == Op::kVariable && leaf.variable == variable) replace(at, node);
  }
}

void Mutator::combine_at(Context& at, std::size_t node) {
  const Op op = parts_.random_binary(at.random);
  const bool reversed = (op == Op::kDivide || op == Op::kPower) && at.random.chance(0.25);
  piece_.clear();
  if (!reversed) push_subtree(piece_, at.sum.nodes, node);
  if (op == Op::kPower && !reversed && at.random.chance(0.8)) {
    push_constant(piece_, 1.0 + at.random.bell());
  } else if (is_threshold(op) && at.random.chance(0.6)) {
    const Spread spread = spread_of_piece();
    push_constant(piece_, spread.mean + spread.sd * at.random.bell());
  } else if (at.random.chance(0.4)) {
    parts_.push_random(piece_, 0, at.random);
  } else {
    parts_.push_any(piece_, at.sum.nodes, at.donor.nodes, at.random);
  }
  if (reversed) push_subtree(piece_, at.sum.nodes, node);
  push_op(piece_, op);
  replace(at, node);
}

void Mutator::insert_operation(Context& at) {
  combine_at(at, at.random.below(at.sum.nodes.size()));
}

void Mutator::insert_constant(Context& at) {
  const std::size_t node = at.random.below(at.sum.nodes.size());
  start_piece(at.sum.nodes, node);
  if (at.random.chance(0.6)) {
    const double reach = spread_of_piece().sd * (at.random.chance(0.5) ? 0.05 : 1.5);
    push_operation(Op::kAdd, reach * at.random.bell());
  } else {
    push_operation(Op::kMultiply, at.random.chance(0.5) ? 1.01 : log_uniform(at.random, 0.1, 10.0));
  }
  replace(at, node);
}

void Mutator::wrap_at(Context& at, std::size_t node) {
  const std::vector<Op>& unary = parts_.operators().unary;
  const std::size_t choice = at.random.below(unary.size() + 1);
  const Op op = choice < unary.size() ? unary[choice] : Op::kDivide;
  piece_.clear();
  if (op == Op::kDivide) push_constant(piece_, 1.0);
  push_subtree(piece_, at.sum.nodes, node);
  if (op == Op::kExp && at.random.chance(0.3)) push_op(piece_, Op::kNegate);
  const Spread spread = spread_of_piece();
  if (op == Op::kLog || op == Op::kSqrt || op == Op::kDivide) {
    if (spread.low <= 0 ? at.random.chance(0.8) : at.random.chance(0.2)) {
      push_operation(Op::kAdd, spread.sd * log_uniform(at.random, 0.3, 5.0) - spread.low);
    }
  } else if (op == Op::kSquare || op == Op::kAbs) {
    if (at.random.chance(0.3))
      push_operation(Op::kSubtract, spread.mean + spread.sd * at.random.bell());
  } else if (at.random.chance(spread.sd > 0.1 && spread.sd < 5 ? 0.45 : 0.85)) {
    if (at.random.chance(0.25))
      push_operation(Op::kSubtract, spread.mean + spread.sd * at.random.bell());
    const double most = op == Op::kSin || op == Op::kCos ? 10.0 : 2.0;
    push_operation(Op::kMultiply,
                   random_sign(at.random) * log_uniform(at.random, 0.2, most) / spread.sd);
  }
  push_op(piece_, op);
  replace(at, node);
}

void Mutator::insert_function(Context& at) { wrap_at(at, at.random.below(at.sum.nodes.size())); }

void Mutator::remove_operation(Context& at) {
  const Tree& nodes = at.sum.nodes;
  const std::size_t node =
      find_node(nodes, at.random, [](const Node& one) { return !is_leaf(one.op); });
  if (node == nodes.size()) return;
  start_piece(nodes, weightier_operand(nodes, node, at.random));
  replace(at, node);
}

// Takes an operand out and applies the same operation somewhere else.
void Mutator::move_operand(Context& at) {
  const Tree& nodes = at.sum.nodes;
  const std::size_t node =
      find_node(nodes, at.random, [](const Node& one) { return !is_leaf(one.op); });
  if (node == nodes.size()) return;
  const Op op = nodes[node].op;
  const bool left_moves = (op == Op::kAdd || op == Op::kMultiply) && at.random.chance(0.5);
  const std::size_t left = left_of(nodes, node);
  moved_.clear();
  if (is_binary(op)) push_subtree(moved_, nodes, left_moves ? left : node - 1);
  start_piece(nodes, left_moves ? node - 1 : left);
  replace(at, node);
  const std::size_t target = at.random.below(nodes.size());
  start_piece(nodes, target);
  piece_.insert(piece_.end(), moved_.begin(), moved_.end());
  push_op(piece_, op);
  replace(at, target);
}

// f(s) becomes g(s), however many operations f took.
void Mutator::reshape(Context& at) {
  const Tree& nodes = at.sum.nodes;
  const std::size_t node =
      find_node(nodes, at.random, [](const Node& one) { return one.length > 3; });
  if (node == nodes.size()) return insert_function(at);
  std::size_t inner = node;
  do {
    inner = weightier_operand(nodes, inner, at.random);
  } while (!is_leaf(nodes[inner].op) && at.random.chance(0.65));
  const std::size_t root = first_of(nodes, node) + nodes[inner].length - 1;
  start_piece(nodes, inner);
  if (at.random.chance(0.3)) {
    piece_.insert(piece_.begin(), Node{1.0});
    push_op(piece_, Op::kDivide);
    replace(at, node);
    return wrap_at(at, root + 2);
  }
  replace(at, node);
  wrap_at(at, root);
}

void Mutator::jolt_constant(Context& at) {
  const std::size_t node = find_node(at.sum.nodes, at.random, [](const Node& one) {
    return one.op == Op::kConstant && !one.fixed;
  });
  if (node == at.sum.nodes.size()) return insert_constant(at);
  double& value = at.sum.nodes[node].value;
  // A step has no slope for tuning to follow, so it needs small jolts too.
  if (node + 1 < at.sum.nodes.size() && at.sum.nodes[node + 1].op == Op::kAbove) {
    value *= 1.0 + log_uniform(at.random, 1e-3, 0.3) * random_sign(at.random);
    return;
  }
  value *= at.random.chance(0.15) ? -1.0 : std::exp(0.7 * at.random.bell());
}

void Mutator::guide(Context& at, bool grows) {
  if (at.random.chance(0.2)) shrink(at.sum, at.random);
  const auto follow = [&](auto& guide) {
    return guide.extend(at.sum, at.donor.nodes, grows, at.random);
  };
  if (!is_guided_ || !(is_precise_ ? follow(*precise_guide_) : follow(guide_)))
    insert_operation(at);
}

}  // namespace legible
