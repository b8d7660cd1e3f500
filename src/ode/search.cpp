#include "ode/search.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ode/behaviour.h"
#include "ode/edits.h"
#include "ode/evolved.h"
#include "ode/library.h"
#include "ode/starts.h"

namespace legible::ode {

namespace {

// The budget, in about nanoseconds, for each generation that the user allows.
constexpr double kWorkPerMeasurement = 6000.0;
constexpr double kLeastMeasurementsOfState = 400.0;
constexpr std::size_t kPoolSize = 24;
constexpr std::size_t kCarried = 10;
constexpr std::size_t kBatch = 6;
constexpr double kShareOfOneChange = 0.02;
constexpr int kStepsOfFit = 20;
constexpr int kStepsOfWarmUp = 6;
// In nats behind the best: a system is worth fitting, and worth changing.
constexpr double kWorthFitting = 12.0;
constexpr double kWorthChanging = 10.0;
// Restarts within a series must divide the error by this much.
constexpr double kGainOfRestarts = 4.0;
// They must also do this much better than drift, whose steps have at least twice the noise's
// variance if there is a law.
constexpr double kGainOnDrift = 1.6;

struct Entry {
  Fit fit;
  double length = kUnfit;
  std::uint64_t structure = 0;
};

// The search on one way of cutting the series.
struct Level {
  std::vector<Entry> pool;  // Best first.
  std::unordered_map<std::uint64_t, int> tries;
  std::unordered_set<std::uint64_t> expanded;

  double least() const { return pool.empty() ? kUnfit : pool.front().length; }
  // Also drops repeats, and those that are too far down.
  void sort();
};

void Level::sort() {
  std::stable_sort(pool.begin(), pool.end(),
                   [](const Entry& a, const Entry& b) { return a.length < b.length; });
  std::unordered_set<std::uint64_t> seen;
  const auto is_surplus = [&](const Entry& entry) {
    return !seen.insert(entry.structure).second || seen.size() > kPoolSize;
  };
  pool.erase(std::remove_if(pool.begin(), pool.end(), is_surplus), pool.end());
}

class Search {
 public:
  Search(const Task& task, Workers& workers, Cancellation& cancellation)
      : task_(task),
        workers_(workers),
        noise_(neutral_noise(task.data, task.noise)),
        at_{task.data, task.form, noise_, cancellation},
        description_(std::in_place, task.data, task.form, task.spec),
        pieces_(shooting_levels(task.data)),
        levels_(pieces_.size()),
        budget_(kWorkPerMeasurement * static_cast<double>(task.settings.generations) *
                std::max(kLeastMeasurementsOfState * static_cast<double>(task.data.states),
                         task.data.measurements)) {
    for (const Form::Hole& hole : task.form.holes)
      libraries_.push_back(term_library(task.data, hole, task.spec.rules));
  }

  Findings run();

 private:
  void begin(std::size_t level);
  void explore(std::size_t level, double share, std::size_t breadth);
  void expand(std::size_t level, const Fit& parent, bool about_data);
  void try_proposals(std::size_t level, const Fit& parent, std::vector<Proposal> proposals);
  void fit_batch(std::size_t level, std::vector<Fit> fits, double bound);
  Entry fitted(std::size_t level, Fit fit, double bound, double& work) const;
  void refit(std::size_t from, std::size_t to);
  void renew_noise(std::size_t level);
  void evolve(std::size_t level);
  std::size_t best_level() const;
  double allow_correlation();
  bool is_like_drift(std::size_t level) const;
  double error_share(const Fit& fit) const {
    return allows_correlation_ ? autoregression_of(at_.data, noise_, fit.path).error_share : 1.0;
  }
  double scored_error(const Fit& fit) const { return fit.error * error_share(fit); }
  double hoped_error(double error, double of_parent, double share) const;
  bool misfits(const Fit& fit) const {
    return !fit.is_exact() && autoregression_of(at_.data, noise_, fit.path).correlation > 0;
  }

