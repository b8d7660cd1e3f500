#include "search/tuned_breeder.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace legible {

namespace {

constexpr std::size_t kBlockRows = 256;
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

TunedBreeder::TunedBreeder(const Problem& problem, const Dataset<float>& data,
                           const FitnessCache& cache)
    : problem_(problem),
      data_(data),
      cache_(cache),
      operators_(problem.settings.operators),
      screen_rows_(choose_screens(data.rows)),
      mutator_(data, problem.settings.operators),
      tuner_(data, kBlockRows),
      simplifier_(problem.settings.notation()),
      converter_(problem.settings.notation()) {}

// Simplifies the draft into `out`, and counts its complexity as the user will see it.
Objection TunedBreeder::tidy(const TermSum& draft, Individual& out) {
  if (!simplifier_.read(draft)) return Objection::kUndefined;
  simplifier_.write(out.model);
  if (out.model.terms.empty()) return Objection::kUndefined;
  if (problem_.units.is_rescaled(out.model.nodes)) {
    problem_.units.search_to_core(out.model, converted_);
    if (!converter_.read(converted_)) return Objection::kUndefined;
    converter_.write(converted_);
  } else {
    converted_ = out.model;
  }
  // Whatever the coefficients are now, fitting will make them distinct.
  for (std::size_t term = 0; term < converted_.terms.size(); ++term) {
    converted_.terms[term].coefficient = static_cast<double>(term + 1);
  }
  write_core(converted_, core_);
  const Features features = counter_.count(core_);
  out.size = features.size;
  out.complexity = problem_.settings.penalty.of(features);
  out.shape = simplifier_.shape();
  if (features.size > problem_.settings.max_size) return Objection::kTooLarge;
  return operators_.cover(core_) ? Objection::kNone : Objection::kOperator;
}

bool TunedBreeder::is_bounded() const {
  return !problem_.settings.avoid_poles || simplifier_.is_bounded(problem_.units.search_domain());
}

// With under two rows for each of its numbers a formula can thread the points, and would push
// simpler, truer ones off the front.
bool TunedBreeder::has_rows_enough(const TermSum& model) const {
  const auto constants =
      std::count_if(model.nodes.begin(), model.nodes.end(),
                    [](const Node& node) { return node.op == Op::kConstant && !node.fixed; });
  const std::size_t numbers = 1 + model.terms.size() + static_cast<std::size_t>(constants);
  return numbers <= std::max<std::size_t>(3, data_.rows / 2);
}

// Sets the error if it is under `limit`. Returns it, or else a hopeful estimate of it.
double TunedBreeder::race(Individual& one, const Individual* parent, double limit, int steps) {
  count_evaluation(one.model.nodes);
  Tuner<float>::Effort effort;
  effort.steps = steps;
  effort.tolerance = kTuningTolerance;
  for (std::size_t screen = 0; screen < screen_rows_.size(); ++screen) {
    // These rows are easier or harder than the rest for the child much as they were for its parent.
    const double bias = parent == nullptr ? 1.0 : parent->screen_errors[screen] / parent->error;
    const double allowance = std::clamp(bias, 0.2, 5.0) * kScreenMargins[screen];
    effort.rows = screen_rows_[screen];
    effort.useless_above = limit * allowance + kColdSlack;
    const Tuner<float>::Result result = tuner_.tune(one.model, effort);
    if (!(result.error < effort.useless_above)) return result.promise / allowance;
    one.screen_errors[screen] = result.error;
    effort.warm = true;
    effort.steps = std::max(kStepsLater, steps / 2);
  }
  effort.rows = data_.rows;
  effort.useless_above = limit + (effort.warm ? 0.0 : kColdSlack);
  const Tuner<float>::Result result = tuner_.tune(one.model, effort);
  if (!(result.error < effort.useless_above)) return result.promise;
  if (result.error < 1e-4) {
    effort.warm = true;
    tuner_.tune(one.model, effort);
  }
  confirm(one);
  return one.error;
}

// Tuning can move a pole into range or make terms cancel, and the solver's error is an estimate.
void TunedBreeder::confirm(Individual& one) {
  std::swap(draft_, one.model);
  if (tidy(draft_, one) != Objection::kNone || !is_bounded()) return;
  one.error = std::max(kExactError, tuner_.error_of(one.model, data_.rows));
}

Breeder::Lesson TunedBreeder::create(Individual& out, std::size_t /*index*/, Random& random) {
  for (int tries = 0; tries < kMostTries; ++tries) {
    mutator_.create(draft_, random);
    if (tidy(draft_, out) != Objection::kNone || !is_bounded()) continue;
    race(out, nullptr, kUnfit, 2);
    if (std::isfinite(out.error)) break;
  }
  return {};
}

Breeder::Lesson TunedBreeder::breed(Individual& out, const Population& parents, Random& random) {
  for (int tries = 0; tries < kMostTries; ++tries) {
    const Individual& parent = parents.select(random);
    const TermSum& donor = parents.select(random).model;
    draft_ = parent.model;
    mutator_.mutate(draft_, donor, random);
    if (random.chance(kSecondMutationRate)) mutator_.mutate(draft_, donor, random);
    Objection objection = tidy(draft_, out);
    for (int cuts = 0; objection == Objection::kTooLarge && cuts < kMostCuts; ++cuts) {
      mutator_.shrink(draft_, random);
      objection = tidy(draft_, out);
    }
    if (objection != Objection::kNone || !has_rows_enough(out.model)) continue;
    const double limit = parents.admission_limit(out.complexity, out.shape);
    const std::uint64_t hash = simplifier_.hash();
    const std::optional<double> known = cache_.find(hash);
    if (limit <= kExactError || (known && *known >= limit) || !is_bounded()) continue;
    return {hash, race(out, &parent, limit, kStepsOnFirstScreen)};
  }
  return {};
}

Objection TunedBreeder::adopt(Individual& given) {
  std::swap(draft_, given.model);
  const Objection objection = tidy(draft_, given);
  if (objection != Objection::kNone) return objection;
  const bool bounded = is_bounded();
  race(given, nullptr, kUnfit, kStepsForGiven);
  if (std::isfinite(given.error)) return Objection::kNone;
  return bounded ? Objection::kUndefined : Objection::kPole;
}

}  // namespace legible
