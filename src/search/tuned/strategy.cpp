#include "search/tuned/strategy.h"

#include <algorithm>
#include <utility>

#include "fit/finisher.h"
#include "formula/conversion.h"
#include "search/tuned/breeder.h"
#include "search/tuned/proposers.h"
#include "search/tuned/restarts.h"
#include "search/tuned/survival.h"

namespace legible {

namespace {

// Beside an exact fit, a longer formula this far off is no approximation of it, but one that phi
// finds easier.
constexpr double kClearlyInexact = 1e-5;
constexpr std::size_t kFirstPlaces = 35;

// The algebra and the tuner take a whole exponent or a 1 to be exact.
TermSum with_every_number_free(const Tree& start) {
  Tree tree = start;
  for (Node& node : tree) {
    if (node.op == Op::kConstant && is_simple_exponent(node.value)) node.value *= 1.0001;
  }
  return as_summands(tree);
}

class TunedStrategy final : public Strategy {
 public:
  explicit TunedStrategy(const SearchContext& at)
      : at_(at),
        problem_(at.problem),
        rows_(problem_),
        start_values_(problem_, rows_),
        score_(problem_),
        survival_(problem_.pattern.max_size),
        evolution_(at.settings, problem_.spec.seed, survival_, at.workers, at.cancellation),
        archive_(problem_),
        restarts_(at),
        stopping_(at) {
    set_regime({0, restarts_.first_penalty()});
  }

  std::vector<Objection> resume(const SearchState& state, const std::vector<Tree>& starts) override;
  void begin() override;
  std::optional<Ending> step() override;
  SearchState suspend() override;
  Snapshot snapshot() const override;
  Tally tally() const override { return evolution_.tally(); }
  std::vector<Candidate> finish(const Table& validation, Cancellation& deadline) override;

 private:
  Population& population() { return evolution_.population(); }
  void set_regime(const Regime& regime);
  std::optional<std::vector<TermSum>> propose(Proposers::Stage stage);
  void adopt_proposals(Proposers::Stage stage);
  void restart(const Regime& regime);
  void merge_populations();
  void breed_generation();

