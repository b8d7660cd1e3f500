#include "admit/gate.h"

#include <algorithm>
#include <set>

#include "formula/conversion.h"

namespace legible {

namespace {

constexpr int kMostSplits = 9;

bool uses_all(const Rules& rules, const Tree& nodes) {
  return std::all_of(rules.uses.begin(), rules.uses.end(), [&](const auto& columns) {
    return std::any_of(nodes.begin(), nodes.end(), [&](const Node& node) {
      return node.op == Op::kVariable &&
             std::find(columns.begin(), columns.end(), node.variable) != columns.end();
    });
  });
}

// A fitted constant can put a pole between the few values of a variable, and still fit exactly.
bool has_real_poles(const Tree& nodes, const Dataset<float>& data) {
  constexpr std::size_t kEnoughValues = 30;
  const auto is_fitted = [](const Node& node) { return is_free(node) && node.value != 1.0; };
  if (std::none_of(nodes.begin(), nodes.end(), is_fitted)) return true;
  return std::all_of(nodes.begin(), nodes.end(), [&](const Node& node) {
    if (node.op != Op::kVariable) return true;
    const float* const values = data.columns[node.variable].data();
    return std::set<float>(values, values + std::min(data.rows, 4 * kEnoughValues)).size() >=
           kEnoughValues;
  });
}

OpSet operators_of_law(const Rules& rules) {
  OpSet operators = rules.operators;
  if (rules.of_law.allows_inverse_sines) {
    operators.add(Op::kAsin);
    operators.add(Op::kAcos);
  }
  return operators;
}

Domain without_zero_ends(Domain domain) {
  for (Interval& range : domain.ranges) {
    if (range.low == 0.0) range.low = 1e-6 * range.high;
    if (range.high == 0.0) range.high = 1e-6 * range.low;
  }
  return domain;
}

}  // namespace

Objection check_printed(const Rules& rules, const Tree& formula, double miss) {
  if (!uses_all(rules, formula)) return Objection::kUnused;
  return proves_shapes(rules.shapes, formula, miss) ? Objection::kNone : Objection::kShape;
}

Gate::Gate(const GateContext& context, const TargetScale& target_scale)
    : rules_(context.rules),
      scaling_(context.scaling),
      rows_(context.rows),
      outcome_unit_(context.outcome_unit),
      target_scale_(target_scale),
      operators_(rules_.operators),
      operators_of_law_(operators_of_law(rules_)),
      simplifier_(rules_.operators),
      converter_(rules_.operators),
      artefacts_(context.rows, context.probes),
      dimensions_(rules_.units) {
  if (!rules_.shapes.bends.empty()) screen_.emplace(rules_.shapes, context.rows);
}

// A filled template comes as one term, with no coefficient that could take up a unit.
std::optional<int> Gate::count_inner_units(const TermSum& sum) {
  const Unit outcome = rules_.units.outcome.power(target_scale_.power);
  const bool is_whole = rules_.units.has_template && !sum.has_intercept && sum.terms.size() == 1 &&
                        sum.terms.front().coefficient == 1.0;
  return is_whole ? dimensions_.count(sum.nodes, outcome) : dimensions_.count(sum, outcome);
}

Objection Gate::check_meaning(const TermSum& sum) {
  if (!uses_all(rules_, sum.nodes)) return Objection::kUnused;
  if (!rules_.units.any()) return Objection::kNone;
  const std::optional<int> count = count_inner_units(sum);
  numbers_with_units_ = count.value_or(0);
  return count ? Objection::kNone : Objection::kUnits;
}

int Gate::count_units(const TermSum& sum) {
  if (!rules_.units.any()) return 0;
  const bool in_intercept = sum.has_intercept && !rules_.units.outcome.is_pure();
  return count_inner_units(sum).value_or(0) + (in_intercept ? 1 : 0);
}

int Gate::max_size() const {
  return is_law_ ? std::max(rules_.max_size, rules_.of_law.max_size) : rules_.max_size;
}

Objection Gate::check_as_written(const Tree& core) {
  features_ = counter_.count(core);
  if (trusts_forms_) return Objection::kNone;
  if (features_.size > max_size()) return Objection::kTooLarge;
  return (is_law_ ? operators_of_law_ : operators_).cover(core) ? Objection::kNone
                                                                : Objection::kOperator;
}

Objection Gate::check_form(const TermSum& draft, TermSum& out) {
  if (!simplifier_.read(draft)) return Objection::kUndefined;
  simplifier_.write(out);
  if (out.terms.empty()) return Objection::kConstant;
  // A part whose scale underflows would vanish from the core, and could grow unseen.
  if (out.nodes.size() > 2 * static_cast<std::size_t>(max_size())) return Objection::kTooLarge;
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
  const Objection objection = check_as_written(core_);
  return objection != Objection::kNone ? objection : check_meaning(converted_);
}

// Most formulas that intervals refuse do have a pole, so only one in four gets a closer look.
bool Gate::is_worth_fitting() const {
  const bool as_if_exact = hash() % 8 == 0;
  return !rules_.avoid_poles || (is_law_ && rules_.of_law.allows_poles) ||
         simplifier_.is_bounded(
             as_if_exact ? scaling_.tight_search_domain() : scaling_.search_domain(),
             hash() % 4 == 0 ? kMostSplits : 0, as_if_exact);
}

Objection Gate::check_behaviour(const Domain& domain, const TermSum& on_search_scale) {
  if (screen_ &&
      screen_->refutes(on_search_scale, target_scale_.direction, target_scale_.power == 1.0)) {
    return Objection::kShape;
  }
  if (!rules_.avoid_poles || rules_.is_piecewise) return Objection::kNone;
  const bool is_bounded =
      rules_.may_diverge_at_zero
          ? simplifier_.is_bounded(without_zero_ends(domain), kMostSplits, is_exact_)
          : simplifier_.is_bounded(domain, kMostSplits, is_exact_);
  if (!is_bounded) {
    const bool is_real =
        is_law_ && rules_.of_law.allows_poles && has_real_poles(on_search_scale.nodes, rows_);
    return is_real ? Objection::kNone : Objection::kPole;
  }
  return artefacts_.find(on_search_scale);
}

Objection Gate::check_fitted(const TermSum& fitted, TermSum& out) {
  const Objection objection = check_form(fitted, out);
  if (objection != Objection::kNone) return objection;
  return check_behaviour(is_exact_ ? scaling_.tight_search_domain() : scaling_.search_domain(),
                         out);
}

bool Gate::simplify(TermSum& sum) {
  if (!simplifier_.read(sum)) return false;
  simplifier_.write(sum);
  return true;
}

bool Gate::has_shapes(const TermSum& sum) {
  if (!rules_.shapes.any()) return true;
  core_to_raw(scaling_, sum, converted_);
  converted_.intercept *= outcome_unit_;
  for (TermSum::Term& term : converted_.terms) term.coefficient *= outcome_unit_;
  write_formula(converted_, core_);
  return check_printed(rules_, core_) == Objection::kNone;
}

Objection Gate::check_finished(const TermSum& sum) {
  const Objection objection = check_unfinished(sum);
  return objection != Objection::kNone || has_shapes(sum) ? objection : Objection::kShape;
}

Objection Gate::check_unfinished(const TermSum& sum) {
  if (const Objection objection = check_meaning(sum); objection != Objection::kNone)
    return objection;
  write_core(sum, core_);
  if (const Objection objection = check_as_written(core_); objection != Objection::kNone) {
    return objection;
  }
  // Simplified on the search scale, it has numbers that single precision can hold.
  core_to_search(scaling_, sum, converted_);
  if (!simplifier_.read(sum) || !converter_.read(converted_)) return Objection::kUndefined;
  converter_.write(converted_);
  return check_behaviour(is_exact_ ? scaling_.tight_core_domain() : scaling_.core_domain(),
                         converted_);
}

}  // namespace legible
