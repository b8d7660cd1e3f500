// The moves of Mutator that bring in the curves that science uses.

#include <algorithm>
#include <array>
#include <cmath>

#include "search/tuned/mutator.h"

namespace legible {

// exp(rate * (piece - centre))
void Mutator::push_rate(double rate, double centre) {
  if (centre != 0.0) push_operation(Op::kSubtract, centre);
  push_operation(Op::kMultiply, rate);
  push_op(piece_, Op::kExp);
}

// Bends the piece into a power, an exponential, a saturation, a logistic or a bell. Their places
// and widths come from its values on single rows, which a skewed variable cannot mislead.
void Mutator::push_curve(Random& random) {
  const Spread spread = spread_of_piece();
  const double some = spread.values[random.below(kRowMultiple)];
  const double gap = std::abs(some - spread.values[random.below(kRowMultiple)]);
  const double width = gap > 0 ? gap : spread.sd;
  const double sign = random.chance(0.5) ? 1.0 : -1.0;
  const std::size_t curve = parts_.allows(Op::kExp) ? random.below(7) : random.below(3);
  moved_ = piece_;
  if (curve < 2 && spread.low >= 0 && parts_.allows(Op::kPower)) {
    push_operation(Op::kPower,
                   spread.low > 0 ? 0.5 + 1.2 * random.bell() : random.uniform(0.2, 3.0));
  } else if (curve < 3) {
    piece_.insert(piece_.end(), moved_.begin(), moved_.end());
    push_operation(Op::kAdd, spread.low > 0 ? some : width - spread.low);
    push_op(piece_, Op::kDivide);
  } else if (curve < 5) {
    push_rate(sign / width, 0.0);
    if (sign < 0 && random.chance(0.3)) push_operation(Op::kSubtract, 1.0001);
  } else if (curve == 5) {
    piece_.insert(piece_.begin(), Node{1.0});
    push_rate(2 * sign / width, some);
    push_operation(Op::kAdd, 1.0);
    push_op(piece_, Op::kDivide);
  } else {
    push_operation(Op::kSubtract, some);
    push_op(piece_, Op::kSquare);
    push_rate(-2 / (width * width), 0.0);
  }
}

// In place of a subtree, as a new factor of it, or as a new term.
void Mutator::apply_curve(Context& at) {
  const std::size_t node = at.random.below(at.sum.nodes.size());
  const double draw = at.random.uniform();
  if (draw < 0.5 && at.sum.nodes[node].op != Op::kConstant) {
    start_piece(at.sum.nodes, node);
    push_curve(at.random);
    return replace(at, node);
  }
  piece_.clear();
  parts_.push_random(piece_, at.random.chance(0.8) ? 0 : 1, at.random);
  push_curve(at.random);
  if (draw > 0.8) return at.sum.add_term(piece_, piece_.size() - 1, 1e-3);
  push_subtree(piece_, at.sum.nodes, node);
  push_op(piece_, Op::kMultiply);
  replace(at, node);
}

// Rounds every fitted exponent to a half, or else frees one subtree's for tuning.
void Mutator::change_exponent(Context& at) {
  Tree& nodes = at.sum.nodes;
  bool rounded = false;
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    if (nodes[node].op != Op::kPower || !is_free(nodes[node - 1]) || at.random.chance(0.2))
      continue;
    nodes[node - 1].value = std::round(2 * nodes[node - 1].value) / 2;
    rounded = true;
  }
  if (rounded) return;
  if (!parts_.allows(Op::kPower)) return insert_function(at);
  const std::size_t node = at.random.below(nodes.size());
  start_piece(nodes, node);
  constexpr std::array<double, 6> kExponents = {1.01, 1.01, 1.01, 1.5, 3.0, 4.0};
  push_operation(Op::kPower, kExponents[at.random.below(kExponents.size())]);
  replace(at, node);
}

}  // namespace legible