  const Task& task_;
  Workers& workers_;
  Noise noise_;
  Context at_;
  std::optional<Description> description_;
  bool allows_correlation_ = false;
  std::vector<Pieces> pieces_;
  std::vector<Level> levels_;
  Libraries libraries_;
  std::vector<Fit> optima_;    // Of the template.
  std::vector<Fit> unfilled_;  // The best of them, as a search starts from it, if there is one.
  double budget_;
  double work_ = 0.0;
};

// The least that the innovations' error can be for a system with this `error`, going by its
// parent's error and error share. Its further misses may all be smooth, and in one state.
double Search::hoped_error(double error, double of_parent, double share) const {
  if (!allows_correlation_ || error < of_parent) return share * error;
  const auto states = static_cast<double>(at_.data.states);
  const double smooth = 1 - std::pow(of_parent / error, states);
  return share * of_parent * std::pow(1 + share * smooth, 1 / states);
}

// A fit is given up once it cannot come within `bound`. One that starts far from the data is first
// fitted on shorter pieces, whose error is a lower limit too.
Entry Search::fitted(std::size_t level, Fit fit, double bound, double& work) const {
  const Pieces& pieces = pieces_[level];
  Shooter shooter(at_, fit.system);
  fit.importances.clear();
  const double of_parent = fit.error;
  const double share = error_share(fit);
  const auto is_hopeless = [&](double error) {
    return description_->length(fit, hoped_error(error, of_parent, share), pieces) > bound;
  };
  bool is_sound = true;
  if (level > 0) {
    Fit direct = fit;
    const bool is_near = shooter.measure(direct, pieces) && direct.error < 3 * fit.error + 0.02;
    for (std::size_t shorter = 0; shorter < level && !is_near && is_sound; ++shorter) {
      is_sound = shooter.improve(fit, pieces_[shorter], kStepsOfWarmUp, is_hopeless);
      fit.importances.clear();
    }
  }
  is_sound = is_sound && shooter.improve(fit, pieces, kStepsOfFit, is_hopeless);
  work = shooter.work();
  if (!is_sound) return {};
  double length = description_->length(fit, scored_error(fit), pieces);
  if (length > bound) return {};
  length += price_of_behaviour(at_.data, at_.form, fit);
  const std::uint64_t structure = fit.system.structure();
  return {std::move(fit), length, structure};
}

void Search::fit_batch(std::size_t level, std::vector<Fit> fits, double bound) {
  std::vector<Entry> entries(fits.size());
  std::vector<double> works(fits.size());
  // The first is always measured, so that a search that was stopped still has a result.
  const auto fit_one = [&](std::size_t index, std::size_t /*worker*/) {
    entries[index] = fitted(level, std::move(fits[index]), bound, works[index]);
  };
  if (!fits.empty() && at_.cancellation.requested()) {
    fit_one(0, 0);
  } else {
    workers_.for_each(fits.size(), at_.cancellation, fit_one);
  }
  std::vector<Entry>& pool = levels_[level].pool;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    work_ += works[index];
    if (entries[index].length < kUnfit) pool.push_back(std::move(entries[index]));
  }
  levels_[level].sort();
  at_.cancellation.set_progress(std::min(work_ / budget_, 0.95));
}

void Search::try_proposals(std::size_t level, const Fit& parent, std::vector<Proposal> proposals) {
  Level& own = levels_[level];
  std::vector<std::pair<double, std::size_t>> order;
  const double share = error_share(parent);
  Fit start{{}, {}, parent.error, parent.variances, parent.spreads};
  for (std::size_t index = 0; index < proposals.size(); ++index) {
    start.system = proposals[index].system;
    const double error = hoped_error(proposals[index].error, parent.error, share);
    order.emplace_back(error > 0 ? description_->length(start, error, pieces_[level]) : -HUGE_VAL,
                       index);
  }
  std::sort(order.begin(), order.end());
  start.path = parent.path;
  start.spreads.clear();
  const double end = work_ + kShareOfOneChange * budget_;
  for (auto next = order.begin();
       next != order.end() && work_ <= end && !at_.cancellation.requested();) {
    std::vector<Fit> batch;
    for (; next != order.end() && batch.size() < kBatch; ++next) {
      if (next->first > own.least() + kWorthFitting) continue;
      start.system = std::move(proposals[next->second].system);
      // A system that disappointed gets another start if it promises to lead.
      const bool should_lead = std::isfinite(next->first) && next->first < own.least() - 2;
      int& tries = own.tries[start.system.structure()];
      if (tries >= (should_lead ? 2 : 1)) continue;
      ++tries;
      batch.push_back(start);
    }
    const bool is_full = own.pool.size() >= kCarried;
    fit_batch(
        level, std::move(batch),
        is_full ? std::max(own.least() + kWorthFitting, own.pool[kCarried / 2].length) : kUnfit);
  }
}

void Search::expand(std::size_t level, const Fit& parent, bool about_data) {
  const auto regress = [&](const Pieces& windows, About about) {
    try_proposals(level, parent,
                  propose_terms(at_, parent, windows, about, *description_, libraries_,
                                task_.spec.instruction_set, workers_, work_));
  };
  const double before = levels_[level].least();
  if (about_data) {
    regress(pieces_[level], About::kData);
    const Pieces unbroken = cut_at_gaps(at_.data, pieces_[level]);
    if (level == 0 && unbroken.size() > pieces_[level].size()) regress(unbroken, About::kData);
  }
  // Once it has been left behind, a system is not worth more changes.
  const auto is_current = [&] { return levels_[level].least() > before - 2 * kWorthChanging; };
  if (is_current()) regress(pieces_[level], About::kPaths);
  if (is_current()) try_proposals(level, parent, propose_edits(at_, parent, libraries_));
}

// Changes the best systems until the first `breadth` have all been changed, or this share of the
// budget is spent. The best is changed once in any case.
void Search::explore(std::size_t level, double share, std::size_t breadth) {
  Level& own = levels_[level];
  const double end = work_ + share * budget_;
  for (bool is_first = true; (is_first || work_ < end) && !at_.cancellation.requested();
       is_first = false) {
    std::size_t rank = 0;
    while (rank < own.pool.size() && own.expanded.count(own.pool[rank].structure) > 0) ++rank;
    if (rank >= std::min(breadth, own.pool.size()) ||
        own.pool[rank].length > own.least() + kWorthChanging) {
      return;
    }
    own.expanded.insert(own.pool[rank].structure);
    const Fit parent = own.pool[rank].fit;
    expand(level, parent,
           rank == 0 && !allows_correlation_ && (own.expanded.size() == 1 || misfits(parent)));
  }
}

void Search::refit(std::size_t from, std::size_t to) {
  std::vector<Fit> fits;
  for (const Entry& entry : levels_[from].pool) {
    if (fits.size() < kCarried) fits.push_back(entry.fit);
  }
  if (from == to) levels_[to].pool.clear();
  for (const Fit& fit : fits) levels_[to].tries[fit.system.structure()] = 1;
  fit_batch(to, std::move(fits), kUnfit);
}

// A level starts from the one before it, and from the template's best constants.
void Search::begin(std::size_t level) {
  if (level > 0) refit(level - 1, level);
  if (level > 0 && !libraries_.empty() && !levels_[level].pool.empty()) return;
  optima_ = fit_template(at_, pieces_[level], std::move(optima_), task_.spec.seed, workers_);
  if (optima_.empty()) return;
  Fit fit = optima_.front();
  for (std::size_t index = 0; index < fit.system.named.size(); ++index) {
    Number& number = fit.system.named[index];
    if (at_.form.named[index].differs.value_or(false))
      number.by_series.assign(at_.data.series.size(), number.value);
  }
  // Without holes the optima are in the order of preference, which the pool does not know.
  if (libraries_.empty()) levels_[level].pool.clear();
  unfilled_ = {fit};
  fit_batch(level, unfilled_, kUnfit);
  // It may break the user's rules, and its changes need not.
  if (levels_[level].pool.empty() && !libraries_.empty()) expand(level, fit, true);
}

// Takes the weights from the best system so far, and scores everything again.
void Search::renew_noise(std::size_t level) {
  if (levels_[level].pool.empty() || at_.cancellation.requested()) return;
  Noise renewed = likeliest_noise(at_.data, task_.noise, levels_[level].pool.front().fit.path);
  const bool is_other = renewed.floors != noise_.floors;
  noise_ = std::move(renewed);
  for (std::size_t one = 0; one < levels_.size(); ++one) {
    refit(one, one);
    if (!is_other) continue;
    levels_[one].expanded.clear();
    levels_[one].tries.clear();
  }
}

// The library is too small for a hole that leaves a pattern in the residuals, or needs many terms.
void Search::evolve(std::size_t level) {
  if (levels_[level].pool.empty() || task_.settings.generations == 0) return;
  const Fit best = levels_[level].pool.front().fit;
  std::vector<std::size_t> numbers(libraries_.size());
  for (const Term& term : best.system.terms) {
    for (const Use& use : term.uses) numbers[use.hole] += 1 + term.inner.size();
  }
  std::vector<std::size_t> holes;
  const bool has_pattern = misfits(best);
  const std::size_t enough = has_pattern ? 3 : best.error < 1e-6 ? 4 : 5;
  for (std::size_t hole = 0; hole < numbers.size(); ++hole) {
    // An input may act through a wave, of which no term in the library catches anything.
    const std::vector<std::size_t>& columns = at_.form.holes[hole].columns;
    const bool has_input = std::any_of(columns.begin(), columns.end(),
                                       [&](std::size_t one) { return one >= at_.data.states; });
    if (numbers[hole] >= enough || (has_pattern && has_input)) holes.push_back(hole);
  }
  if (holes.empty()) return;
  workers_.for_each(holes.size(), at_.cancellation, [&](std::size_t index, std::size_t) {
    for (Tree& term :
         evolved_terms(at_, best, pieces_[level], holes[index], task_.spec, task_.settings))
      libraries_[holes[index]].push_back(std::move(term));
  });
  levels_[level].expanded.clear();
}

std::size_t Search::best_level() const {
  std::size_t best = levels_.size() - 1;
  const std::vector<Entry>& whole = levels_[best].pool;
  for (std::size_t level = best; level-- > 0;) {
    const std::vector<Entry>& pool = levels_[level].pool;
    if (pool.empty()) continue;
    const bool may_restart =
        whole.empty() || kGainOfRestarts * pool.front().fit.error < whole.front().fit.error;
    if (may_restart && levels_[level].least() < levels_[best].least()) best = level;
  }
  return best;
}

// A flexible system can follow any slow drift, so the choice is made on what is new in each
// residual. That score is too forgiving to guide the search from its start. Returns the share of
// the measurements that count as independent.
double Search::allow_correlation() {
  const std::vector<Entry>& pool = levels_[best_level()].pool;
  if (pool.empty()) return 1.0;
  const Fit& leader = pool.front().fit;
  const double evidence =
      leader.is_exact() ? 1.0 : autoregression_of(at_.data, noise_, leader.path).evidence;
  description_.emplace(task_.data, task_.form, task_.spec, evidence);
  allows_correlation_ = true;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    Level& own = levels_[level];
    for (Entry& entry : own.pool) {
      entry.length = description_->length(entry.fit, scored_error(entry.fit), pieces_[level]) +
                     price_of_behaviour(at_.data, at_.form, entry.fit);
    }
    own.expanded.clear();
    own.tries.clear();
    own.sort();
  }
  return evidence;
}

