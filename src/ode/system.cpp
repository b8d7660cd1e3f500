#include "ode/system.h"

#include <algorithm>
#include <utility>

#include "formula/natural.h"
#include "support/bits.h"
#include "support/random.h"

namespace legible::ode {

namespace {

// Adds `number * shape` to a sum, or subtracts it. The free constants of the shape become the
// variables from `inner` on.
void push_use(Tree& sum, Tree shape, std::size_t number, std::size_t inner, bool is_negative,
              bool shows_signs) {
  const bool is_first = sum.empty();
  for (Node& node : shape) {
    if (is_free(node)) node.variable = static_cast<std::uint32_t>(inner++);
  }
  // The coefficient is the first node.
  Tree product;
  push_with_factor(product, shape, shape.size() - 1, is_first && is_negative ? -2.0 : 2.0);
  product.front().variable = static_cast<std::uint32_t>(number);
  if (shows_signs) move_signs_out(product);
  for (const Node& node : product) {
    if (!is_free(node)) {
      push_node(sum, node);
      continue;
    }
    push_variable(sum, node.variable);
    if (node.value < 0 && (shows_signs || node.variable == number)) push_op(sum, Op::kNegate);
  }
  if (!is_first) push_op(sum, is_negative ? Op::kSubtract : Op::kAdd);
}

std::vector<Tree> write_holes(const Form& form, const System& system, Writing writing) {
  const bool shows_signs = writing == Writing::kForReading;
  std::vector<Tree> sums(form.holes.size());
  std::size_t next = 0;
  // Gains come before losses.
  for (const bool writes_losses : {false, true}) {
    next = form.columns + system.named.size();
    for (const Term& term : system.terms) {
      const std::size_t first = next;
      const auto is_own = [](const Use& use) { return use.tie == 0.0; };
      const std::size_t inner = first + std::count_if(term.uses.begin(), term.uses.end(), is_own);
      for (const Use& use : term.uses) {
        const double value = (is_own(use) ? use : term.uses.front()).coefficient.value;
        const std::size_t number = is_own(use) ? next++ : first;
        if (writes_losses == ((use.tie < 0) != (shows_signs && value < 0)))
          push_use(sums[use.hole], term.tree(), number, inner, writes_losses, shows_signs);
      }
      next += term.inner.size();
    }
  }
  for (Tree& sum : sums) {
    if (sum.empty()) push_fixed(sum, 0.0);
    if (writing != Writing::kWithHoles) continue;
    push_variable(sum, next++);
    push_op(sum, Op::kAdd);
  }
  return sums;
}

}  // namespace

void Number::scale(double factor) {
  value *= factor;
  for (double& own : by_series) own *= factor;
}

Term::Term(Tree tree, std::size_t hole, double coefficient)
    : shape(std::move(tree)), uses{{hole, {coefficient}}} {
  // Only a shift may change its sign, so that no pole crosses the data.
  for (std::size_t node = 0; node + 1 < shape.size(); ++node) {
    if (is_free(shape[node]))
      inner.push_back({shape[node].value, {}, shape[node + 1].op != Op::kSubtract});
  }
}

Tree Term::tree() const {
  Tree out = shape;
  auto number = inner.begin();
  for (Node& node : out) {
    if (is_free(node)) node.value = (number++)->value;
  }
  return out;
}

bool Term::differs() const {
  return std::any_of(inner.begin(), inner.end(), [](const Number& one) { return one.differs(); }) ||
         std::any_of(uses.begin(), uses.end(),
                     [](const Use& use) { return use.tie == 0.0 && use.coefficient.differs(); });
}

bool Term::is_tied() const {
  return std::any_of(uses.begin(), uses.end(), [](const Use& use) { return use.tie != 0.0; });
}

void Term::untie() {
  for (Use& use : uses) {
    if (use.tie == 0.0) continue;
    use.coefficient = uses.front().coefficient;
    use.coefficient.scale(std::exchange(use.tie, 0.0));
  }
}

std::size_t System::count_numbers() const {
  std::size_t count = 0;
  for_each_number(*this, [&](const Number& /*number*/, Role /*role*/) { ++count; });
  return count;
}

std::uint64_t System::structure() const {
  std::uint64_t hash = 0;
  for (const Number& number : named) hash = hash_combine(hash, number.by_series.size());
  for (const Term& term : terms) {
    std::uint64_t own = structure_of(term.shape);
    for (const Number& number : term.inner) own = hash_combine(own, number.by_series.size());
    for (const Use& use : term.uses) {
      const Number& coefficient = (use.tie == 0.0 ? use : term.uses.front()).coefficient;
      own += hash_combine(use.hole, coefficient.by_series.size()) + bits_of(use.tie);
    }
    hash += scramble(own);
  }
  return hash;
}

void System::remove_use(std::size_t term, std::size_t use) {
  std::vector<Use>& uses = terms[term].uses;
  if (use == 0) terms[term].untie();
  uses.erase(uses.begin() + static_cast<std::ptrdiff_t>(use));
  if (uses.empty()) terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(term));
}

void System::add(Term term) {
  const std::uint64_t hash = exact_hash(term.tree());
  const auto same = std::find_if(terms.begin(), terms.end(), [&](const Term& other) {
    return exact_hash(other.tree()) == hash;
  });
  if (same == terms.end()) {
    terms.push_back(std::move(term));
    return;
  }
  term.untie();
  for (const Use& use : term.uses) {
    const auto is_there = [&](const Use& other) { return other.hole == use.hole; };
    if (std::none_of(same->uses.begin(), same->uses.end(), is_there)) same->uses.push_back(use);
  }
}

std::vector<double> values_of(const System& system, std::size_t series) {
  std::vector<double> values;
  for_each_number(system, [&](const Number& number, Role /*role*/) {
    values.push_back(number.differs() ? number.by_series[series] : number.value);
  });
  return values;
}

std::uint64_t structure_of(const Tree& shape) {
  Tree blank = shape;
  for (Node& node : blank) {
    if (is_free(node)) node = {0.0, 0, 1, Op::kConstant, false};
  }
  return exact_hash(blank);
}

std::vector<Tree> write_rates(const Form& form, const System& system, Writing writing) {
  const std::vector<Tree> sums = write_holes(form, system, writing);
  const std::size_t first_hole = form.columns + form.named.size();
  std::vector<Tree> rates;
  for (const Tree& pattern : form.rates) {
    Tree& rate = rates.emplace_back();
    for (const Node& node : pattern) {
      if (node.op == Op::kVariable && node.variable >= first_hole) {
        const Tree& sum = sums[node.variable - first_hole];
        push_subtree(rate, sum, sum.size() - 1);
      } else {
        push_node(rate, node);
      }
    }
  }
  return rates;
}

}  // namespace legible::ode
