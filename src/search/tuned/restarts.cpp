#include "search/tuned/restarts.h"

#include <array>

namespace legible {

namespace {

// A population has converged when its front has gained less than 1% for a while. It is restarted
// at a certain age anyway, since a wrong form can go on gaining for ever; later ones get longer.
constexpr double kLeastGain = 0.01;
constexpr std::size_t kPatienceOfPopulation = 25;
constexpr std::size_t kFirstLifetime = 100;
constexpr std::size_t kLifetimeGrowth = 10;
// A search that may soon settle must first have tried the logarithm of the outcome.
constexpr std::size_t kBriefLifetime = 15;
// With units, most populations keep to pure numbers.
constexpr std::array kDimensionlessTurns = {true, true, false, true, true};

// Phi prices a function so high that laws are found sooner by size, so it has one turn in three.
// A user's own model is given to steer the search, and has the other two.
std::vector<Penalty> penalties_in_turn(const SearchContext& at) {
  const Penalty size;
  const Penalty& phi = at.problem.spec.penalty;
  if (at.settings.has_own_objective) return {phi, phi, size};
  return {size, size, phi};
}

template <typename Turns>
auto turn_of(const Turns& turns, std::size_t count) {
  return turns[count % turns.size()];
}

}  // namespace

Restarts::Restarts(const SearchContext& at)
    : problem_(at.problem),
      ends_soon_(at.settings.settles),
      may_allow_poles_(at.settings.seeks_law && problem_.spec.rules.of_law.allows_poles &&
                       problem_.spec.rules.avoid_poles && problem_.spec.switches.is_on("poles")),
      transforms_(Transform::all_for(problem_)),
      penalties_(penalties_in_turn(at)),
      convergence_(kLeastGain) {
  const Units& units = problem_.spec.rules.units;
  if (units.any()) groups_.emplace(units, problem_.scaling, problem_.pattern.operators);
}

bool Restarts::allows_dimensionless() const {
  return problem_.is_plain() && groups_ && groups_->reaches(problem_.spec.rules.units.outcome);
}

Regime Restarts::next() {
  ++count_;
  Regime regime{count_ % transforms_.size(), turn_of(penalties_, count_),
                allows_dimensionless() && turn_of(kDimensionlessTurns, count_),
                may_allow_poles_ && count_ % 3 != 0};
  // The logarithm of the outcome has no dimension to guide the search.
  if (regime.is_dimensionless && transforms_[regime.transform].kind() == Transform::Kind::kLog)
    regime.transform = 0;
  return regime;
}

std::optional<DimensionRepair> Restarts::repair_for(const Regime& regime) const {
  if (!groups_) return std::nullopt;
  const double power = transforms_[regime.transform].target().target_scale.power;
  return DimensionRepair(*groups_, problem_.spec.rules.units.outcome.power(power),
                         regime.is_dimensionless);
}

bool Restarts::has_converged(const Population& population) {
  std::vector<const Individual*> front;
  for (std::size_t place = 0; place < population.front_size(); ++place)
    front.push_back(&population.members()[place]);
  const bool is_brief = ends_soon_ && count_ < 2 && transforms_.size() > 1 && turns_ < 2;
  const bool is_old =
      ++age_ >= (is_brief ? kBriefLifetime : kFirstLifetime + kLifetimeGrowth * count_);
  if (convergence_.waited_at(front_quality(front, problem_.spec.rules.max_size)) <
          kPatienceOfPopulation &&
      !is_old)
    return false;
  convergence_ = StallCounter(kLeastGain);
  age_ = 0;
  ++turns_;
  return true;
}

}  // namespace legible
