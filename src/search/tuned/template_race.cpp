// The general path of Race: each group is fitted alone, and the first decides whether the others
// are worth fitting.
#include <algorithm>
#include <cmath>

#include "fit/group_fit.h"
#include "formula/conversion.h"
#include "search/tuned/race.h"
#include "support/bits.h"

namespace legible {

namespace {

constexpr std::size_t kGroupsSearched = 10;
constexpr std::size_t kRowsOfGroup = 96;
constexpr std::size_t kRowsWithoutGroups = 512;
constexpr std::size_t kPreciseRows = 2048;
constexpr double kLargestSingleOutcome = 1e18;
constexpr double kGroupTolerance = 2e-3;

class TemplateRace final : public Race {
 public:
  TemplateRace(const Problem& problem, const SearchRows& rows, const Score& score)
      : problem_(problem),
        pattern_(problem.pattern),
        score_(score),
        gate_({problem.spec.rules, problem.scaling, rows.sample, problem.probes, 1.0}),
        fitter_(*rows.segments, problem) {}

  bool has_rows_for(const Filling& model) const override {
    return model.count_free() - model.named.size() <=
           std::max(3 * model.holes.size(), fitter_.rows().median_rows() / 2);
  }

  Result run(Individual& child, Origin origin, const Individual* parent, double limit,
             Random& random) override {
    Filling raw = on_core_scale(problem_.scaling, child.model);
    const Rules& rules = problem_.spec.rules;
    if (rules.units.any() || !rules.uses.empty()) {
      const Objection objection = gate_.check_meaning(as_formula(pattern_, raw));
      if (objection != Objection::kNone) return {kUnfit, objection};
    }
    fitter_.load(fill_template(pattern_, raw));
    SeparateFit groups(fitter_);
    const double error = fit(groups, child, origin, parent, limit, random);
    if (!(error < limit)) return {limit};
    store_values(groups.solution().values.data(), raw);
    const TermSum formula = as_formula(pattern_, raw);
    const Objection objection = gate_.check_unfinished(formula);
    if (objection != Objection::kNone) return {limit, objection};

    store_values(groups.solution().values.data(), child.model);
    child.error = std::max(error, pattern_.holes.empty() ? 0.0 : 1e-22) *
                  std::pow(1.0001, distance_from_starts(pattern_, raw));
    child.numbers_with_units = gate_.numbers_with_units();
    child.description = score_.estimate(formula, child.error, child.numbers_with_units);
    // Without a hole, the population holds different optima.
    if (pattern_.holes.empty())
      child.structure = scramble(bits_of(std::round(200 * std::log(std::max(error, 1e-300)))));
    return {child.error};
  }

 private:
  // With groups, the error allows for the degrees of freedom that their values use up.
  double fit(SeparateFit& groups, Individual& child, Origin origin, const Individual* parent,
             double limit, Random& random) const {
    const bool has_groups = fitter_.rows().segments.size() > 1;
    const bool has_holes = !pattern_.holes.empty();
    const double used = static_cast<double>(fitter_.equation().values.size()) /
                        static_cast<double>(fitter_.rows().median_rows());
    const double spare = has_groups ? std::max(0.02, 1.0 - used) : 1.0;
    // The first group is easier or harder than the rest much as it was for the parent.
    double first_limit = limit;
    if (has_groups && parent != nullptr) {
      first_limit = 1.5 * std::clamp(parent->screen_errors[0] / parent->error, 0.1, 5.0) *
                    (has_holes ? limit : parent->error);
    }
    const int steps = !has_holes ? 25 : origin == Origin::kGiven ? 20 : 5;
    const int retries = origin == Origin::kGiven ? 9 : parent == nullptr ? 0 : has_holes ? 1 : 3;
    const EquationFitter::Effort effort =
        has_holes ? EquationFitter::Effort{steps, kGroupTolerance, true, first_limit * spare}
                  : EquationFitter::Effort{steps, 1e-5, true};
    child.screen_errors[0] = groups.fit_first(effort) / spare;
    if (!(child.screen_errors[0] < first_limit)) return kUnfit;
    return groups.fit_others({steps + 2, kGroupTolerance, retries, limit * spare}, random) / spare;
  }

  const Problem& problem_;
  const Template& pattern_;
  const Score& score_;
  Gate gate_;
  EquationFitter fitter_;
};

}  // namespace

SearchRows::SearchRows(const Problem& problem)
    : sample(problem.search_data<float>(problem.sample.rows.size())),
      precise(problem.search_data<double>(kPreciseRows)) {
  if (problem.spec.family.traits.is_relative) {
    const double* const outcome = precise.outcome.data();
    exceeds_single = std::any_of(outcome, outcome + precise.rows, [](double value) {
      return std::abs(value) > kLargestSingleOutcome;
    });
  }
  if (problem.is_plain()) return;
  const Template& pattern = problem.pattern;
  const InstructionSet instruction_set = problem.spec.instruction_set;
  if (problem.spec.groups > 1)
    segments.emplace(problem.training, pattern.columns_read(), kGroupsSearched, kRowsOfGroup,
                     instruction_set);
  // Groups that are too small to fit a template's constants alone find them together.
  if (!segments || (pattern.holes.empty() && segments->median_rows() < pattern.named.size() + 2)) {
    Table pooled = problem.sample;
    pooled.groups = nullptr;
    segments.emplace(pooled, pattern.columns_read(), 1, kRowsWithoutGroups, instruction_set);
  }
  Table first = problem.sample;
  first.rows = rows_by_group(first).front();
  first.rows.resize(std::min(first.rows.size(), kRowsWithoutGroups));
  group = problem.search_data<float>(first);
}

std::unique_ptr<Race> make_template_race(const Problem& problem, const SearchRows& rows,
                                         const Score& score) {
  return std::make_unique<TemplateRace>(problem, rows, score);
}

}  // namespace legible
