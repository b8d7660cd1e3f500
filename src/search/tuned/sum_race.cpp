// The fast path of Race: one sum of terms, in single precision.
#include <algorithm>
#include <array>
#include <cmath>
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

class SumRace final : public Race {
 public:
  SumRace(const Dataset<float>& rows, const Target& target, const Score& score, Gate& gate)
      : rows_(rows.rows),
        screen_rows_(choose_screens(rows_)),
        fitter_(rows, target),
        score_(score),
        gate_(gate) {}

  bool has_rows_for(const Filling& model) const override {
    return model.count_free() <= std::max<std::size_t>(3, rows_ / 2);
  }

  Result run(Individual& child, Origin origin, const Individual* parent, double limit,
             Random& /*random*/) override {
    const int steps = kStepsByOrigin.at(static_cast<std::size_t>(origin));
    Fitter<float>::Effort effort{0, steps, kTuningTolerance};
    for (std::size_t screen = 0; screen < screen_rows_.size(); ++screen) {
      // These rows are easier or harder than the rest for the child much as for its parent.
      const double bias = parent == nullptr ? 1.0 : parent->screen_errors[screen] / parent->error;
      const double allowance = std::clamp(bias, 0.2, 5.0) * kScreenMargins[screen];
      effort.rows = screen_rows_[screen];
      effort.useless_above = limit * allowance + kColdSlack;
      const Fitter<float>::Result result = fitter_.fit(child.sum(), effort);
      if (!(result.error < effort.useless_above)) return {result.predicted / allowance};
      child.screen_errors[screen] = result.error;
      effort.warm = true;
      effort.steps = std::max(kStepsLater, steps / 2);
    }
    effort.rows = rows_;
    effort.useless_above = limit + (effort.warm ? 0.0 : kColdSlack);
    const Fitter<float>::Result result = fitter_.fit(child.sum(), effort);
    if (!(result.error < effort.useless_above)) return {result.predicted};
    effort.warm = true;
    gate_.note_error(result.error < 1e-4 ? fitter_.fit(child.sum(), effort).error : result.error);
    return confirm(child);
  }

 private:
  // Tuning can move a pole into range or make terms cancel, and the solver's error is an estimate.
  Result confirm(Individual& child) {
    std::swap(fitted_, child.sum());
    const Objection objection = gate_.check_fitted(fitted_, child.sum());
    if (objection != Objection::kNone) return {kUnfit, objection};
    child.features = gate_.features();
    child.numbers_with_units = gate_.numbers_with_units();
    child.structure = gate_.structure();
    child.error = std::max(kExactError, fitter_.error_of(child.sum(), rows_));
    child.description = score_.estimate(child.sum(), child.error, child.numbers_with_units);
    return {child.error};
  }

  std::size_t rows_;
  std::vector<std::size_t> screen_rows_;
  Fitter<float> fitter_;
  const Score& score_;
  Gate& gate_;
  TermSum fitted_;
};

}  // namespace

std::unique_ptr<Race> make_sum_race(const Dataset<float>& rows, const Target& target,
                                    const Score& score, Gate& gate) {
  return std::make_unique<SumRace>(rows, target, score, gate);
}

}  // namespace legible
