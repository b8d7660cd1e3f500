#include "search/mutator.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "search/settings.h"

namespace legible {

namespace {

double random_sign(Random& random) { return random.chance(0.5) ? 1.0 : -1.0; }

double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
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

// A random factor above the line of a product.
std::size_t random_factor(const Tree& nodes, std::size_t root, Random& random) {
  while (is_product(nodes[root].op)) {
    const bool right = nodes[root].op == Op::kMultiply && random.chance(0.5);
    root = right ? root - 1 : left_of(nodes, root);
  }
  return root;
}

}  // namespace

Mutator::Mutator(const Dataset<float>& data, const OpSet& operators)
    : parts_(operators, data.columns.size()), guide_(data, parts_), probe_(data, kRowMultiple) {}

void Mutator::create(TermSum& sum, Random& random) {
  sum.clear();
  for (std::size_t terms = 1 + random.below(2); terms > 0; --terms) {
    parts_.push_random(sum.nodes, random.below(5), random);
    sum.close_term(1.0);
  }
}

void Mutator::mutate(TermSum& sum, const TermSum& donor, Random& random) {
  static const std::array<Move, 20> kMoves = {{
      {P("M0", 6), &Mutator::add_term},           {P("M1", 2), &Mutator::drop_term},
      {P("M2", 5), &Mutator::swap_term},          {P("M3", 3), &Mutator::vary_term},
      {P("M4", 2), &Mutator::tie_terms},          {P("M5", 2), &Mutator::split_term},
      {P("M6", 2), &Mutator::factor_terms},       {P("M7", 4), &Mutator::change_whole},
      {P("M8", 8), &Mutator::cross_over},         {P("M9", 7), &Mutator::replace_part},
      {P("M10", 10), &Mutator::change_node},      {P("M11", 2), &Mutator::rename_variable},
      {P("M12", 14), &Mutator::insert_operation}, {P("M13", 6), &Mutator::insert_constant},
      {P("M14", 8), &Mutator::insert_function},   {P("M15", 7), &Mutator::remove_operation},
      {P("M16", 4), &Mutator::move_operand},      {P("M17", 2), &Mutator::jolt_constant},
      {P("M18", 20), &Mutator::follow_guide},
{P("M19", 4), &Mutator::reshape},
  }};
  double total = 0;
  for (const Move& move : kMoves) total += move.share;
  Context at{sum, donor, random};
  double draw = random.uniform(0.0, total);
  last_move = 0;
  for (const Move& move : kMoves) {
    draw -= move.share;
    if (draw < 0) return (this->*move.apply)(at);
    ++last_move;
  }
}

void Mutator::shrink(TermSum& sum, Random& random) {
  Context at{sum, sum, random};
  if (sum.terms.size() > 1 && random.chance(0.4)) {
    drop_term(at);
  } else {
    remove_operation(at);
  }
}

void Mutator::start_piece(const Tree& nodes, std::size_t root) {
  piece_.clear();
  push_subtree(piece_, nodes, root);
}

void Mutator::push_operation(Op op, double constant) {
  push_constant(piece_, constant);
  push_op(piece_, op);
}

Mutator::Spread Mutator::spread_of_piece() {
  probe_.load(piece_);
  probe_.forward(0, kRowMultiple);
  const float* const values = probe_.values(piece_.size() - 1).data;
  double sum = 0.0;
  double squares = 0.0;
  for (std::size_t row = 0; row < kRowMultiple; ++row) {
    sum += values[row];
    squares += static_cast<double>(values[row]) * values[row];
  }
  const double mean = sum / kRowMultiple;
  const double variance = squares / kRowMultiple - mean * mean;
  if (!(variance > 1e-12 * mean * mean) || !std::isfinite(variance)) return {0.0, 1.0, 0.0};
  return {mean, std::sqrt(variance), *std::min_element(values, values + kRowMultiple)};
}

// ---- Moves on terms

void Mutator::remove_term(TermSum& sum, std::size_t term) {
  const auto root = static_cast<std::ptrdiff_t>(sum.terms[term].root);
  const auto end = sum.nodes.begin() + root + 1;
  sum.nodes.erase(end - end[-1].length, end);
  sum.terms.erase(sum.terms.begin() + static_cast<std::ptrdiff_t>(term));
  sum.relocate_roots();
}

void Mutator::add_term(Context& at) {
  if (at.random.chance(0.4)) {
    start_piece(at.donor.nodes, at.random.pick(at.donor.terms).root);
  } else {
    piece_.clear();
    parts_.push_any(piece_, at.sum.nodes, at.donor.nodes, at.random);
  }
  at.sum.add_term(piece_, piece_.size() - 1, 1e-3);
}

void Mutator::drop_term(Context& at) {
  if (at.sum.terms.size() < 2) return remove_operation(at);
  remove_term(at.sum, at.random.below(at.sum.terms.size()));
}

void Mutator::swap_term(Context& at) {
  const std::size_t old_term = at.random.below(at.sum.terms.size());
  add_term(at);
  remove_term(at.sum, old_term);
}

// Adds a term's near relative, such as x * z beside x.
void Mutator::vary_term(Context& at) {
  start_piece(at.sum.nodes, at.random.pick(at.sum.terms).root);
  at.sum.add_term(piece_, piece_.size() - 1, 1e-3);
  const std::size_t node = at.sum.nodes.size() - 1;
  if (at.random.chance(0.6)) return combine_at(at, node);
  piece_.clear();
  parts_.push_random(piece_, 0, at.random);
  replace(at, node - at.random.below(at.sum.nodes[node].length));
}

// Two terms come to share one coefficient.
void Mutator::tie_terms(Context& at) {
  if (at.sum.terms.size() < 2) return insert_operation(at);
  const std::size_t second = 1 + at.random.below(at.sum.terms.size() - 1);
  const TermSum::Term a = at.sum.terms[at.random.below(second)];
  const TermSum::Term b = at.sum.terms[second];
  start_piece(at.sum.nodes, a.root);
  push_subtree(piece_, at.sum.nodes, b.root);
  push_op(piece_, a.coefficient * b.coefficient < 0 ? Op::kSubtract : Op::kAdd);
  remove_term(at.sum, second);
  replace(at, a.root);
}

// s * (a + b) becomes the two terms s * a and s * b.
void Mutator::split_term(Context& at) {
  const TermSum::Term term = at.random.pick(at.sum.terms);
  const std::size_t sum = random_factor(at.sum.nodes, term.root, at.random);
  if (!is_sum(at.sum.nodes[sum].op)) return change_node(at);
  const double sign = at.sum.nodes[sum].op == Op::kAdd ? 1.0 : -1.0;
  start_piece(at.sum.nodes, term.root);
  splice(scratch_, piece_, sum - first_of(at.sum.nodes, term.root), at.sum.nodes, sum - 1);
  at.sum.add_term(scratch_, scratch_.size() - 1, sign * term.coefficient);
  start_piece(at.sum.nodes, left_of(at.sum.nodes, sum));
  replace(at, sum);
}

// s * a + c * b becomes s * (a + c * b / s), which is shorter whenever b has the factor s too.
void Mutator::factor_terms(Context& at) {
  const std::size_t count = at.sum.terms.size();
  if (count < 2) return insert_operation(at);
  const std::size_t first = at.random.below(count);
  const std::size_t second = (first + 1 + at.random.below(count - 1)) % count;
  const TermSum::Term a = at.sum.terms[first];
  const TermSum::Term b = at.sum.terms[second];
  const Tree& nodes = at.sum.nodes;
  const std::size_t shared =
      at.random.chance(0.3) ? a.root : random_factor(nodes, a.root, at.random);
  const double ratio = b.coefficient / a.coefficient;
  start_piece(nodes, shared);
  for (const std::size_t root : {a.root, b.root}) {
    push_subtree(piece_, nodes, root);
    push_subtree(piece_, nodes, shared);
    push_op(piece_, Op::kDivide);
  }
  push_operation(Op::kMultiply, at.random.chance(0.3) ? std::copysign(1.0, ratio) : ratio);
  push_op(piece_, Op::kAdd);
  push_op(piece_, Op::kMultiply);
  replace(at, a.root);
  remove_term(at.sum, second);
}

// Makes the whole formula one operand of something larger.
void Mutator::change_whole(Context& at) {
  write_core(at.sum, piece_);
  at.sum.clear();
  at.sum.add_term(piece_, piece_.size() - 1, 1.0);
  const std::size_t root = at.sum.nodes.size() - 1;
  if (at.random.chance(0.4)) return wrap_at(at, root);
  if (at.random.chance(0.3)) {
    const Spread spread = spread_of_piece();
    push_operation(Op::kAdd, spread.sd * 2 * at.random.bell() - spread.mean);
    replace(at, root);
  }
  combine_at(at, at.sum.nodes.size() - 1);
}

// ---- Moves on nodes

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
    node = {0.0, static_cast<std::uint32_t>(at.random.below(parts_.variables())), 1, Op::kVariable};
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
    const double most = op == Op::kSin || op == Op::kCos ? P("FREQ", 10.0) : 2.0;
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
  const std::size_t node = find_node(nodes, at.random, [](const Node& one) { return one.length > 3; });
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
  value *= at.random.chance(0.15) ? -1.0 : std::exp(0.7 * at.random.bell());
}

void Mutator::follow_guide(Context& at) {
  if (at.random.chance(P("GSHRINK", 0.2))) shrink(at.sum, at.random);
  if (!guide_.extend(at.sum, at.donor.nodes, at.random)) insert_operation(at);
}

}  // namespace legible
