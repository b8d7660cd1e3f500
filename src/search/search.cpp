#include "search/search.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "search/paper_breeder.h"
#include "search/tuned_breeder.h"

namespace legible {

namespace {

// Rows times individuals in one task: enough to hide its overhead, and over in a moment.
constexpr std::size_t kRowsPerTask = 100000;
constexpr std::size_t kMostPerTask = 16;
// Generations spent looking for a simpler form of an exact fit.
constexpr std::size_t kPatienceWhenExact = 60;

std::size_t cache_size(const Settings& settings) {
  return settings.cache
             ? settings.population * (settings.generations + 1) / (settings.paper ? 2 : 1) + 1
             : 0;
}

}  // namespace

Search::Search(const Problem& problem, Workers& workers, Cancellation& cancellation)
    : problem_(problem),
      settings_(problem.settings),
      workers_(workers),
      cancellation_(cancellation),
      data_(problem.search_data<float>()),
      cache_(cache_size(settings_)),
      population_(settings_),
      convergence_(P("FALL", 0.01), P("WAIT", 25)) {
  for (std::size_t worker = 0; worker < workers.size(); ++worker) {
    if (settings_.paper) {
      breeders_.push_back(std::make_unique<PaperBreeder>(settings_, data_, cache_));
    } else {
      breeders_.push_back(std::make_unique<TunedBreeder>(problem, data_, cache_));
    }
  }
}

// Each child has its own random stream and its own slot, so threads cannot affect the result.
template <typename Make>
void Search::make_offspring(std::size_t count, const Make& make) {
  ++stage_;
  offspring_.resize(count);
  lessons_.assign(count, {});
  for (Individual& child : offspring_) {
    child.model.clear();
    child.error = kUnfit;
  }
  const std::size_t per_task = std::clamp<std::size_t>(kRowsPerTask / data_.rows, 1, kMostPerTask);
  workers_.for_each((count + per_task - 1) / per_task, cancellation_,
                    [&](std::size_t task, std::size_t worker) {
                      const std::size_t end = std::min(count, (task + 1) * per_task);
                      for (std::size_t index = task * per_task; index < end; ++index) {
                        Random random(settings_.seed, stage_, index);
                        lessons_[index] = make(*breeders_[worker], index, random);
                      }
                    });
  for (const Breeder::Lesson& lesson : lessons_) cache_.store(lesson);
  if (!settings_.paper) archive_.consider(offspring_);
  population_.absorb(offspring_);
}

std::vector<Objection> Search::adopt(const std::vector<TermSum>& formulas) {
  std::vector<Objection> objections(formulas.size(), Objection::kNone);
  make_offspring(formulas.size(), [&](Breeder& breeder, std::size_t index, Random& /*random*/) {
    Individual& given = offspring_[index];
    given.model = formulas[index];
    objections[index] = breeder.adopt(given);
    if (objections[index] != Objection::kNone) given.model.clear();
    return Breeder::Lesson{};
  });
  return objections;
}

void Search::start_population() {
  make_offspring(settings_.population - population_.members().size(),
                 [&](Breeder& breeder, std::size_t index, Random& random) {
                   return breeder.create(offspring_[index], index, random);
                 });
}

void Search::breed_generation() {
  if (population_.members().empty()) return start_population();
  make_offspring(settings_.population, [&](Breeder& breeder, std::size_t index, Random& random) {
    return breeder.breed(offspring_[index], population_, random);
  });
}

void Search::renew_if_converged() {
  std::vector<const Individual*> members;
  for (const Individual& member : population_.members()) members.push_back(&member);
  if (!convergence_.is_stalled_at(front_quality(members, settings_.max_size))) return;
  convergence_.reset();
  if (elders_.empty()) {
    elders_ = population_.members();
    population_.clear();
  } else {
    population_.absorb(elders_);
    elders_.clear();
  }
}

void Search::take_snapshot() {
  Snapshot now{tally().evaluations, 1.0, population_.front_size()};
  if (settings_.paper) {
    for (const Individual& one : population_.members())
      now.best_error = std::min(now.best_error, one.error);
  } else if (const auto front = archive_.front(); !front.empty()) {
    now = {now.evaluations, front.back()->error, front.size()};
  }
  history_.push_back(now);
}

Ending Search::run() {
  start_population();
  take_snapshot();
  StallWatch stall(1e-3, settings_.patience);
  StallWatch simplest_exact(0.0, kPatienceWhenExact);
  for (std::size_t generation = 1; generation <= settings_.generations; ++generation) {
    if (cancellation_.requested()) break;
    breed_generation();
    take_snapshot();
    cancellation_.set_progress(static_cast<double>(generation) /
                               static_cast<double>(settings_.generations));
    if (settings_.paper) continue;
    const std::vector<const Individual*> front = archive_.front();
    if (!front.empty() && front.back()->error <= kExactError) {
      if (simplest_exact.is_stalled_at(front.back()->complexity)) return Ending::kExactFit;
    } else if (stall.is_stalled_at(front_quality(front, settings_.max_size))) {
      return Ending::kStall;
    } else {
      renew_if_converged();
    }
  }
  if (cancellation_.reason() == StopReason::kNone) return Ending::kBudget;
  return cancellation_.reason() == StopReason::kTimeLimit ? Ending::kTimeLimit : Ending::kInterrupt;
}

std::vector<TermSum> Search::finalists(std::size_t most) const {
  std::vector<TermSum> formulas;
  if (!settings_.paper) {
    for (const Individual* one : archive_.front()) formulas.push_back(one->model);
    return formulas;
  }
  const std::size_t front_size = population_.front_size();
  std::unordered_set<std::uint64_t> seen;
  for (std::size_t place = 0; place < population_.members().size(); ++place) {
    const Individual& one = population_.members()[place];
    if (place >= front_size && formulas.size() >= most) break;
    if (std::isfinite(one.error) && seen.insert(exact_hash(one.model.nodes)).second) {
      formulas.push_back(one.model);
    }
  }
  return formulas;
}

std::vector<TermSum> Search::survivors() const {
  std::vector<TermSum> formulas;
  for (const Individual* one : archive_.front()) formulas.push_back(one->model);
  for (const Individual& one : elders_) formulas.push_back(one.model);
  for (const Individual& one : population_.members()) formulas.push_back(one.model);
  return formulas;
}

Tally Search::tally() const {
  Tally total;
  for (const auto& breeder : breeders_) {
    total.evaluations += breeder->tally().evaluations;
    total.nodes += breeder->tally().nodes;
  }
  return total;
}

}  // namespace legible
