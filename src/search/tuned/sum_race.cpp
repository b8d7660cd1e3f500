// The fast path of Race: one sum of terms, in single precision until it fits nearly exactly.
#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <utility>

#include "fit/fitter.h"
#include "search/tuned/race.h"

namespace legible {

namespace {

constexpr std::size_t kFirstScreenRows = 128;
constexpr std::size_t kScreenGrowth = 8;
// How far above the admission limit a child may be on each screen, for the luck of its rows.
constexpr std::array<double, kMostScreens> kScreenMargins = {1.08, 1.01};
constexpr double kTuningTolerance = 0.003;
constexpr std::array<int, 3> kStepsByOrigin = {2, 5, 40};
constexpr int kStepsLater = 3;
// What rounding leaves uncertain in an error that was solved for from scratch.
template <typename T>
constexpr double kColdSlack = std::is_same_v<T, float> ? 3e-6 : 1e-13;
// The constants of a nearly exact formula are close to their best, and often to each other's
// slopes.
constexpr double kDampingNearExact = 1e-11;
constexpr double kMarginNearExact = 2.0;

// A screen is worth its cost only if it has little more than half of the rows.
bool is_worth_screening(std::size_t count, std::size_t rows) { return count * 9 < rows * 5; }

class SumRace final : public Race {
 public:
  SumRace(const SearchRows& rows, const Target& target, const Score& score, Gate& gate)
      : rows_(rows),
        single_(rows.sample, target),
        precise_(rows.precise, target),
        score_(score),
        gate_(gate) {}

  bool has_rows_for(const Filling& model) const override {
    return model.count_free() <= std::max<std::size_t>(3, rows_.sample.rows / 2);
  }

  Result run(Individual& child, Origin origin, const Individual* parent, double limit,
             Random& /*random*/) override {
    const int steps = kStepsByOrigin.at(static_cast<std::size_t>(origin));
    const double rough_limit = std::max(limit, kNearlyExact);
    const bool is_precise = rows_.exceeds_single || (parent && parent->error < kNearlyExact) ||
                            (origin == Origin::kGiven && is_nearly_exact(child.sum()));
    const Fit fit = is_precise
                        ? screen(precise_, rows_.precise.rows, child, parent, steps, rough_limit)
                        : screen(single_, rows_.sample.rows, child, parent, steps, rough_limit);
    if (!fit.has_passed) return {fit.error};
    double error = fit.error;
    if (error < kNearlyExact) error = refine(child.sum(), steps, limit);
    if (!(error < limit)) return {error};
    // Rare rows come last, and only single precision has them all.
    if (rows_.precise.rows < rows_.sample.rows && (is_precise || error < kNearlyExact)) {
      const double on_all = single_.error_of(child.sum(), rows_.sample.rows);
      if (on_all > kNearlyExact && !rows_.exceeds_single) error = on_all;
    }
    return confirm(child, error);
  }

 private:
  struct Fit {
    double error;  // If it has not passed, an estimate that errs low.
    bool has_passed;
  };

  // A law can cancel so far on some rows that single precision takes it for a poor formula.
  bool is_nearly_exact(const TermSum& sum) {
    fitted_ = sum;
    const std::size_t rows = std::min(kFirstScreenRows, rows_.precise.rows);
    return precise_.fit(fitted_, {rows, 0, kTuningTolerance, kNearlyExact}).error < kNearlyExact;
  }

  template <typename T>
  static Fit screen(Fitter<T>& fitter, std::size_t rows, Individual& child,
                    const Individual* parent, int steps, double limit) {
    typename Fitter<T>::Effort effort{kFirstScreenRows, steps, kTuningTolerance};
    for (std::size_t screen = 0; screen < kMostScreens && is_worth_screening(effort.rows, rows);
         ++screen, effort.rows *= kScreenGrowth) {
      // These rows are easier or harder than the rest for the child much as for its parent.
      const double bias = parent == nullptr ? 1.0 : parent->screen_errors[screen] / parent->error;
      const double allowance = std::clamp(bias, 0.2, 5.0) * kScreenMargins[screen];
      effort.useless_above = limit * allowance + kColdSlack<T>;
      const auto result = fitter.fit(child.sum(), effort);
      if (!(result.error < effort.useless_above)) return {result.predicted / allowance, false};
      child.screen_errors[screen] = result.error;
      effort.warm = true;
      effort.steps = std::max(kStepsLater, steps / 2);
    }
    effort.rows = rows;
    effort.useless_above = limit + (effort.warm ? 0.0 : kColdSlack<T>);
    const auto result = fitter.fit(child.sum(), effort);
    if (!(result.error < effort.useless_above)) return {result.predicted, false};
    effort.warm = true;
    if (std::is_same_v<T, float> && result.error < 1e-4) fitter.fit(child.sum(), effort);
    return {fitter.error_of(child.sum(), rows), true};
  }

  // Single precision cannot tell a law from a very good approximation of it.
  double refine(TermSum& sum, int steps, double limit) {
    Fitter<double>::Effort effort{
        kFirstScreenRows, steps + kStepsLater, kTuningTolerance, kMarginNearExact * limit, true,
        kDampingNearExact};
    if (is_worth_screening(effort.rows, rows_.precise.rows)) {
      const Fitter<double>::Result result = precise_.fit(sum, effort);
      if (!(result.error < effort.useless_above)) return result.error;
    }
    effort.rows = rows_.precise.rows;
    effort.useless_above = limit;
    const double error = precise_.fit(sum, effort).error;
    return error < limit ? precise_.error_of(sum, effort.rows) : error;
  }

  // Tuning can move a pole into range or make terms cancel.
  Result confirm(Individual& child, double error) {
    std::swap(fitted_, child.sum());
    gate_.note_error(error);
    const Objection objection = gate_.check_fitted(fitted_, child.sum());
    if (objection != Objection::kNone) return {kUnfit, objection};
    child.features = gate_.features();
    child.numbers_with_units = gate_.numbers_with_units();
    child.structure = gate_.structure();
    child.error = std::max(kErrorOfLaw, error);
    child.description = score_.estimate(child.sum(), child.error, child.numbers_with_units);
    return {child.error};
  }

  const SearchRows& rows_;
  Fitter<float> single_;
  Fitter<double> precise_;
  const Score& score_;
  Gate& gate_;
  TermSum fitted_;
};

}  // namespace

std::unique_ptr<Race> make_sum_race(const SearchRows& rows, const Target& target,
                                    const Score& score, Gate& gate) {
  return std::make_unique<SumRace>(rows, target, score, gate);
}

}  // namespace legible
