#include "search/paper/strategy.h"

#include <algorithm>
#include <unordered_set>

#include "fit/fitter.h"
#include "formula/conversion.h"
#include "search/paper/breeder.h"

namespace legible {

namespace {

class PaperSurvival final : public Survival {
 public:
  explicit PaperSurvival(bool demote_duplicates) : demote_duplicates_(demote_duplicates) {}

  void before_ranking(SelectionPool& selection) const override {
    if (!demote_duplicates_) return;
    selection.demote_repeats([](const Standing& s) { return s.complexity; },
                             SelectionPool::same_error);
  }
  // The authors' code cuts a front that is in order of complexity, so equally crowded formulas
  // survive simplest first. Copies of the simplest take over, and the published results depend on
  // it.
  void cut_front(Standing* first, Standing* cut, Standing* last) const override {
    std::nth_element(first, cut, last, [](const Standing& a, const Standing& b) {
      if (a.crowding != b.crowding) return a.crowding > b.crowding;
      return a.complexity != b.complexity ? a.complexity < b.complexity : a.id < b.id;
    });
  }
  bool keeps_demoted() const override { return true; }

 private:
  bool demote_duplicates_;
};

class PaperStrategy final : public Strategy {
 public:
  explicit PaperStrategy(const SearchContext& at)
      : problem_(at.problem),
        workers_(at.workers),
        data_(problem_.search_data<float>(problem_.sample.rows.size())),
        survival_(at.settings.demote_duplicates),
        evolution_(at.settings, problem_.spec.seed, survival_, at.workers, at.cancellation) {
    evolution_.set_breeders(
        [&](const FitnessCache& cache) {
          return std::make_unique<PaperBreeder>(problem_, data_, cache);
        },
        0);
  }

  std::vector<Objection> resume(const SearchState& state,
                                const std::vector<Tree>& starts) override {
    std::vector<Filling> given;
    for (const Tree& start : starts) {
      raw_to_search(problem_.scaling, as_one_term(start), given.emplace_back().holes.front());
    }
    for (const Tree& core : state.survivors) given.push_back(*from_stored(problem_, core));
    std::vector<Objection> objections = evolution_.adopt(given);
    objections.resize(starts.size());
    return objections;
  }

  void begin() override { evolution_.fill(); }

  std::optional<Ending> step() override {
    evolution_.breed();
    return std::nullopt;
  }

  SearchState suspend() override {
    SearchState state;
    for (const Individual& one : members())
      state.survivors.push_back(to_stored(problem_, one.model));
    return state;
  }

  Snapshot snapshot() const override {
    Snapshot now{tally().evaluations, 1.0, evolution_.population().front_size()};
    for (const Individual& one : members()) now.best_error = std::min(now.best_error, one.error);
    return now;
  }

  Tally tally() const override { return evolution_.tally(); }

  std::vector<Candidate> finish(const Table& validation, Cancellation& /*deadline*/) override {
    const std::vector<TermSum> sums = finalists();
    const Reporter reporter(problem_, validation, columns_of(sums));
    if (sums.empty()) return {reporter.constant()};
    std::vector<Candidate> candidates(sums.size());
    Cancellation never;
    workers_.for_each(sums.size(), never, [&](std::size_t index, std::size_t /*worker*/) {
      TermSum raw;
      core_to_raw(problem_.scaling, sums[index], raw);
      raw.intercept = problem_.final_target.null_intercept;
      raw.terms.front().coefficient = 0.0;
      const Dataset<double>& rows = reporter.training();
      Fitter<double>(rows, problem_.final_target).fit(raw, {rows.rows, 0, 0.0, kUnfit, true});
      candidates[index] = reporter.score(raw, sums[index].nodes);
    });
    return candidates;
  }

 private:
  const std::vector<Individual>& members() const { return evolution_.population().members(); }

  // More than the front, on the core scale, since any member may be on the validation front.
  std::vector<TermSum> finalists() const {
    const std::size_t most = std::min<std::size_t>(100, 20000000 / problem_.training.rows.size());
    const std::size_t front_size = evolution_.population().front_size();
    std::vector<TermSum> formulas;
    std::unordered_set<std::uint64_t> seen;
    for (std::size_t place = 0; place < members().size(); ++place) {
      const Individual& one = members()[place];
      if (place >= front_size && formulas.size() >= most) break;
      if (std::isfinite(one.error) && seen.insert(exact_hash(one.sum().nodes)).second) {
        search_to_core(problem_.scaling, one.sum(), formulas.emplace_back());
      }
    }
    return formulas;
  }

  const Problem& problem_;
  Workers& workers_;
  Dataset<float> data_;
  PaperSurvival survival_;
  Evolution evolution_;
};

}  // namespace

std::unique_ptr<Strategy> make_paper_strategy(const SearchContext& context) {
  return std::make_unique<PaperStrategy>(context);
}

}  // namespace legible