// Enough restarts follow any random walk.
bool Search::is_like_drift(std::size_t level) const {
  if (libraries_.empty() || unfilled_.empty()) return false;
  double work = 0.0;
  const Entry drift = fitted(levels_.size() - 1, unfilled_.front(), kUnfit, work);
  return drift.length < kUnfit &&
         scored_error(drift.fit) < kGainOnDrift * scored_error(levels_[level].pool.front().fit);
}

Findings Search::run() {
  const std::size_t last = levels_.size() - 1;
  for (std::size_t level = 0; level <= last; ++level) {
    begin(level);
    explore(level, level == 0 ? 0.4 : level == last ? 0.15 : 0.1 / static_cast<double>(last), 2);
    if (level == 0 || level == last) renew_noise(level == 0 ? 0 : best_level());
  }
  explore(best_level(), 0.15, 4);
  evolve(best_level());
  explore(best_level(), 0.15, 4);
  // A system that was found with restarts may do without them.
  for (std::size_t level = best_level(); level < last; ++level) refit(level, level + 1);
  renew_noise(best_level());
  std::size_t level = best_level();
  const double evidence = allow_correlation();
  if (level < last && is_like_drift(level)) level = last;
  for (const double share : {0.08, 0.02}) {
    if (!libraries_.empty()) fit_batch(level, unfilled_, kUnfit);
    explore(level, share, 2);
    renew_noise(level);
  }
  Findings findings{{}, pieces_[level], noise_, {}, evidence};
  for (Entry& entry : levels_[level].pool) findings.fits.push_back(std::move(entry.fit));
  if (libraries_.empty() && !optima_.empty())
    findings.ambiguous = ambiguous_constants(at_.data, optima_);
  return findings;
}

}  // namespace

Findings find_systems(const Task& task, Workers& workers, Cancellation& cancellation) {
  return Search(task, workers, cancellation).run();
}

}  // namespace legible::ode
