#include "formula/algebra_writer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace legible {

namespace {
using Part = Algebra::Part;
using Id = Algebra::Id;
}  // namespace

// a - b becomes b - a at no cost, but a + b would need a minus sign.
bool AlgebraWriter::reverses_freely(Id id) const {
  const Algebra::Form& form = algebra_.form(id);
  if (form.op != Op::kAdd) return false;
  for (std::size_t index = 0; index < form.part_count; ++index) {
    if (algebra_.part(id, index).weight < 0) return true;
  }
  return form.constant < 0;
}

Id AlgebraWriter::reversible_factor(Id id) const {
  if (algebra_.form(id).op != Op::kMultiply) return reverses_freely(id) ? id : Algebra::kOne;
  for (std::size_t index = 0; index < algebra_.form(id).part_count; ++index) {
    const Part factor = algebra_.part(id, index);
    if (std::abs(factor.weight) == 1.0 && reverses_freely(factor.form)) return factor.form;
  }
  return Algebra::kOne;
}

double AlgebraWriter::write_term(Part part, Tree& out) {
  const bool reverse = part.weight < 0 && reversible_factor(part.form) != Algebra::kOne;
  const double sign = reverse ? -1.0 : 1.0;
  write({sign, part.form}, out);
  return sign * part.weight;
}

void AlgebraWriter::write(Part part, Tree& out) {
  const Algebra::Form& form = algebra_.form(part.form);
  if (part.form == Algebra::kOne) {
    push_constant(out, part.weight);
  } else if (form.op == Op::kAdd && std::abs(part.weight) == 1.0) {
    write_sum(part.form, part.weight, out);
  } else if (form.op != Op::kMultiply && part.weight == 1.0) {
    write_form(part.form, 1.0, out);
  } else {
    const std::size_t begin = factors_.size();
    if (form.op != Op::kMultiply) factors_.push_back({1.0, part.form});
    for (std::size_t index = 0; form.op == Op::kMultiply && index < form.part_count; ++index) {
      factors_.push_back(algebra_.part(part.form, index));
    }
    const Id outer =
        std::exchange(reversed_, part.weight < 0 ? reversible_factor(part.form) : Algebra::kOne);
    write_product(reversed_ == Algebra::kOne ? part.weight : -part.weight, begin, out);
    reversed_ = outer;
  }
}

void AlgebraWriter::write_form(Id id, double sign, Tree& out) {
  const Algebra::Form& form = algebra_.form(id);
  if (form.op == Op::kVariable) {
    push_variable(out, form.variable);
  } else if (form.op == Op::kAdd) {
    write_sum(id, sign, out);
  } else {
    for (std::size_t index = 0; index < form.part_count; ++index) {
      write(algebra_.part(id, index), out);
    }
    Node& last = out.back();
    if (form.op == Op::kPower && last.op == Op::kConstant)
      last.fixed = is_simple_exponent(last.value);
    push_op(out, form.op);
  }
}

void AlgebraWriter::write_sum(Id id, double scale, Tree& out) {
  const Algebra::Form& form = algebra_.form(id);
  const std::size_t count = form.part_count + (form.constant == 0.0 ? 0 : 1);
  const auto term_at = [&](std::size_t index) {
    const Part term =
        index < form.part_count ? algebra_.part(id, index) : Part{form.constant, Algebra::kOne};
    return Part{scale * term.weight, term.form};
  };
  // The first term should be positive, or else have a constant to carry its sign.
  const auto awkwardness = [&](Part term) {
    if (term.weight > 0) return 0;
    return term.form != Algebra::kOne && algebra_.is_bare(term) ? 2 : 1;
  };
  std::size_t lead = 0;
  for (std::size_t index = 1; index < count; ++index) {
    if (awkwardness(term_at(index)) < awkwardness(term_at(lead))) lead = index;
  }
  write(term_at(lead), out);
  for (std::size_t index = 0; index < count; ++index) {
    if (index == lead) continue;
    const Part term = term_at(index);
    const bool subtract =
        term.weight < 0 ? operators_.has(Op::kSubtract) : !operators_.has(Op::kAdd);
    write({subtract ? -term.weight : term.weight, term.form}, out);
    push_op(out, subtract ? Op::kSubtract : Op::kAdd);
  }
}

bool AlgebraWriter::is_raised(Part factor) const {
  const double lowest = operators_.has(Op::kSquare) ? 3.0 : 2.0;
  return operators_.has(Op::kPower) && std::abs(factor.weight) >= lowest;
}

bool AlgebraWriter::is_squared(Part factor) const {
  return operators_.has(Op::kSquare) && std::abs(factor.weight) >= 2.0 && !is_raised(factor);
}

// Squared factors share one exponent, as in (a / b)^2, which sits above the line if any does.
void AlgebraWriter::write_product(double coefficient, std::size_t begin, Tree& out) {
  const std::size_t end = factors_.size();
  bool above = false;
  bool below = false;
  double squared_side = 0.0;
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = factors_[index];
    const bool squared = is_squared(factor);
    if (squared && squared_side <= 0.0) squared_side = std::copysign(1.0, factor.weight);
    if (!squared || std::fmod(factor.weight, 2.0) != 0.0)
      (factor.weight > 0 ? above : below) = true;
  }
  const auto write_side = [&](double side, bool any_plain, bool started) {
    if (any_plain) write_factors(begin, end, side, started, out);
    if (squared_side != side) return;
    write_squared(begin, end, side, out);
    if (any_plain || started) push_op(out, Op::kMultiply);
  };

  const bool has_numerator = above || squared_side > 0;
  const bool has_constant = std::abs(coefficient) != 1.0 || !has_numerator;
  if (has_constant) push_constant(out, coefficient);
  write_side(1.0, above, has_constant);
  if (!has_constant && coefficient < 0) push_op(out, Op::kNegate);
  if (below || squared_side < 0) {
    write_side(-1.0, below, false);
    push_op(out, Op::kDivide);
  }
  factors_.resize(begin);
}

void AlgebraWriter::write_factors(std::size_t begin, std::size_t end, double side, bool started,
                                  Tree& out) {
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = factors_[index];
    const double exponent = side * factor.weight;
    if (exponent < 0) continue;
    const bool raised = is_raised(factor);
    const double repeats = is_squared(factor) ? std::fmod(exponent, 2.0) : exponent;
    for (int copy = 0; copy < (raised ? 1 : static_cast<int>(repeats)); ++copy) {
      write_form(factor.form, factor.form == reversed_ ? -1.0 : 1.0, out);
      if (raised) {
        push_fixed(out, exponent);
        push_op(out, Op::kPower);
      }
      if (std::exchange(started, true)) push_op(out, Op::kMultiply);
    }
  }
}

void AlgebraWriter::write_squared(std::size_t begin, std::size_t end, double side, Tree& out) {
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = factors_[index];
    if (is_squared(factor)) factors_.push_back({side * std::trunc(factor.weight / 2), factor.form});
  }
  write_product(1.0, end, out);
  push_op(out, Op::kSquare);
}

}  // namespace legible
