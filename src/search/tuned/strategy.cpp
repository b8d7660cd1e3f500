#include "search/tuned/strategy.h"

#include <algorithm>
#include <utility>

#include "fit/finisher.h"
#include "formula/conversion.h"
#include "search/tuned/archive.h"
#include "search/tuned/breeder.h"
#include "search/tuned/exactness.h"
#include "search/tuned/seeder.h"
#include "search/tuned/separation.h"
#include "search/tuned/small_terms.h"
#include "search/tuned/survival.h"
#include "search/tuned/transform.h"

namespace legible {

namespace {

// Generations spent looking for a simpler form of an exact fit. With several fitted numbers it may
// only mimic the law, so new populations get the time to look elsewhere.
constexpr std::size_t kPatienceWhenExact = 60;
constexpr std::size_t kPatienceWhenDoubtful = 300;
// A population has converged when its front has gained less than 1% for a while. It is renewed
// at a certain age anyway, since a wrong shape can go on gaining for ever; later ones get longer.
constexpr double kLeastGain = 0.01;
constexpr std::size_t kPatienceOfPopulation = 25;
constexpr std::size_t kFirstLifetime = 100;
constexpr std::size_t kLifetimeGrowth = 10;
// The choice has settled when the shortest description has not lost this many nats for a while.
constexpr double kLeastShortening = 1.0;
constexpr std::size_t kLeastPatienceToSettle = 200;
constexpr std::size_t kRoomToGrow = 6;
constexpr std::size_t kMostSeparations = 4;
constexpr double kNearlyNoiseless = 1e-3;
// Beside an exact fit, a longer formula this far off is no mimic, but one that phi finds easier.
constexpr double kClearlyInexact = 1e-5;
// The first forms of a start keep its whole powers, and so stand for what the user wrote.
constexpr std::size_t kFormsOfStart = 2;

// The algebra and the tuner take a whole exponent or a 1 to be exact.
Tree loosened(Tree tree) {
  for (Node& node : tree) {
    if (node.op == Op::kConstant && is_simple_exponent(node.value)) node.value *= 1.0001;
  }
  return tree;
}

bool may_only_mimic(const TermSum& sum) {
  const auto is_constant = [](const Node& node) { return node.op == Op::kConstant; };
  return std::count_if(sum.nodes.begin(), sum.nodes.end(), is_constant) + sum.terms.size() > 2;
}

class TunedStrategy final : public Strategy {
 public:
  explicit TunedStrategy(const SearchContext& at);

  std::vector<Objection> resume(const SearchState& state, const std::vector<Tree>& starts) override;
  void begin() override;
  std::optional<Ending> step() override;
  SearchState suspend() override;
  Snapshot snapshot() const override;
  Tally tally() const override { return evolution_.tally(); }
  std::vector<Candidate> finish(const Table& validation, Cancellation& deadline) override;

 private:
  Penalty penalty_of_turn() const;
  void employ_breeders();
  void aim_at(std::size_t transform, const Penalty& penalty);
  void note_rivals(const std::vector<Individual>& offspring);
  void sow_first_seeds();
  void sow_on_best();
  void sow_separated();
  bool may_be_dimensionless() const;
  bool has_room_to_grow() const;
  bool is_settled();
  bool has_converged();
  void renew_population();
  void rejoin_elders();

