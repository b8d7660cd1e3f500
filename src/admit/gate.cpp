#include "admit/gate.h"

#include "formula/conversion.h"

namespace legible {

Gate::Gate(const Rules& rules, const Scaling& scaling)
    : rules_(rules),
      scaling_(scaling),
      operators_(rules.notation.operators),
      simplifier_(rules.notation),
      converter_(rules.notation) {}

Objection Gate::check_as_written(const Tree& core) {
  features_ = counter_.count(core);
  if (features_.size > rules_.max_size) return Objection::kTooLarge;
  return operators_.cover(core) ? Objection::kNone : Objection::kOperator;
}

Objection Gate::check_form(const TermSum& draft, TermSum& out) {
  if (!simplifier_.read(draft)) return Objection::kUndefined;
  simplifier_.write(out);
  if (out.terms.empty()) return Objection::kConstant;
  if (is_rescaled(scaling_, out.nodes)) {
    search_to_core(scaling_, out, converted_);
    if (!converter_.read(converted_)) return Objection::kUndefined;
    converter_.write(converted_);
  } else {
    converted_ = out;
  }
  // Whatever the coefficients are now, fitting will make them distinct.
  for (std::size_t term = 0; term < converted_.terms.size(); ++term) {
    converted_.terms[term].coefficient = static_cast<double>(term + 1);
  }
  write_core(converted_, core_);
  return check_as_written(core_);
}

Objection Gate::check_poles(const Domain& domain) const {
  return !rules_.avoid_poles || simplifier_.is_bounded(domain) ? Objection::kNone
                                                               : Objection::kPole;
}

Objection Gate::check_behaviour() const { return check_poles(scaling_.search_domain()); }

Objection Gate::check_fitted(const TermSum& fitted, TermSum& out) {
  const Objection objection = check_form(fitted, out);
  return objection != Objection::kNone ? objection : check_behaviour();
}

Objection Gate::check_finished(TermSum& sum) {
  if (!simplifier_.read(sum)) return Objection::kUndefined;
  simplifier_.write(sum);
  write_core(sum, core_);
  const Objection objection = check_as_written(core_);
  return objection != Objection::kNone ? objection : check_poles(scaling_.core_domain());
}

}  // namespace legible
