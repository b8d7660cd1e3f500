// The rules of Algebra for products.
#include <cmath>

#include "formula/algebra.h"

namespace legible {

namespace {

double whole_power(double base, double exponent) {
  if (exponent == 1.0 || base == 1.0) return base;
  return exponent == -1.0 ? 1.0 / base : std::pow(base, exponent);
}

}  // namespace

void Algebra::gather_factors(const Tree& tree, std::size_t root, double exponent,
                             double& coefficient) {
  const Op op = tree[root].op;
  if (is_product(op)) {
    gather_factors(tree, left_of(tree, root), exponent, coefficient);
    gather_factors(tree, root - 1, op == Op::kMultiply ? exponent : -exponent, coefficient);
  } else if (op == Op::kSquare) {
    gather_factors(tree, root - 1, 2.0 * exponent, coefficient);
  } else {
    push_factor(read(tree, root), exponent, coefficient);
  }
}

void Algebra::push_factor(Part factor, double exponent, double& coefficient) {
  const double raised = whole_power(factor.weight, exponent);
  finite_ = finite_ && (raised != 0.0 || factor.weight == 0.0);
  coefficient = times(coefficient, raised);
  if (forms_[factor.form].op == Op::kMultiply) {
    for (std::size_t index = 0; index < forms_[factor.form].part_count; ++index) {
      const Part piece = part(factor.form, index);
      pending_.push_back({exponent * piece.weight, piece.form});
    }
  } else if (factor.form != kOne) {
    pending_.push_back({exponent, factor.form});
  }
}

// exp(a)^2 / exp(b) = exp(2 * a - b)
bool Algebra::merge_exponentials(std::size_t begin, double& coefficient) {
  const std::size_t end = pending_.size();
  double count = 0.0;
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = pending_[index];
    if (forms_[factor.form].op != Op::kExp) continue;
    // Alone below the line, it moves up if its argument has a constant to carry the sign.
    const bool rises = factor.weight < 0 && std::abs(part(factor.form, 0).weight) != 1.0;
    count += std::abs(factor.weight) + (rises ? 1.0 : 0.0);
  }
  if (count < 2.0) return false;
  double constant = 0.0;
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = pending_[index];
    if (forms_[factor.form].op != Op::kExp) continue;
    const Part argument = part(factor.form, 0);
    push_term({factor.weight * argument.weight, argument.form}, constant);
    pending_[index].weight = 0.0;
  }
  push_factor(exponential(finish_sum(end, constant)), 1.0, coefficient);
  return true;
}

// sqrt(a)^2 = a, and sqrt(a) / sqrt(b) = sqrt(a / b)
bool Algebra::merge_roots(std::size_t begin, double& coefficient) {
  const std::size_t end = pending_.size();
  std::size_t count = 0;
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = pending_[index];
    if (forms_[factor.form].op != Op::kSqrt) continue;
    ++count;
    if (std::fmod(factor.weight, 2.0) == 0.0) {
      pending_[index].weight = 0.0;
      push_factor(part(factor.form, 0), factor.weight / 2.0, coefficient);
      return true;
    }
  }
  if (count < 2) return false;
  double inner_coefficient = 1.0;
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = pending_[index];
    if (forms_[factor.form].op != Op::kSqrt) continue;
    push_factor(part(factor.form, 0), factor.weight, inner_coefficient);
    pending_[index].weight = 0.0;
  }
  push_factor(function(Op::kSqrt, finish_product(end, inner_coefficient)), 1.0, coefficient);
  return true;
}

Algebra::Raised Algebra::as_raised(Part factor) const {
  if (forms_[factor.form].op == Op::kSqrt) return {part(factor.form, 0), factor.weight / 2};
  if (const Form& form = forms_[factor.form];
      form.op == Op::kMultiply && form.part_count == 1 && part(factor.form, 0).weight == -1.0) {
    return {{1.0, part(factor.form, 0).form}, -factor.weight};
  }
  if (!has_constant_exponent(factor.form)) return {{1.0, factor.form}, factor.weight};
  return {part(factor.form, 0), factor.weight * part(factor.form, 1).weight};
}

// x * x^a = x^(a + 1), and 1 / x^a = x^-a unless that puts a simple fraction above the line.
bool Algebra::merge_powers(std::size_t begin, double& coefficient) {
  if (!operators_.has(Op::kPower)) return false;
  const std::size_t end = pending_.size();
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = pending_[index];
    const bool is_power = has_constant_exponent(factor.form);
    if (!is_power && forms_[factor.form].op != Op::kSqrt) continue;
    Raised all = as_raised(factor);
    bool changed = std::abs(factor.weight) != 1.0 ||
                   (is_power && factor.weight < 0 && !is_simple_exponent(all.exponent));
    for (std::size_t other = begin; other < end; ++other) {
      const Raised one = as_raised(pending_[other]);
      if (other == index || one.base.weight != all.base.weight ||
          forms_[one.base.form].hash != forms_[all.base.form].hash) {
        continue;
      }
      all.exponent += one.exponent;
      pending_[other].weight = 0.0;
      changed = true;
    }
    if (!changed) continue;
    pending_[index].weight = 0.0;
    push_factor(power(all.base, {all.exponent, kOne}), 1.0, coefficient);
    return true;
  }
  return false;
}

Algebra::Part Algebra::finish_product(std::size_t begin, double coefficient) {
  do {
    collect_like_parts(begin);
  } while (finite_ && (merge_exponentials(begin, coefficient) || merge_roots(begin, coefficient) ||
                       merge_powers(begin, coefficient)));
  if (pending_.size() == begin) return checked({coefficient, kOne});
  const Part first = pending_[begin];
  if (pending_.size() == begin + 1 && first.weight == 1.0) {
    pending_.pop_back();
    return checked({coefficient, first.form});
  }
  return checked({coefficient, add_form(Op::kMultiply, begin, 0.0)});
}

}  // namespace legible
