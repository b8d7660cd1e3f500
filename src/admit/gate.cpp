#include "admit/gate.h"

#include "formula/conversion.h"

namespace legible {

namespace {

constexpr int kMostSplits = 9;

}  // namespace

Gate::Gate(const Grounds& grounds)
    : rules_(grounds.rules),
      scaling_(grounds.scaling),
      operators_(rules_.operators),
      simplifier_(rules_.operators),
      converter_(rules_.operators),
      surprises_(grounds.rows, grounds.probes) {}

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

// Most formulas that intervals refuse do have a pole, so only one in four gets a closer look.
bool Gate::is_worth_fitting() const {
  return !rules_.avoid_poles ||
         simplifier_.is_bounded(scaling_.search_domain(), hash() % 4 == 0 ? kMostSplits : 0);
}

Objection Gate::check_behaviour(const Domain& domain, const TermSum& on_search_scale) {
  if (!rules_.avoid_poles) return Objection::kNone;
  if (!simplifier_.is_bounded(domain, kMostSplits)) return Objection::kPole;
  return surprises_.find(on_search_scale);
}

Objection Gate::check_fitted(const TermSum& fitted, TermSum& out) {
  const Objection objection = check_form(fitted, out);
  return objection != Objection::kNone ? objection : check_behaviour(scaling_.search_domain(), out);
}

bool Gate::simplify(TermSum& sum) {
  if (!simplifier_.read(sum)) return false;
  simplifier_.write(sum);
  return true;
}

Objection Gate::check_finished(const TermSum& sum) {
  write_core(sum, core_);
  if (const Objection objection = check_as_written(core_); objection != Objection::kNone) {
    return objection;
  }
  // Simplified on the search scale, it has numbers that single precision can hold.
  core_to_search(scaling_, sum, converted_);
  if (!simplifier_.read(sum) || !converter_.read(converted_)) return Objection::kUndefined;
  converter_.write(converted_);
  return check_behaviour(scaling_.core_domain(), converted_);
}

}  // namespace legible
