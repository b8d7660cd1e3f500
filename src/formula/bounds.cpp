#include "formula/bounds.h"

namespace legible {

namespace {

class Bounder {
 public:
  Bounder(const Algebra& algebra, const Domain& domain) : algebra_(algebra), domain_(domain) {}

  bool sound() const { return sound_; }

  Interval of(Algebra::Id id) {
    if (!sound_) return {1.0, 1.0};
    const Interval result = compute(id);
    sound_ = sound_ && result.is_finite();
    return result;
  }

 private:
  Interval of(Algebra::Part part) { return of(part.form) * part.weight; }

  Interval compute(Algebra::Id id) {
    const Algebra::Form& form = algebra_.form(id);
    if (form.op == Op::kConstant) return {1.0, 1.0};
    if (form.op == Op::kVariable) return domain_.ranges[form.variable];
    if (form.op == Op::kAdd || form.op == Op::kMultiply) return combine(id);
    const Interval x = of(algebra_.part(id, 0));
    if (is_periodic(form.op) && x.width() > domain_.widest_angle) return kWholeLine;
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
  bool sound_ = true;
};

}  // namespace

std::optional<Interval> bounds_of(const Algebra& algebra, Algebra::Id form, const Domain& domain) {
  Bounder bounder(algebra, domain);
  const Interval result = bounder.of(form);
  return bounder.sound() ? std::optional<Interval>(result) : std::nullopt;
}

}  // namespace legible
