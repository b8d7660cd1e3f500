#include "search/tuned/transform.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

// Over a narrower range than this share of its mean, every transformation is nearly a straight
// line.
constexpr double kLeastSpread = 0.1;

double transform(Transform::Kind kind, double value) {
  switch (kind) {
    case Transform::Kind::kLog:
      return std::log(value);
    case Transform::Kind::kReciprocal:
      return 1.0 / value;
    case Transform::Kind::kSquare:
      return value * value;
    default:
      return value;
  }
}

std::size_t count_logs(const TermSum& sum) {
  return static_cast<std::size_t>(std::count_if(
      sum.terms.begin(), sum.terms.end(),
      [&](const TermSum::Term& term) { return sum.nodes[term.root].op == Op::kLog; }));
}

}  // namespace

Table Transform::table() const { return {{}, {values_.data()}, places_}; }

Transform::Transform(Kind kind, const Problem& problem, double unit) : kind_(kind) {
  for (const WeightedRow& row : problem.sample.rows) {
    places_.push_back({static_cast<std::uint32_t>(values_.size()), row.weight});
    values_.push_back(transform(kind, problem.sample.outcome[row.index] / unit));
  }
  Family family = problem.spec.family;
  family.intercept = true;
  // A relative error is a constant one in the logarithm.
  if (family.traits.is_relative && kind == Kind::kLog) family = {};
  target_ = kind == Kind::kIdentity
                ? problem.target
                : choose_target(family, table(), table(), problem.spec.instruction_set);
  if (kind == Kind::kIdentity) return;
  const double power = kind == Kind::kLog ? 0.0 : kind == Kind::kSquare ? 2.0 : -1.0;
  target_.target_scale = {power, std::copysign(1.0, power < 0 ? -unit : unit)};
}

std::vector<Transform> Transform::all_for(const Problem& problem) {
  std::vector<Transform> transforms{Transform(Kind::kIdentity, problem, 1.0)};
  const Family& family = problem.spec.family;
  if (!problem.is_plain() || family.link != Link::kIdentity || !family.has_scale() ||
      problem.sample.offset != nullptr) {
    return transforms;
  }
  const Summary outcome = summarise(problem.sample.outcome, problem.sample.rows);
  const bool one_sign = outcome.range.low > 0 || outcome.range.high < 0;
  if (!one_sign || outcome.sd < kLeastSpread * std::abs(outcome.mean)) return transforms;
  for (const auto& [kind, inverse] :
       {std::pair(Kind::kLog, Op::kExp), std::pair(Kind::kReciprocal, Op::kDivide),
        std::pair(Kind::kSquare, Op::kSqrt)}) {
    if (!problem.spec.rules.operators.has(inverse) ||
        !problem.spec.switches.is_on(kNames.at(static_cast<std::size_t>(kind) - 1)))
      continue;
    const double unit = family.traits.is_relative
                            ? std::copysign(problem.target.view.scale, outcome.mean)
                            : outcome.mean;
    Transform one(kind, problem, unit);
    if (std::isnormal(one.target_.view.scale)) transforms.push_back(std::move(one));
  }
  return transforms;
}

template <typename T>
void Transform::apply_to(Dataset<T>& data) const {
  for (std::size_t row = 0; row < data.rows; ++row) {
    data.target.data()[row] =
        static_cast<T>(data.root_weights.data()[row] * target_.view.of(values_[row]));
  }
  Table first = table();
  first.rows.resize(data.rows);
  if (!target_.family.is_least_squares()) add_outcome(data, first, target_.view);
}

template void Transform::apply_to(Dataset<float>&) const;
template void Transform::apply_to(Dataset<double>&) const;

// The intercept moves inside the inverse function, where it costs nodes, so it is tried both ways.
void Transform::undo(const TermSum& fitted, std::vector<TermSum>& out) const {
  if (kind_ == Kind::kIdentity) return out.push_back(fitted);
  TermSum inner = fitted;
  for (TermSum::Term& term : inner.terms) term.coefficient *= target_.view.scale;
  if (kind_ == Kind::kLog && inner.terms.size() == count_logs(inner)) {
    // A product of powers, whose exponents are most often halves.
    TermSum rounded = inner;
    for (TermSum::Term& term : rounded.terms)
      term.coefficient = std::round(2 * term.coefficient) / 2;
    rounded.intercept = 0.0;
    write_formula(rounded, out.emplace_back().nodes);
    push_op(out.back().nodes, Op::kExp);
    out.back().close_term(1.0);
  }
  for (const double intercept : {fitted.intercept * target_.view.scale + target_.view.shift, 0.0}) {
    inner.intercept = intercept;
    TermSum& outer = out.emplace_back();
    write_formula(inner, outer.nodes);
    if (kind_ == Kind::kReciprocal) {
      outer.nodes.insert(outer.nodes.begin(), Node{1.0});
      push_op(outer.nodes, Op::kDivide);
    } else {
      push_op(outer.nodes, kind_ == Kind::kLog ? Op::kExp : Op::kSqrt);
    }
    outer.close_term(1.0);
  }
}

}  // namespace legible