  SearchContext at_;
  const Problem& problem_;
  SearchRows rows_;
  StartValues start_values_;
  Score score_;
  TunedSurvival survival_;
  Evolution evolution_;
  Archive archive_;
  Restarts restarts_;
  StoppingRule stopping_;
  Proposers proposers_;
  Regime regime_;
  std::size_t age_ = 0;                // In generations.
  std::vector<Individual> set_aside_;  // The last population, while a new one explores.
  std::vector<Finalist> rivals_;       // The user's starts.
  std::vector<Filling> earlier_;       // The survivors of the run before.
  std::vector<Filling> unraced_;       // Proposals that go straight to polishing.
};

void TunedStrategy::set_regime(const Regime& regime) {
  const Transform& transform = restarts_.transforms()[regime.transform];
  if (regime.transform != regime_.transform) {
    transform.apply_to(rows_.sample);
    transform.apply_to(rows_.precise);
  }
  regime_ = regime;
  const BreedingContext context{
      problem_,           rows_,          start_values_,       score_,
      transform.target(), regime.penalty, regime.allows_poles, restarts_.repair_for(regime)};
  evolution_.set_breeders(
      [&](const FitnessCache& cache) { return std::make_unique<TunedBreeder>(context, cache); },
      regime.transform,
      [this](const std::vector<Individual>& offspring) {
        if (regime_.is_direct()) archive_.consider(offspring);
      });
}

// A start joins as written, with a coefficient for every summand, and with every number free. The
// first two keep its whole powers, and so stand for what the user wrote. Beside a template it is
// only a rival.
std::vector<Objection> TunedStrategy::resume(const SearchState& state,
                                             const std::vector<Tree>& starts) {
  std::vector<Filling> given;
  for (const auto& split : {as_one_term, as_summands, with_every_number_free}) {
    for (const Tree& start : starts) {
      TermSum& sum = given.emplace_back().holes.front();
      raw_to_search(problem_.scaling, split(start), sum);
      sum.has_intercept = problem_.spec.family.intercept;
    }
  }
  for (std::size_t index = 0; index < 2 * starts.size(); ++index)
    rivals_.push_back({given[index], 1 + index % starts.size()});
  if (!problem_.pattern.is_open()) given.clear();
  const std::size_t joined = given.size();
  for (const Tree& survivor : state.survivors) {
    if (const std::optional<Filling> model = from_stored(problem_, survivor))
      earlier_.push_back(*model);
  }
  given.insert(given.end(), earlier_.begin(), earlier_.end());
  restarts_.resume(state.explorations);
  std::vector<Objection> objections = evolution_.adopt(given);
  for (std::size_t index = 0; index < std::min(joined, rivals_.size()); ++index)
    rivals_[index].model = given[index];
  objections.resize(std::min(joined, starts.size()));
  objections.resize(starts.size(), Objection::kNone);
  return objections;
}

std::optional<std::vector<TermSum>> TunedStrategy::propose(Proposers::Stage stage) {
  const std::vector<const Individual*> front = archive_.front();
  return proposers_.propose(stage, {at_, rows_.sample, archive_, earlier_, restarts_.count(),
                                    !front.empty() && front.back()->error <= kErrorOfLaw});
}

void TunedStrategy::adopt_proposals(Proposers::Stage stage) {
  if (const auto formulas = propose(stage)) evolution_.adopt(*formulas);
}

void TunedStrategy::begin() {
  for (TermSum& sum : propose(Proposers::Stage::kUnraced).value_or(std::vector<TermSum>{}))
    unraced_.push_back({{std::move(sum)}});
  adopt_proposals(Proposers::Stage::kStart);
  adopt_proposals(Proposers::Stage::kOnBest);
  if (restarts_.allows_dimensionless() && restarts_.count() == 0)
    restart({0, regime_.penalty, true});
  evolution_.fill();
}

void TunedStrategy::restart(const Regime& regime) {
  set_aside_ = population().members();
  population().clear();
  set_regime(regime);
}

void TunedStrategy::merge_populations() {
  const Regime last = regime_;
  if (!last.is_direct() || last.is_dimensionless) set_regime({0, last.penalty});
  if (!last.is_direct()) {
    std::vector<TermSum> undone;
    const std::vector<Individual>& members = population().members();
    for (std::size_t place = 0; place < std::min(members.size(), 2 * population().front_size());
         ++place) {
      restarts_.transforms()[last.transform].undo(members[place].sum(), undone);
    }
    population().clear();
    evolution_.adopt(undone);
  }
  for (const Individual* one : archive_.front()) set_aside_.push_back(*one);
  for (Individual& one : set_aside_) one.complexity = last.penalty.of(one.features);
  population().absorb(set_aside_);
  set_aside_.clear();
}

// A small population climbs faster for the same work, so the first starts small, and breeds several
// times in a generation. That suits a front, but would hide a law from a search that stops early.
void TunedStrategy::breed_generation() {
  const std::size_t children = at_.settings.population;
  const bool is_young = problem_.is_plain() && restarts_.count() == 0 && set_aside_.empty() &&
                        !at_.settings.seeks_law && !at_.settings.settles &&
                        problem_.spec.switches.is_on("small_start");
  const std::size_t broods = is_young ? children / (kFirstPlaces + age_++) : 1;
  population().set_places(children / std::max<std::size_t>(broods, 1));
  for (std::size_t brood = 0; brood == 0 || brood < broods; ++brood) evolution_.breed();
  population().set_places(children);
}

// New populations take turns with one that breeds the best of all.
std::optional<Ending> TunedStrategy::step() {
  breed_generation();
  const std::optional<Ending> ending = stopping_.check(archive_);
  if (stopping_.wants_second_look()) restart({0, restarts_.first_penalty()});
  if (ending || stopping_.law_size() || !restarts_.has_converged(population())) return ending;
  if (set_aside_.empty()) {
    restart(restarts_.next());
  } else {
    merge_populations();
    adopt_proposals(Proposers::Stage::kMerge);
    adopt_proposals(Proposers::Stage::kOnBest);
  }
  return std::nullopt;
}

SearchState TunedStrategy::suspend() {
  if (!set_aside_.empty()) merge_populations();
  SearchState state{{}, restarts_.count()};
  for (const Individual* one : archive_.finalists())
    state.survivors.push_back(to_stored(problem_, one->model));
  state.n_best = state.survivors.size();
  for (const Filling& model : unraced_) state.survivors.push_back(to_stored(problem_, model));
  // The general path takes too long to fit a whole population again.
  if (!problem_.is_plain()) return state;
  for (const Individual& one : population().members())
    state.survivors.push_back(to_stored(problem_, one.model));
  return state;
}

Snapshot TunedStrategy::snapshot() const {
  const std::vector<const Individual*> front = archive_.front();
  return {tally().evaluations, front.empty() ? 1.0 : front.back()->error, front.size()};
}

std::vector<Candidate> TunedStrategy::finish(const Table& validation, Cancellation& deadline) {
  const Template& pattern = problem_.pattern;
  std::vector<Finalist> finalists;
  for (const Finalist& rival : rivals_) {
    if (pattern.is_open() && !rival.model.holes.front().terms.empty()) finalists.push_back(rival);
  }
  const std::optional<int> exact_size = stopping_.law_size();
  for (const Individual* one : archive_.finalists()) {
    // An exact fit that is a little longer may still be the plainer one.
    const int spare = one->error < 1e-9 ? 4 : 0;
    if (!exact_size || one->features.size <= *exact_size + spare || one->error > kClearlyInexact)
      finalists.push_back({one->model});
  }
  for (const Filling& model : unraced_) finalists.push_back({model});
  // With groups even a constant has values to fit.
  if (!problem_.is_plain() && pattern.is_open())
    finalists.push_back({{{{{}, {}, 0.0, problem_.spec.family.intercept}}}});
  std::vector<Candidate> candidates = finish_formulas({problem_, pattern, rows_.sample, deadline},
                                                      validation, finalists, at_.workers);
  if (pattern.is_open() || rivals_.empty()) return candidates;
  const Template open = Template::open(pattern.columns, OpSet::all(), pattern.max_size);
  for (Candidate& one : finish_formulas({problem_, open, rows_.sample, deadline}, validation,
                                        rivals_, at_.workers)) {
    if (one.start != 0) candidates.push_back(std::move(one));
  }
  return candidates;
}

}  // namespace

std::unique_ptr<Strategy> make_tuned_strategy(const SearchContext& context) {
  return std::make_unique<TunedStrategy>(context);
}

}  // namespace legible
