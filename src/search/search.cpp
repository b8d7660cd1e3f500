#include "search/search.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "search/paper_breeder.h"
#include "search/tuned_breeder.h"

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

bool may_only_mimic(const TermSum& sum) {
  const auto is_constant = [](const Node& node) { return node.op == Op::kConstant; };
  return std::count_if(sum.nodes.begin(), sum.nodes.end(), is_constant) + sum.terms.size() > 2;
}

// Enough to hide a task's overhead, and few enough that it is over in a moment. The paper's
// children cost a single pass, which they share.
std::size_t children_per_task(const Settings& settings, std::size_t rows) {
  const std::size_t work = settings.paper ? 16000000 : 100000;
  return std::clamp<std::size_t>(work / rows, 1, settings.paper ? 32 : 16);
}

std::size_t cache_size(const Settings& settings) {
  return settings.cache ? settings.population * (settings.generations + 2) / 2 : 0;
}

}  // namespace

Search::Search(const Problem& problem, Workers& workers, Cancellation& cancellation)
    : settings_(problem.settings),
      workers_(workers),
      cancellation_(cancellation),
      data_(problem.search_data<float>(problem.sample.rows.size())),
      exactness_(problem),
      cache_(cache_size(settings_)),
      population_(settings_),
      links_(settings_.paper ? std::vector<Link>() : Link::all_for(problem)),
      convergence_(kLeastGain, kPatienceOfPopulation) {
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
  const std::size_t per_task = children_per_task(settings_, data_.rows);
  const auto make_batch = [&](std::size_t task, std::size_t worker) {
    const std::size_t first = task * per_task;
    const std::size_t end = std::min(count, first + per_task);
    for (std::size_t index = first; index < end; ++index) {
      Random random(settings_.seed, stage_, index);
      lessons_[index] = make(*breeders_[worker], index, random);
    }
    breeders_[worker]->finish(&offspring_[first], &lessons_[first], end - first);
  };
  workers_.for_each((count + per_task - 1) / per_task, cancellation_, make_batch);
  for (const Breeder::Lesson& lesson : lessons_) cache_.store(lesson);
  if (!settings_.paper && link_ == 0) archive_.consider(offspring_);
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

bool Search::has_converged() {
  std::vector<const Individual*> front;
  for (std::size_t place = 0; place < population_.front_size(); ++place) {
    front.push_back(&population_.members()[place]);
  }
  const bool too_old = ++age_ >= kFirstLifetime + kLifetimeGrowth * explorations_;
  if (!convergence_.is_stalled_at(front_quality(front, settings_.max_size)) && !too_old)
    return false;
  convergence_.reset();
  age_ = 0;
  return true;
}

void Search::aim_at(std::size_t link) {
  if (link == link_) return;
  link_ = link;
  links_[link].aim(data_);
  cache_.set_topic(link);
}

void Search::renew_population() {
  if (!elders_.empty()) return rejoin_elders();
  elders_ = population_.members();
  population_.clear();
  aim_at(++explorations_ % links_.size());
}

void Search::rejoin_elders() {
  if (link_ != 0) {
    std::vector<TermSum> undone;
    const std::size_t best =
        std::min<std::size_t>(population_.members().size(), 2 * population_.front_size());
    for (std::size_t place = 0; place < best; ++place) {
      links_[link_].undo(population_.members()[place].model, undone);
    }
    population_.clear();
    aim_at(0);
    adopt(undone);
  }
  population_.absorb(elders_);
  elders_.clear();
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
  StallWatch simplest_doubtful(0.0, kPatienceWhenDoubtful);
  Ending ending = Ending::kBudget;
  for (std::size_t generation = 1; generation <= settings_.generations; ++generation) {
    if (ending != Ending::kBudget || cancellation_.requested()) break;
    breed_generation();
    take_snapshot();
    cancellation_.set_progress(static_cast<double>(generation) /
                               static_cast<double>(settings_.generations));
    if (settings_.paper) continue;
    const std::vector<const Individual*> front = archive_.front();
    if (const Individual* exact = exactness_.simplest_exact(front)) {
      exact_complexity_ = exact->complexity;
      const bool doubtful = may_only_mimic(exact->model);
      if ((doubtful ? simplest_doubtful : simplest_exact).is_stalled_at(exact->complexity)) {
        ending = Ending::kExactFit;
      } else if (doubtful && has_converged()) {
        renew_population();
      }
    } else if (stall.is_stalled_at(front_quality(front, settings_.max_size))) {
      ending = Ending::kStall;
    } else if (has_converged()) {
      renew_population();
    }
  }
  if (!elders_.empty()) rejoin_elders();
  if (cancellation_.reason() == StopReason::kNone) return ending;
  return cancellation_.reason() == StopReason::kTimeLimit ? Ending::kTimeLimit : Ending::kInterrupt;
}

std::vector<TermSum> Search::finalists(std::size_t most) const {
  std::vector<TermSum> formulas;
  if (!settings_.paper) {
    for (const Individual* one : archive_.front()) {
      if (one->complexity <= exact_complexity_.value_or(kUnfit)) formulas.push_back(one->model);
    }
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
