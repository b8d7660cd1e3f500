#include "search/tuned/proposers.h"

#include <algorithm>
#include <array>

#include "data/segments.h"
#include "formula/conversion.h"
#include "search/tuned/mutator.h"
#include "search/tuned/nested_search.h"
#include "search/tuned/product_search.h"
#include "search/tuned/seeder.h"
#include "search/tuned/separation.h"

namespace legible {

namespace {

constexpr std::size_t kRestartsWithWaves = 3;
constexpr std::array<std::size_t, 2> kBeamWidths = {3, 36};
constexpr std::size_t kWidthForLaw = 12;
constexpr std::size_t kMostSeparations = 4;
constexpr double kNearlyNoiseless = 1e-3;
constexpr std::size_t kGenerationsOnGroup = 200;
constexpr std::size_t kGroupsAlone = 4;
constexpr std::size_t kPooledFormulas = 4;

using Formulas = std::vector<TermSum>;

struct Proposer {
  std::string_view name;
  Proposers::Stage stage;
  bool (*applies)(const Progress& now, std::size_t attempt);
  void (*propose)(const Progress& now, std::size_t attempt, Formulas& out);
};

Seeder seeder_for(const Progress& now) {
  return {now.rows, now.at.problem.target, now.at.problem.spec.rules.operators};
}

std::size_t most_terms(const Progress& now) {
  return std::min<std::size_t>((now.at.problem.spec.rules.max_size + 3) / 4, now.rows.rows / 2);
}

bool is_plain(const Progress& now, std::size_t /*attempt*/) { return now.at.problem.is_plain(); }

bool has_best(const Progress& now, std::size_t /*attempt*/) {
  return now.at.problem.is_plain() && now.archive.best() != nullptr;
}

// The fast path is far quicker than the general one, and can search any one group, or all pooled.
bool is_open_with_groups(const Progress& now, std::size_t /*attempt*/) {
  const Problem& problem = now.at.problem;
  return !problem.is_plain() && problem.pattern.is_open() &&
         problem.pattern.holes.front().size() == problem.pattern.columns;
}

// Only data with next to no noise is worth more than one attempt.
bool may_separate(const Progress& now, std::size_t attempt) {
  if (!has_best(now, attempt) || !now.at.settings.may_nest || now.has_exact_fit) return false;
  const Individual& best = *now.archive.best();
  const bool is_noisy = now.archive.has_room_to_grow()
                            ? best.error > kNearlyNoiseless / 100
                            : attempt > 0 && best.error > kNearlyNoiseless;
  return attempt < kMostSeparations && !is_noisy &&
         !known_factor_of(now.at.problem, best.sum()).columns.empty();
}

bool has_little_noise(const Progress& now) {
  return now.archive.best() != nullptr && now.archive.best()->error < kNearlyNoiseless;
}

// A wide beam is worth its time only where little noise is left.
bool may_be_product(const Progress& now, std::size_t attempt) {
  const Problem& problem = now.at.problem;
  return problem.is_plain() && problem.spec.family.link == Link::kIdentity &&
         problem.spec.family.has_scale() && problem.sample.offset == nullptr &&
         !now.has_exact_fit && now.at.settings.generations > 0 && attempt < kBeamWidths.size() &&
         (attempt == 0 ||
          (now.restarts > 1 && (now.at.settings.seeks_law || has_little_noise(now) ||
                                !now.archive.has_room_to_grow())));
}

void add_forward_selection(const Progress& now, std::size_t /*attempt*/, Formulas& out) {
  Seeder seeder = seeder_for(now);
  for (const auto terms : {Seeder::Terms::kLinear, Seeder::Terms::kCurves})
    seeder.extend({}, terms, most_terms(now), out);
}

void add_monomial(const Progress& now, std::size_t /*attempt*/, Formulas& out) {
  const Problem& problem = now.at.problem;
  std::vector<double> outcome;
  outcome.reserve(now.rows.rows);
  for (const WeightedRow& row : problem.sample.rows)
    outcome.push_back(problem.sample.outcome[row.index]);
  seeder_for(now).add_monomial(outcome, out);
}

void add_search_of(const Progress& now, const std::vector<WeightedRow>& rows, double share,
                   const SearchState& from, Formulas& out) {
  const Problem& problem = now.at.problem;
  Table table = problem.training;
  table.groups = nullptr;
  table.rows = rows;
  Specification spec = problem.spec;
  spec.pattern = {};
  spec.groups = 1;
  spec.observations *= share;
  spec.family.counted_rows *= share;
  for (const Candidate& one : run_nested_search(now.at, table, spec, kGenerationsOnGroup, from)) {
    raw_to_search(problem.scaling, as_summands(one.formula), out.emplace_back());
    out.back().has_intercept = spec.family.intercept;
  }
}

// What suits one group often suits them all.
void add_groups_alone(const Progress& now, std::size_t /*attempt*/, Formulas& out) {
  const Table& training = now.at.problem.training;
  const std::vector<std::vector<WeightedRow>> groups = rows_by_group(training);
  const std::size_t count = std::min(kGroupsAlone, groups.size());
  for (std::size_t index = 0; index < count; ++index) {
    const std::vector<WeightedRow>& rows = groups[index * groups.size() / count];
    add_search_of(now, rows,
                  static_cast<double>(rows.size()) / static_cast<double>(training.rows.size()), {},
                  out);
  }
}

// For groups with too few rows to fit a formula alone, which is how the evolution judges one.
void add_groups_pooled(const Progress& now, std::size_t /*attempt*/, Formulas& out) {
  SearchState from;
  for (const Filling& model : now.earlier) {
    write_core(on_core_scale(now.at.problem.scaling, model).holes.front(),
               from.survivors.emplace_back());
  }
  const std::size_t before = out.size();
  add_search_of(now, now.at.problem.sample.rows, 1.0, from, out);
  out.resize(std::min(out.size(), before + kPooledFormulas));
}

using Stage = Proposers::Stage;

constexpr std::array<Proposer, 8> kProposers = {{
    {"forward_selection", Stage::kStart, is_plain, add_forward_selection},
    {"monomial", Stage::kStart,
     [](const Progress& now, std::size_t attempt) {
       return is_plain(now, attempt) && now.at.problem.spec.family.link == Link::kIdentity;
     },
     add_monomial},
    {"groups_alone", Stage::kStart, is_open_with_groups, add_groups_alone},
    // A search for the whole front gets its first formulas before this.
    {"products", Stage::kOnBest,
     [](const Progress& now, std::size_t attempt) {
       const Settings& settings = now.at.settings;
       return may_be_product(now, attempt) &&
              (settings.settles || settings.seeks_law || now.restarts > 0);
     },
     [](const Progress& now, std::size_t attempt, Formulas& out) {
       const bool is_wider = attempt == 0 && now.at.settings.seeks_law;
       search_products(now.at, is_wider ? kWidthForLaw : kBeamWidths.at(attempt), out);
     }},
    {"extend_best", Stage::kOnBest, has_best,
     [](const Progress& now, std::size_t /*attempt*/, Formulas& out) {
       seeder_for(now).extend(now.archive.best()->sum(), Seeder::Terms::kCurves, 2, out);
     }},
    {"waves", Stage::kOnBest,
     [](const Progress& now, std::size_t attempt) {
       return has_best(now, attempt) && now.restarts < kRestartsWithWaves;
     },
     [](const Progress& now, std::size_t /*attempt*/, Formulas& out) {
       seeder_for(now).add_waves(now.archive.best()->sum(), out);
     }},
    {"separation", Stage::kMerge, may_separate,
     [](const Progress& now, std::size_t attempt, Formulas& out) {
       out = search_without(now.at, known_factor_of(now.at.problem, now.archive.best()->sum()),
                            attempt);
     }},
    {"groups_pooled", Stage::kUnraced, is_open_with_groups, add_groups_pooled},
}};

}  // namespace

std::optional<Formulas> Proposers::propose(Stage stage, const Progress& now) {
  std::optional<Formulas> found;
  for (const Proposer& proposer : kProposers) {
    std::size_t& attempt = attempts_[proposer.name];
    if (proposer.stage != stage || !now.at.problem.spec.switches.is_on(proposer.name) ||
        !proposer.applies(now, attempt))
      continue;
    proposer.propose(now, attempt++, found ? *found : found.emplace());
  }
  return found;
}

std::vector<std::string_view> proposer_names() {
  std::vector<std::string_view> names = Mutator::move_names();
  for (const Proposer& proposer : kProposers) names.push_back(proposer.name);
  names.insert(names.end(), Transform::kNames.begin(), Transform::kNames.end());
  names.emplace_back("near_repeats");
  names.emplace_back("poles");
  names.emplace_back("small_start");
  return names;
}

}  // namespace legible
