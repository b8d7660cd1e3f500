#include "fit/shortcuts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formula/natural.h"

namespace legible {

namespace {

// A value is within a 95% interval if it loses at most this many nats.
constexpr double kWithinInterval = 1.92;
constexpr double kLargestLoss = 40.0;

class Finder {
 public:
  Finder(const TermSum& sum, const Sensitivity& sensitivity, double evidence)
      : sum_(sum), sensitivity_(sensitivity), evidence_(evidence) {}

  std::vector<TermSum> all() && {
    for (const Sensitivity::Number& number : sensitivity_.numbers) {
      if (number.is_inner) {
        snap(number);
        for (const Sensitivity::Number& other : sensitivity_.numbers) equate(other, number);
      } else {
        drop(number);
        for (std::size_t other = 0; other < number.term; ++other)
          tie(sensitivity_.numbers[other], number);
      }
    }
    return std::move(found_);
  }

 private:
  double loss(const Sensitivity::Number& number, double change) const {
    return evidence_ * number.curvature * change * change;
  }

  void drop(const Sensitivity::Number& number) {
    const double coefficient = sum_.terms[number.term].coefficient;
    if (sum_.terms.size() < 2 || loss(number, coefficient) > kLargestLoss) return;
    found_.emplace_back(sum_).remove_term(number.term);
  }

  void offer(const Sensitivity::Number& number, double value, double most_loss) {
    if (loss(number, value - sum_.nodes[number.node].value) > most_loss) return;
    found_.emplace_back(sum_).nodes[number.node] = fixed_constant(value);
  }

  // A third or a quarter says something only if the interval leaves out the simpler fractions.
  void snap(const Sensitivity::Number& number) {
    const double value = sum_.nodes[number.node].value;
    const std::size_t before = found_.size();
    offer(number, 0.0, kLargestLoss);
    if (sum_.nodes[number.node + 1].op != Op::kPower) {
      const bool is_sharp = loss(number, 0.5) > kWithinInterval;
      if (is_sharp || number.is_redundant)
        offer(number, std::copysign(1.0, value), 2 * kWithinInterval);
      return;
    }
    found_.resize(before);
    for (const double parts : {1.0, 2.0, 3.0, 4.0}) {
      const double fraction = std::round(value * parts) / parts;
      const bool is_sharp = parts <= 2 || loss(number, 1.0 / 12) > 0.5 * kWithinInterval;
      if (is_sharp) offer(number, fraction, parts <= 2 ? 2 * kWithinInterval : kWithinInterval);
    }
  }

  // (x - a) * (x - b) as (x - a)^2, and the like.
  void equate(const Sensitivity::Number& first, const Sensitivity::Number& second) {
    if (!first.is_inner || first.node >= second.node) return;
    const double a = sum_.nodes[first.node].value;
    const double b = sum_.nodes[second.node].value;
    if (std::abs(a - b) > 0.2 * std::abs(a)) return;
    TermSum& equal = found_.emplace_back(sum_);
    equal.nodes[first.node].value = equal.nodes[second.node].value = (a + b) / 2;
  }

