#include "search/tuned/breeder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "support/denormals.h"

namespace legible {

namespace {

constexpr int kMostTries = 6;
constexpr int kMostCuts = 2;
constexpr double kSecondMutationRate = 0.1;
constexpr std::size_t kFirstScreenRows = 128;
constexpr std::size_t kScreenGrowth = 8;
// How far above the admission limit a child may be on each screen, for the luck of its rows.
constexpr std::array<double, kMostScreens> kScreenMargins = {1.08, 1.01};
constexpr double kTuningTolerance = 0.003;
constexpr int kStepsOnFirstScreen = 5;
constexpr int kStepsLater = 3;
constexpr int kStepsForGiven = 40;
// What single precision leaves uncertain in an error that was solved for from scratch.
constexpr double kColdSlack = 3e-6;

// A screen is worth its cost only if it has little more than half of the rows.
std::vector<std::size_t> choose_screens(std::size_t rows) {
  std::vector<std::size_t> screens;
  for (std::size_t count = kFirstScreenRows; screens.size() < kMostScreens && count * 9 < rows * 5;
       count *= kScreenGrowth) {
    screens.push_back(count);
  }
  return screens;
}

}  // namespace

TunedBreeder::TunedBreeder(const Problem& problem, const Dataset<float>& data, const Target& target,
                           const Penalty& penalty, const FitnessCache& cache,
                           std::optional<DimensionRepair> repair)
    : problem_(problem),
      penalty_(penalty),
      data_(data),
      cache_(cache),
      screen_rows_(choose_screens(data.rows)),
      repair_(std::move(repair)),
      mutator_(data, target, problem.spec.rules.operators, repair_ ? &*repair_ : nullptr),
      fitter_(data, target),
      gate_(problem.gate_context(data), target.target_scale) {}

std::size_t TunedBreeder::batch_size() const {
  return std::clamp<std::size_t>(100000 / data_.rows, 1, 16);
}

void TunedBreeder::measure(Individual& one) const {
  one.features = gate_.features();
  one.complexity = penalty_.of(one.features);
  one.numbers_with_units = gate_.numbers_with_units();
  one.structure = gate_.structure();
}

// Simplifies the draft into `out`.
Objection TunedBreeder::tidy(Individual& out) {
  const Objection objection = gate_.check_form(draft_, out.model);
  if (objection == Objection::kNone) measure(out);
  return objection;
}

// Gives the draft a term for each variable that it must use and lacks.
void TunedBreeder::add_unused(Random& random) {
  const std::vector<View>& views = problem_.scaling.search_views();
  for (const std::vector<std::size_t>& columns : problem_.spec.rules.uses) {
    const auto is_one = [&](const Node& node) {
      return node.op == Op::kVariable &&
             std::count(columns.begin(), columns.end(), views[node.variable].column) > 0;
    };
    const std::optional<std::size_t> view = problem_.scaling.first_view(random.pick(columns));
    if (!view || std::any_of(draft_.nodes.begin(), draft_.nodes.end(), is_one)) continue;
    push_variable(draft_.nodes, *view);
    draft_.close_term(1e-3);
  }
}

// As tidy(), for a draft that may first be changed to suit the constraints.
Objection TunedBreeder::mend(Individual& out, Random& random) {
  add_unused(random);
  if (repair_) repair_->repair(draft_, random);
  const Objection objection = tidy(out);
  const bool is_impure = repair_ && repair_->is_dimensionless() && gate_.numbers_with_units() > 0;
  return objection == Objection::kNone && is_impure ? Objection::kUnits : objection;
}

// With under two rows for each of its numbers a formula can thread the points, and would push
// simpler, truer ones off the front.
bool TunedBreeder::has_rows_enough(const TermSum& model) const {
  return model.count_free() <= std::max<std::size_t>(3, data_.rows / 2);
}

// Sets the error if it is under `limit`. Returns it, or else a hopeful estimate of it.
double TunedBreeder::race(Individual& one, const Individual* parent, double limit, int steps) {
  count_evaluation(one.model.nodes);
  Fitter<float>::Effort effort;
  effort.steps = steps;
  effort.tolerance = kTuningTolerance;
  for (std::size_t screen = 0; screen < screen_rows_.size(); ++screen) {
    // These rows are easier or harder than the rest for the child much as they were for its parent.
    const double bias = parent == nullptr ? 1.0 : parent->screen_errors[screen] / parent->error;
    const double allowance = std::clamp(bias, 0.2, 5.0) * kScreenMargins[screen];
    effort.rows = screen_rows_[screen];
    effort.useless_above = limit * allowance + kColdSlack;
    const Fitter<float>::Result result = fitter_.fit(one.model, effort);
    if (!(result.error < effort.useless_above)) return result.predicted / allowance;
    one.screen_errors[screen] = result.error;
    effort.warm = true;
    effort.steps = std::max(kStepsLater, steps / 2);
  }
  effort.rows = data_.rows;
  effort.useless_above = limit + (effort.warm ? 0.0 : kColdSlack);
  const Fitter<float>::Result result = fitter_.fit(one.model, effort);
  if (!(result.error < effort.useless_above)) return result.predicted;
  effort.warm = true;
  gate_.note_error(result.error < 1e-4 ? fitter_.fit(one.model, effort).error : result.error);
  verdict_ = confirm(one);
  return one.error;
}

// Tuning can move a pole into range or make terms cancel, and the solver's error is an estimate.
Objection TunedBreeder::confirm(Individual& one) {
  std::swap(draft_, one.model);
  const Objection objection = gate_.check_fitted(draft_, one.model);
  if (objection != Objection::kNone) return objection;
  measure(one);
  one.error = std::max(kExactError, fitter_.error_of(one.model, data_.rows));
  return Objection::kNone;
}

Breeder::CacheEntry TunedBreeder::create(Individual& out, std::size_t /*index*/, Random& random) {
  for (int tries = 0; tries < kMostTries; ++tries) {
    if (repair_) repair_->choose_method(random, random.chance(0.5));
    mutator_.create(draft_, random);
    if (mend(out, random) != Objection::kNone || !has_rows_enough(out.model) ||
        !gate_.is_worth_fitting())
      continue;
    race(out, nullptr, kUnfit, 2);
    if (std::isfinite(out.error)) break;
  }
  return {};
}

Breeder::CacheEntry TunedBreeder::breed(Individual& out, const Population& parents,
                                        Random& random) {
  [[maybe_unused]] const WithoutDenormals quick;
  // A repair often undoes a move, and retrying that costs more than the children are worth.
  for (int tries = 0; tries < (repair_ ? kMostTries / 2 : kMostTries); ++tries) {
    const Individual& parent = parents.select(random);
    const TermSum& donor = parents.select(random).model;
    draft_ = parent.model;
    if (repair_) repair_->choose_method(random, parent.numbers_with_units == 0);
    mutator_.mutate(draft_, donor, random);
    if (random.chance(kSecondMutationRate)) mutator_.mutate(draft_, donor, random);
    Objection objection = mend(out, random);
    for (int cuts = 0; objection == Objection::kTooLarge && cuts < kMostCuts; ++cuts) {
      mutator_.shrink(draft_, random);
      objection = mend(out, random);
    }
    if (objection != Objection::kNone || !has_rows_enough(out.model)) continue;
    const double limit = parents.admission_limit(out.complexity, out.structure);
    const std::uint64_t hash = gate_.hash();
    const std::optional<double> known = cache_.find(hash);
    if (limit <= kExactError || (known && *known >= limit) || !gate_.is_worth_fitting()) continue;
    return {hash, race(out, &parent, limit, kStepsOnFirstScreen)};
  }
  return {};
}

Objection TunedBreeder::adopt(Individual& given) {
  std::swap(draft_, given.model);
  const Objection objection = tidy(given);
  if (objection != Objection::kNone) return objection;
  verdict_ = gate_.is_worth_fitting() ? Objection::kNone : Objection::kPole;
  race(given, nullptr, kUnfit, kStepsForGiven);
  if (std::isfinite(given.error)) return Objection::kNone;
  return verdict_ == Objection::kNone ? Objection::kUndefined : verdict_;
}

}  // namespace legible