  const Problem& problem_;
  const Settings& settings_;
  Workers& workers_;
  Cancellation& cancellation_;
  Dataset<float> data_;
  ExactnessCheck exactness_;
  std::optional<int> exact_size_;  // Of the smallest exact fit.
  TunedSurvival survival_;
  Evolution evolution_;
  Population& population_;
  Archive archive_;
  std::vector<Finalist> rivals_;
  std::vector<Individual> elders_;  // The best of earlier populations, while a new one explores.
  std::vector<Transform> transforms_;
  std::size_t transform_ = 0;  // What the population is fitting; 0 is the outcome itself.
  Penalty penalty_;            // What the population trades against error.
  std::optional<DimensionGroups> groups_;  // If the problem has units.
  bool is_dimensionless_ = false;          // Whether all the population's numbers must be pure.
  std::size_t separations_ = 0;
  std::size_t explorations_ = 0;
  std::size_t age_ = 0;  // Generations since the population was last renewed.
  StallDetector convergence_{kLeastGain, kPatienceOfPopulation};
  StallDetector stall_;
  std::optional<StallDetector> settling_;
  StallDetector simplest_exact_{0.0, kPatienceWhenExact};
  StallDetector simplest_doubtful_{0.0, kPatienceWhenDoubtful};
};

TunedStrategy::TunedStrategy(const SearchContext& at)
    : problem_(at.problem),
      settings_(at.settings),
      workers_(at.workers),
      cancellation_(at.cancellation),
      data_(problem_.search_data<float>(problem_.sample.rows.size())),
      exactness_(problem_),
      survival_(at.settings.population, problem_.spec.rules.max_size),
      evolution_(at.settings, problem_.spec.seed, survival_, at.workers, at.cancellation),
      population_(evolution_.population()),
      archive_(problem_),
      transforms_(Transform::all_for(problem_)),
      stall_(1e-3, at.settings.patience) {
  if (at.settings.settles) {
    settling_.emplace(kLeastShortening,
                      std::max(kLeastPatienceToSettle, at.settings.generations / 4));
  }
  const Rules& rules = problem_.spec.rules;
  if (rules.units.any()) groups_.emplace(rules.units, problem_.scaling, rules.operators);
  penalty_ = penalty_of_turn();
  employ_breeders();
}

// Phi prices a function so high that laws are found sooner by size, so it has one turn in three.
// A user's own model is given to steer the search, and has the other two.
Penalty TunedStrategy::penalty_of_turn() const {
  const bool is_third = explorations_ % 3 == 2;
  return is_third != settings_.has_own_objective ? problem_.spec.penalty : Penalty{};
}

void TunedStrategy::employ_breeders() {
  const Target& target = transforms_[transform_].target();
  std::optional<DimensionRepair> repair;
  if (groups_) {
    repair.emplace(*groups_, problem_.spec.rules.units.outcome.power(target.target_scale.power),
                   is_dimensionless_);
  }
  evolution_.set_breeders(
      [&](const FitnessCache& cache) {
        return std::make_unique<TunedBreeder>(problem_, data_, target, penalty_, cache, repair);
      },
      transform_,
      [&](const std::vector<Individual>& offspring) {
        if (transform_ == 0) archive_.consider(offspring);
        if (!rivals_.empty() && rivals_.front().start == 0) note_rivals(offspring);
      });
}

// A start joins as written, with a coefficient for every summand, and with every number free.
std::vector<Objection> TunedStrategy::resume(const SearchState& state,
                                             const std::vector<Tree>& starts) {
  std::vector<TermSum> given;
  for (const auto& split : {as_one_term, as_summands}) {
    for (const Tree& start : starts) {
      raw_to_search(problem_.scaling, split(start), given.emplace_back());
    }
  }
  for (const Tree& start : starts) {
    raw_to_search(problem_.scaling, as_summands(loosened(start)), given.emplace_back());
  }
  for (const Tree& core : state.survivors) given.push_back(on_search_scale(problem_, core));
  explorations_ = state.explorations;
  rivals_.resize(kFormsOfStart * starts.size());
  std::vector<Objection> objections = evolution_.adopt(given);
  objections.resize(starts.size());
  return objections;
}

// The first offspring of a search are the forms of its starts.
void TunedStrategy::note_rivals(const std::vector<Individual>& offspring) {
  for (std::size_t index = 0; index < rivals_.size(); ++index) {
    rivals_[index] = {offspring[index].model, 1 + index % (rivals_.size() / kFormsOfStart)};
  }
}

bool TunedStrategy::has_converged() {
  std::vector<const Individual*> front;
  for (std::size_t place = 0; place < population_.front_size(); ++place) {
    front.push_back(&population_.members()[place]);
  }
  const bool too_old = ++age_ >= kFirstLifetime + kLifetimeGrowth * explorations_;
  const double quality = front_quality(front, problem_.spec.rules.max_size);
  if (!convergence_.is_stalled_at(quality) && !too_old) return false;
  convergence_.reset();
  age_ = 0;
  return true;
}

void TunedStrategy::aim_at(std::size_t transform, const Penalty& penalty) {
  if (transform != transform_) transforms_[transform].aim(data_);
  transform_ = transform;
  penalty_ = penalty;
  employ_breeders();
}

// Linear and additive models, and products of powers, which are linear in logarithms.
void TunedStrategy::sow_first_seeds() {
  const Rules& rules = problem_.spec.rules;
  const std::size_t steps = std::min<std::size_t>((rules.max_size + 3) / 4, data_.rows / 2);
  std::vector<TermSum> seeds;
  for (const Transform& transform : transforms_) {
    if (transform.kind() != Transform::Kind::kLog) continue;
    transform.aim(data_);
    std::vector<TermSum> fitted;
    Seeder seeder(data_, transform.target(), rules.operators);
    for (const auto terms : {Seeder::Terms::kLogarithms, Seeder::Terms::kCurves}) {
      seeder.extend({}, terms, steps, fitted);
    }
    for (const TermSum& sum : fitted) transform.undo(sum, seeds);
    transforms_.front().aim(data_);
  }
  Seeder seeder(data_, problem_.target, rules.operators);
  for (const auto terms : {Seeder::Terms::kLinear, Seeder::Terms::kCurves}) {
    seeder.extend({}, terms, steps, seeds);
  }
  std::vector<double> outcome;
  outcome.reserve(data_.rows);
  for (const WeightedRow& row : problem_.sample.rows)
    outcome.push_back(problem_.sample.outcome[row.index]);
  if (problem_.spec.family.link == Link::kIdentity) seeder.add_monomial(outcome, seeds);
  evolution_.adopt(seeds);
}

void TunedStrategy::sow_on_best() {
  if (archive_.best() == nullptr) return;
  std::vector<TermSum> seeds;
  Seeder seeder(data_, problem_.target, problem_.spec.rules.operators);
  seeder.extend(archive_.best()->model, Seeder::Terms::kCurves, 2, seeds);
  if (explorations_ < 3) seeder.add_waves(archive_.best()->model, seeds);
  evolution_.adopt(seeds);
}

// Whether the variables alone can make the outcome's dimension.
bool TunedStrategy::may_be_dimensionless() const {
  return groups_ && groups_->reaches(problem_.spec.rules.units.outcome);
}

void TunedStrategy::begin() {
  sow_first_seeds();
  sow_on_best();
  if (may_be_dimensionless() && explorations_ == 0) {
    elders_ = population_.members();
    population_.clear();
    is_dimensionless_ = true;
    employ_breeders();
  }
  evolution_.fill();
}

// While the best-supported formula is nearly as long as it may be, the data has more to say.
bool TunedStrategy::has_room_to_grow() const {
  const Individual* const best = archive_.best();
  return best != nullptr &&
         best->features.size + static_cast<int>(kRoomToGrow) <= problem_.spec.rules.max_size;
}

bool TunedStrategy::is_settled() {
  return settling_ && settling_->is_stalled_at(archive_.shortest_description()) &&
         has_room_to_grow();
}

// Only data with next to no noise is worth more than one attempt.
void TunedStrategy::sow_separated() {
  const Individual* const best = archive_.best();
  if (!settings_.may_nest || best == nullptr || exact_size_ || separations_ == kMostSeparations)
    return;
  if ((has_room_to_grow() && best->error > kNearlyNoiseless / 100) ||
      (separations_ > 0 && best->error > kNearlyNoiseless))
    return;
  const KnownFactor factor = known_factor_of(problem_, best->model);
  if (factor.columns.empty()) return;
  evolution_.adopt(
      search_without({problem_, settings_, workers_, cancellation_}, factor, separations_++));
}

void TunedStrategy::renew_population() {
  if (!elders_.empty()) {
    rejoin_elders();
    sow_separated();
    return sow_on_best();
  }
  elders_ = population_.members();
  population_.clear();
  ++explorations_;
  std::size_t transform = explorations_ % transforms_.size();
  is_dimensionless_ = may_be_dimensionless() && explorations_ % 5 != 2;
  // The logarithm of the outcome has no dimension to guide a purist.
  if (is_dimensionless_ && transforms_[transform].kind() == Transform::Kind::kLog) transform = 0;
  aim_at(transform, penalty_of_turn());
}

void TunedStrategy::rejoin_elders() {
  if (std::exchange(is_dimensionless_, false)) employ_breeders();
  if (transform_ != 0) {
    std::vector<TermSum> undone;
    const std::size_t best =
        std::min<std::size_t>(population_.members().size(), 2 * population_.front_size());
    for (std::size_t place = 0; place < best; ++place) {
      transforms_[transform_].undo(population_.members()[place].model, undone);
    }
    population_.clear();
    aim_at(0, penalty_);
    evolution_.adopt(undone);
  }
  for (const Individual* one : archive_.front()) elders_.push_back(*one);
  for (Individual& elder : elders_) elder.complexity = penalty_.of(elder.features);
  population_.absorb(elders_);
  elders_.clear();
}

std::optional<Ending> TunedStrategy::step() {
  evolution_.breed();
  const std::vector<const Individual*> front = archive_.front();
  if (const Individual* exact = exactness_.simplest_exact(front)) {
    exact_size_ = exact->features.size;
    const bool doubtful = may_only_mimic(exact->model);
    if ((doubtful ? simplest_doubtful_ : simplest_exact_).is_stalled_at(*exact_size_)) {
      return Ending::kExactFit;
    }
    if (!doubtful) return std::nullopt;
  } else if (stall_.is_stalled_at(front_quality(front, problem_.spec.rules.max_size))) {
    return Ending::kStall;
  } else if (is_settled()) {
    return Ending::kSettled;
  }
  if (has_converged()) renew_population();
  return std::nullopt;
}

SearchState TunedStrategy::suspend() {
  if (!elders_.empty()) rejoin_elders();
  SearchState state{{}, explorations_};
  for (const Individual* one : archive_.finalists()) {
    state.survivors.push_back(as_core(problem_, one->model));
  }
  state.n_best = state.survivors.size();
  for (const Individual& one : population_.members()) {
    state.survivors.push_back(as_core(problem_, one.model));
  }
  return state;
}

Snapshot TunedStrategy::snapshot() const {
  const std::vector<const Individual*> front = archive_.front();
  return {tally().evaluations, front.empty() ? 1.0 : front.back()->error, front.size()};
}

std::vector<Candidate> TunedStrategy::finish(const Table& validation, Cancellation& deadline) {
  std::vector<Finalist> finalists;
  for (const Finalist& rival : rivals_) {
    if (!rival.sum.terms.empty()) finalists.push_back(rival);
  }
  for (const Individual* one : archive_.finalists()) {
    // An exact fit that is a little longer may still be the plainer one.
    const int spare = one->error < 1e-9 ? 4 : 0;
    if (!exact_size_ || one->features.size <= *exact_size_ + spare || one->error > kClearlyInexact)
      finalists.push_back({one->model});
  }
  for (TermSum& corrected :
       with_small_terms({problem_, settings_, workers_, deadline}, archive_.front())) {
    if (!corrected.terms.empty()) finalists.push_back({std::move(corrected)});
  }
  return finish_formulas(problem_, data_, validation, finalists, workers_, deadline);
}

}  // namespace

std::unique_ptr<Strategy> make_tuned_strategy(const SearchContext& context) {
  return std::make_unique<TunedStrategy>(context);
}

}  // namespace legible