  // a + b under one coefficient, and log(a) + 2 * log(b) as log(a * b^2).
  void tie(const Sensitivity::Number& first, const Sensitivity::Number& second) {
    const TermSum::Term a = sum_.terms[first.term];
    const TermSum::Term b = sum_.terms[second.term];
    const bool logs = sum_.nodes[a.root].op == Op::kLog && sum_.nodes[b.root].op == Op::kLog;
    const double ratio = b.coefficient / a.coefficient;
    const bool inverted = logs && std::abs(ratio) < 0.7;
    const double power =
        logs ? std::round(inverted ? 1 / ratio : ratio) : std::copysign(1.0, ratio);
    const double gap = b.coefficient - a.coefficient * (inverted ? 1 / power : power);
    const bool is_sharp = loss(second, 0.25 * b.coefficient) > kWithinInterval;
    if (!is_sharp || std::abs(power) > 4 || std::abs(gap) > 0.25 * std::abs(b.coefficient)) return;
    TermSum& tied = found_.emplace_back(sum_);
    tied.remove_term(second.term);
    tied.remove_term(first.term);
    const auto [plain, raised] = inverted ? std::pair(b, a) : std::pair(a, b);
    push_subtree(tied.nodes, sum_.nodes, plain.root - (logs ? 1 : 0));
    push_subtree(tied.nodes, sum_.nodes, raised.root - (logs ? 1 : 0));
    push_fixed(tied.nodes, power);
    push_op(tied.nodes, logs ? Op::kPower : Op::kMultiply);
    push_op(tied.nodes, logs ? Op::kMultiply : Op::kAdd);
    if (logs) push_op(tied.nodes, Op::kLog);
    tied.close_term(plain.coefficient);
  }

  const TermSum& sum_;
  const Sensitivity& sensitivity_;
  double evidence_;
  std::vector<TermSum> found_;
};

// Formulas that lack one power or summand, or a variable that hardly varies, or that have a
// logarithm for a small power, or a sigmoid turned round.
std::vector<TermSum> plainer_forms(const TermSum& sum, const Domain& domain) {
  std::vector<TermSum> forms;
  const auto offer = [&](std::size_t node, const Tree& piece) {
    TermSum& form = forms.emplace_back(sum);
    splice(form.nodes, sum.nodes, node, piece, piece.size() - 1);
    form.relocate_roots();
  };
  for (std::size_t node = 0; node < sum.nodes.size(); ++node) {
    const Node& one = sum.nodes[node];
    if (one.op == Op::kVariable) {
      const Interval range = domain.ranges[one.variable];
      if (range.width() < 0.7 * std::abs(range.middle())) offer(node, {Node{range.middle()}});
    }
    if (is_sum(one.op)) {
      offer(node, subtree_of(sum.nodes, left_of(sum.nodes, node)));
      offer(node, subtree_of(sum.nodes, node - 1));
    }
    if (one.op == Op::kLogistic || one.op == Op::kNormal) {
      Tree mirrored = subtree_of(sum.nodes, node - 1);
      push_op(mirrored, Op::kNegate);
      offer(node - 1, mirrored);
    }
    const bool is_power = one.op == Op::kPower && sum.nodes[node - 1].op == Op::kConstant;
    if (!is_power && one.op != Op::kSqrt) continue;
    Tree base = subtree_of(sum.nodes, left_of(sum.nodes, node));
    offer(node, base);
    push_op(base, Op::kLog);
    if (is_power && std::abs(sum.nodes[node - 1].value) < 0.4) offer(node, base);
  }
  return forms;
}

// One coefficient becomes 1: alone, or with the whole rescaled, for a named factor to make up.
void add_unit_coefficients(const TermSum& sum, std::vector<Shortcut>& out) {
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    const double size = std::abs(sum.terms[term].coefficient);
    if (size == 1.0 || size == 0.0) continue;
    out.emplace_back(Shortcut{sum, true}).sum.terms[term].coefficient /= size;
    TermSum& rescaled = out.emplace_back(Shortcut{sum, true}).sum;
    for (TermSum::Term& one : rescaled.terms) one.coefficient /= size;
    rescaled.intercept /= size;
  }
}

}  // namespace

std::vector<Shortcut> shortcuts(const TermSum& sum, const Sensitivity& sensitivity, double evidence,
                                const Domain& domain, bool offers_ones) {
  std::vector<Shortcut> found;
  for (TermSum& form : Finder(sum, sensitivity, evidence).all())
    found.push_back({std::move(form), true});
  for (TermSum& form : other_fractions(sum)) found.push_back({std::move(form), false});
  for (TermSum& form : plainer_forms(sum, domain)) found.push_back({std::move(form), false});
  if (offers_ones) add_unit_coefficients(sum, found);
  return found;
}

}  // namespace legible
