#include "search/link.h"

#include <cmath>

namespace legible {

namespace {

// Over a narrower range than this share of its mean, every link is nearly a straight line.
constexpr double kLeastSpread = 0.1;

double transform(Link::Kind kind, double value) {
  switch (kind) {
    case Link::Kind::kLog:
      return std::log(value);
    case Link::Kind::kReciprocal:
      return 1.0 / value;
    case Link::Kind::kSquare:
      return value * value;
    default:
      return value;
  }
}

}  // namespace

Link::Link(Kind kind, const Table& sample, double unit) : kind_(kind) {
  std::vector<WeightedRow> places;
  for (const WeightedRow& row : sample.rows) {
    places.push_back({static_cast<std::uint32_t>(values_.size()), row.weight});
    values_.push_back(transform(kind, sample.outcome[row.index] / unit));
  }
  const Summary summary = summarise({values_.data()}, places);
  standardised_ = {0, summary.mean, summary.sd};
}

std::vector<Link> Link::all_for(const Problem& problem) {
  std::vector<Link> links{Link(Kind::kIdentity, problem.sample, 1.0)};
  const Summary outcome = summarise(problem.sample.outcome, problem.sample.rows);
  const bool one_sign = outcome.range.low > 0 || outcome.range.high < 0;
  if (!one_sign || outcome.sd < kLeastSpread * std::abs(outcome.mean)) return links;
  for (const auto& [kind, inverse] :
       {std::pair(Kind::kLog, Op::kExp), std::pair(Kind::kReciprocal, Op::kDivide),
        std::pair(Kind::kSquare, Op::kSqrt)}) {
    if (!problem.settings.operators.has(inverse)) continue;
    Link link(kind, problem.sample, outcome.mean);
    if (std::isnormal(link.standardised_.scale)) links.push_back(std::move(link));
  }
  return links;
}

void Link::aim(Dataset<float>& data) const {
  for (std::size_t row = 0; row < data.rows; ++row) {
    data.target.data()[row] =
        static_cast<float>(data.root_weights.data()[row] * standardised_.of(values_[row]));
  }
}

// The intercept moves inside the inverse function, where it costs nodes, so it is tried both ways.
void Link::undo(const TermSum& fitted, std::vector<TermSum>& out) const {
  TermSum inner = fitted;
  for (TermSum::Term& term : inner.terms) term.coefficient *= standardised_.scale;
  for (const double intercept :
       {fitted.intercept * standardised_.scale + standardised_.shift, 0.0}) {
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
