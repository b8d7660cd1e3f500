#include "formula/bounds.h"

#include <algorithm>

namespace legible {

namespace {

class Bounder {
 public:
  Bounder(const Algebra& algebra, const Domain& domain, bool trusts_roots)
      : algebra_(algebra), domain_(domain), trusts_roots_(trusts_roots) {}

  // Halves the variables that occur more than once, in turn, since only they cause overestimates,
  // and those that bound another.
  bool holds_in_parts(Algebra::Id id, int splits) {
    sound_ = true;
    of(id);
    if (sound_ || splits == 0) return sound_;
    if (!has_box_) find_repeated(id);
    if (box_.empty()) return false;
    const std::size_t side = static_cast<std::size_t>(splits) % box_.size();
    const Interval whole = box_[side].range;
    const bool spans_decades = whole.low > 0 && whole.high > 30 * whole.low;
    const double middle =
        spans_decades ? std::sqrt(whole.low) * std::sqrt(whole.high) : whole.middle();
    box_[side].range = {whole.low, middle};
    const bool lower = holds_in_parts(id, splits - 1);
    box_[side].range = {middle, whole.high};
    const bool both = lower && holds_in_parts(id, splits - 1);
    box_[side].range = whole;
    return both;
  }

  bool sound() const { return sound_; }

  Interval of(Algebra::Id id) {
    if (!sound_) return {1.0, 1.0};
    const Interval result = compute(id);
    sound_ = sound_ && result.is_finite();
    return result;
  }

 private:
  struct Side {
    std::uint32_t variable;
    Interval range;
    bool repeated;
  };

  Interval range_of(std::size_t variable) const {
    Interval range = side_of(variable);
    for (const Domain::Order& order : domain_.orders) {
      if (order.greater != variable) continue;
      range.low = std::max(range.low, order.slope * side_of(order.lesser).low + order.gap);
      range.high = std::max(range.high, range.low);
    }
    return range;
  }

  Interval side_of(std::size_t variable) const {
    for (const Side& side : box_) {
      if (side.variable == variable) return side.range;
    }
    return domain_.ranges[variable];
  }

  void count_variables(Algebra::Id id) {
    const Algebra::Form& form = algebra_.form(id);
    for (std::size_t index = 0; index < form.part_count; ++index) {
      count_variables(algebra_.part(id, index).form);
    }
    if (form.op != Op::kVariable) return;
    for (Side& side : box_) {
      if (side.variable != form.variable) continue;
      side.repeated = true;
      return;
    }
    box_.push_back({form.variable, domain_.ranges[form.variable], false});
  }

  void find_repeated(Algebra::Id id) {
    count_variables(id);
    for (const Domain::Order& order : domain_.orders) {
      const bool is_used = std::any_of(box_.begin(), box_.end(), [&](const Side& side) {
        return side.variable == order.greater;
      });
      for (Side& side : box_)
        side.repeated = side.repeated || (is_used && side.variable == order.lesser);
    }
    box_.erase(
        std::remove_if(box_.begin(), box_.end(), [](const Side& side) { return !side.repeated; }),
        box_.end());
    has_box_ = true;
  }

  Interval of(Algebra::Part part) { return of(part.form) * part.weight; }

  Interval compute(Algebra::Id id) {
    const Algebra::Form& form = algebra_.form(id);
    if (form.op == Op::kConstant) return {1.0, 1.0};
    if (form.op == Op::kVariable) return range_of(form.variable);
    if (form.op == Op::kAdd || form.op == Op::kMultiply) return combine(id);
    Interval x = of(algebra_.part(id, 0));
    if (trusts_roots_ && form.op == Op::kSqrt) x = {std::max(x.low, 0.0), std::max(x.high, 0.0)};
    const Interval y = is_binary(form.op) ? of(algebra_.part(id, 1)) : x;
    return sound_ ? entry_of(form.op).calculus.bounds(x, y) : kWholeLine;
  }

  Interval combine(Algebra::Id id) {
    const Algebra::Form& form = algebra_.form(id);
    const double start = form.op == Op::kAdd ? form.constant : 1.0;
    Interval result{start, start};
    for (std::size_t index = 0; index < form.part_count; ++index) {
      const Algebra::Part part = algebra_.part(id, index);
      if (form.op == Op::kAdd) {
        result = result + of(part);
      } else {
        const Interval factor = whole_power(of(part.form), part.weight);
        if (!factor.is_finite()) return kWholeLine;
        result = result * factor;
      }
    }
    return result;
  }

  const Algebra& algebra_;
  const Domain& domain_;
  bool trusts_roots_;
  bool sound_ = true;
  bool has_box_ = false;
  std::vector<Side> box_;
};

}  // namespace

bool stays_bounded(const Algebra& algebra, Algebra::Id form, const Domain& domain, int splits,
                   bool trusts_roots) {
  return Bounder(algebra, domain, trusts_roots).holds_in_parts(form, splits);
}

std::optional<Interval> bounds_of(const Algebra& algebra, Algebra::Id form, const Domain& domain) {
  Bounder bounder(algebra, domain, false);
  const Interval result = bounder.of(form);
  return bounder.sound() ? std::optional<Interval>(result) : std::nullopt;
}

}  // namespace legible
