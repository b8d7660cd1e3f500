#include "search/template/strategy.h"

#include <algorithm>
#include <cmath>

#include "fit/template_finisher.h"
#include "search/evolution.h"
#include "search/template/breeder.h"
#include "search/tuned/archive.h"
#include "search/tuned/nested_search.h"
#include "search/tuned/survival.h"

namespace legible {

namespace {

// Generations without gain before a population is renewed, and before the search has settled.
constexpr std::size_t kPatienceOfPopulation = 15;
constexpr std::size_t kPatienceWithHoles = 100;
constexpr std::size_t kPatienceWithoutHoles = 12;
constexpr std::size_t kPilotGenerations = 200;
constexpr std::size_t kPilotGroups = 4;

TermSum packed(const Filling& filling) { return as_one_term(pack_filling(filling)); }

Filling filling_of(const Tree& formula) { return {{as_summands(formula)}, {}}; }

class TemplateStrategy final : public Strategy {
 public:
  explicit TemplateStrategy(const SearchContext& at)
      : at_(at),
        problem_(at.problem),
        rows_(problem_),
        survival_(at.settings.population, problem_.pattern().max_size),
        evolution_(at.settings, problem_.spec.seed, survival_, at.workers, at.cancellation),
        archive_(problem_),
        settling_(has_holes() ? 1.0 : 1e-3,
                  has_holes() ? kPatienceWithHoles : kPatienceWithoutHoles),
        stall_(1e-3, at.settings.patience) {
    evolution_.set_breeders(
        [&](const FitnessCache& cache) {
          return std::make_unique<TemplateBreeder>(problem_, rows_, cache);
        },
        0, [&](const std::vector<Individual>& offspring) { archive_.consider(offspring); });
  }

  std::vector<Objection> resume(const SearchState& state,
                                const std::vector<Tree>& starts) override {
    std::vector<TermSum> given;
    for (const Tree& start : starts) rivals_.push_back(filling_of(start));
    for (const Filling& rival : rivals_) {
      if (problem_.pattern().is_open()) given.push_back(packed(rival));
    }
    for (const Tree& survivor : state.survivors) given.push_back(as_one_term(survivor));
    explorations_ = state.explorations;
    is_resumed_ = !state.survivors.empty();
    std::vector<Objection> objections = evolution_.adopt(given);
    if (!problem_.pattern().is_open()) objections.clear();
    objections.resize(starts.size(), Objection::kNone);
    return objections;
  }

  void begin() override {
    if (problem_.pattern().is_open() && !is_resumed_) run_pilots();
    evolution_.fill();
  }

  std::optional<Ending> step() override {
    evolution_.breed();
    const double quality = front_quality(archive_.front(), problem_.spec.rules.max_size);
    const bool may_settle = at_.settings.settles || !has_holes();
    if (settling_.is_stalled_at(archive_.shortest_description()) && may_settle)
      return Ending::kSettled;
    if (stall_.is_stalled_at(quality)) return Ending::kStall;
    if (has_converged()) renew_population();
    return std::nullopt;
  }

  SearchState suspend() override {
    SearchState state{{}, explorations_};
    for (const Filling& filling : finalists()) state.survivors.push_back(pack_filling(filling));
    state.n_best = state.survivors.size();
    return state;
  }

  Snapshot snapshot() const override {
    const std::vector<const Individual*> front = archive_.front();
    return {tally().evaluations, front.empty() ? 1.0 : front.back()->error, front.size()};
  }

  Tally tally() const override { return evolution_.tally(); }

  std::vector<Candidate> finish(const Table& validation, Cancellation& deadline) override {
    const Template& pattern = problem_.pattern();
    std::vector<Filling> found = finalists();
    if (pattern.is_open()) found.push_back({{{{}, {}, 0.0, problem_.spec.family.intercept}}, {}});
    std::vector<Candidate> candidates = finish_fillings(problem_, pattern, rows_.rough, validation,
                                                        found, false, at_.workers, deadline);
    if (rivals_.empty()) return candidates;
    const Template open =
        Template::open(pattern.columns, problem_.spec.rules.operators, pattern.max_size);
    for (Candidate& rival :
         finish_fillings(problem_, open, rows_.rough, validation, with_and_without_intercept(),
                         true, at_.workers, deadline)) {
      rival.start = (rival.start + 1) / 2;
      candidates.push_back(std::move(rival));
    }
    return candidates;
  }

 private:
  bool has_holes() const { return !problem_.pattern().holes.empty(); }

  std::vector<Filling> with_and_without_intercept() const {
    std::vector<Filling> both;
    for (const Filling& rival : rivals_) {
      both.emplace_back(rival).holes.front().has_intercept = problem_.spec.family.intercept;
      both.emplace_back(rival).holes.front().has_intercept = false;
    }
    return both;
  }

  std::vector<Filling> finalists() const {
    std::vector<Filling> found = pooled_;
    for (const Individual* one : archive_.finalists())
      found.push_back(on_raw_scale(problem_, one->filling));
    return found;
  }

  // The ordinary search is far quicker, and what suits one group often suits them all.
  std::vector<Candidate> pilot(std::vector<WeightedRow> rows, double share) const {
    Table table = problem_.training;
    table.groups = nullptr;
    table.rows = std::move(rows);
    Specification spec = problem_.spec;
    spec.pattern = {};
    spec.groups = 1;
    spec.observations *= share;
    return run_nested_search(at_, std::move(table), spec, kPilotGenerations);
  }

  void run_pilots() {
    const std::vector<std::vector<WeightedRow>> groups = rows_by_group(problem_.training);
    const std::size_t count = std::min(kPilotGroups, groups.size());
    std::vector<TermSum> seeds;
    for (std::size_t index = 0; index < count; ++index) {
      const std::vector<WeightedRow>& rows = groups[index * groups.size() / count];
      for (const Candidate& one :
           pilot(rows, static_cast<double>(rows.size()) /
                           static_cast<double>(problem_.training.rows.size()))) {
        seeds.push_back(packed(filling_of(one.formula)));
      }
    }
    // Groups with few rows, or variables that only differ between groups, need the pooled rows.
    for (const Candidate& one : pilot(problem_.sample.rows, 1.0)) {
      if (pooled_.size() == 4) break;
      pooled_.push_back(filling_of(one.formula));
      pooled_.back().holes.front().has_intercept = problem_.spec.family.intercept;
    }
    evolution_.adopt(seeds);
  }

  bool has_converged() {
    const Population& population = evolution_.population();
    std::vector<const Individual*> front;
    for (std::size_t place = 0; place < population.front_size(); ++place)
      front.push_back(&population.members()[place]);
    return convergence_.is_stalled_at(front_quality(front, problem_.spec.rules.max_size));
  }

  // New populations take turns with one that breeds the best of all.
  void renew_population() {
    convergence_.reset();
    if (++explorations_ % 2 == 1) return evolution_.population().clear();
    std::vector<Individual> best;
    for (const Individual* one : archive_.finalists()) best.push_back(*one);
    evolution_.population().absorb(best);
  }

  SearchContext at_;
  const Problem& problem_;
  TemplateRows rows_;
  TunedSurvival survival_;
  Evolution evolution_;
  Archive archive_;
  std::vector<Filling> rivals_;
  std::vector<Filling> pooled_;
  std::size_t explorations_ = 0;
  bool is_resumed_ = false;
  StallDetector convergence_{0.01, kPatienceOfPopulation};
  StallDetector settling_;
  StallDetector stall_;
};

}  // namespace

std::unique_ptr<Strategy> make_template_strategy(const SearchContext& context) {
  return std::make_unique<TemplateStrategy>(context);
}

}  // namespace legible
