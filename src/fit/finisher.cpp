#include "fit/finisher.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "fit/polisher.h"

namespace legible {

namespace {

// How many of the best-supported formulas are shortened, and from how many nats behind the best.
constexpr std::size_t kMostShortened = 16;
constexpr std::size_t kMostShortenedWithGroups = 10;
constexpr double kWidestLeadToShorten = 40.0;
// Formulas this close to the shortest description may be chosen.
constexpr double kContention = 1.0;
// So many rivals are kept from within this many nats, whether or not they are on the front.
constexpr std::size_t kMostRivals = 8;
constexpr double kWidestLeadOverRival = 6.0;
constexpr double kRoundingError = 1e-24;

class Finisher {
 public:
  Finisher(const FinishingContext& at, const std::vector<Finalist>& found, Workers& workers)
      : at_(at), workers_(workers) {
    ColumnSet variables;
    for (const Finalist& one : found) variables.merge(columns_of(one.model.holes));
    fitters_ = at.problem.is_plain() ? make_sum_fitters(at, variables, workers.size())
                                     : make_template_fitters(at, workers.size());
    for (const auto& fitter : fitters_) polishers_.emplace_back(at, *fitter);
    pool_.resize(found.size());
    for_each(found.size(), [&](std::size_t index, std::size_t worker) {
      pool_[index] = polishers_[worker].polish(found[index].model);
      pool_[index].start = found[index].start;
    });
    drop_if([](const Polished& one) { return !std::isfinite(one.error); });
    at.pattern.holes.empty() ? add_sharing_rivals() : shorten_best();
    drop_if([](const Polished& one) { return !std::isfinite(one.description); });
    keep_useful();
  }

  std::vector<Candidate> report(const Table& validation) {
    const double shortest = pool_.empty() ? kUnfit : pool_.front().description;
    if (at_.problem.is_plain()) pool_.insert(pool_.begin(), Polished{{{Filling{}}}});
    ColumnSet columns;
    for (const Polished& one : pool_) columns.merge(columns_of(one.model.groups.front().holes));
    fitters_.front()->load_all_rows(validation, columns);
    std::vector<Candidate> candidates(pool_.size());
    for_each(pool_.size(), [&](std::size_t index, std::size_t worker) {
      Polished& one = pool_[index];
      if (one.model.groups.size() == 1) one = polishers_[worker].present(std::move(one));
      candidates[index] = fitters_[worker]->report(one, one.description <= shortest + kContention);
    });
    candidates.erase(std::remove_if(candidates.begin(), candidates.end(),
                                    [](const Candidate& one) { return one.formula.empty(); }),
                     candidates.end());
    return candidates;
  }

 private:
  template <typename Task>
  void for_each(std::size_t count, const Task& task) {
    Cancellation never;
    workers_.for_each(count, never, task);
  }

  // Also puts the shortest descriptions first.
  template <typename Test>
  void drop_if(const Test& test) {
    pool_.erase(std::remove_if(pool_.begin(), pool_.end(), test), pool_.end());
    std::stable_sort(pool_.begin(), pool_.end(), [](const Polished& a, const Polished& b) {
      return a.description < b.description;
    });
  }

  // The earlier form stays too, as the front may want its accuracy.
  void add_shortened(std::vector<Polished> chosen) {
    for_each(chosen.size(), [&](std::size_t index, std::size_t worker) {
      chosen[index] = polishers_[worker].shorten(chosen[index]);
      chosen[index].start = 0;
    });
    pool_.insert(pool_.end(), chosen.begin(), chosen.end());
    drop_if([](const Polished& one) { return !std::isfinite(one.error); });
  }

  void shorten_best() {
    // In a template every hole has a spare factor or intercept to lose.
    if (!at_.pattern.is_open()) return add_shortened(std::exchange(pool_, {}));
    // A spare number can lean on one row, and inflate the leave-one-out error of a good form. So
    // half are picked by their description without that.
    const auto lower_bound = [&](const Polished& one) {
      const double length = fitters_.front()->score().length(one.price, one.error, 1.0);
      return std::isfinite(one.description) ? length : kUnfit;
    };
    const std::size_t most = at_.problem.is_plain() ? kMostShortened : kMostShortenedWithGroups;
    std::vector<Polished> best = pool_;
    std::stable_sort(
        best.begin() + static_cast<std::ptrdiff_t>(std::min(best.size(), most / 2)), best.end(),
        [&](const Polished& a, const Polished& b) { return lower_bound(a) < lower_bound(b); });
    best.resize(std::min(best.size(), most));
    while (!best.empty() && lower_bound(best.back()) > pool_.front().description +
                                                           pool_.front().price +
                                                           kWidestLeadToShorten) {
      best.pop_back();
    }
    add_shortened(std::move(best));
  }

  // Without a hole, the rivals are other choices of what the groups share.
  void add_sharing_rivals() {
    if (pool_.empty()) return;
    const std::vector<Polished> rivals = polishers_.front().choose_sharing(pool_.front());
    pool_.insert(pool_.end(), rivals.begin(), rivals.end());
  }

  // Of formulas that are equally good, the one with the shorter description stays.
  void keep_useful() {
    std::vector<Features> features;
    features.reserve(pool_.size());
    for (const Polished& one : pool_)
      features.push_back(FeatureCounter().count(core_of(at_.pattern, one.model)));
    const auto error_of = [&](std::size_t index) {
      return std::max(pool_[index].error, kRoundingError);
    };
    const auto is_beaten = [&](std::size_t index, const Penalty& penalty) {
      for (std::size_t other = 0; other < pool_.size(); ++other) {
        const double margin = other < index ? 1.0 + 1e-6 : 1.0 - 1e-6;
        if (other != index && penalty.of(features[other]) <= penalty.of(features[index]) &&
            error_of(other) < error_of(index) * margin) {
          return true;
        }
      }
      return false;
    };
    std::vector<Polished> useful;
    std::size_t rivals = 0;
    for (std::size_t index = 0; index < pool_.size(); ++index) {
      const double behind = pool_[index].description - pool_.front().description;
      const bool is_repeat =
          index > 0 && pool_[index].description - pool_[index - 1].description < 1e-4;
      const bool is_near = behind <= kWidestLeadOverRival || at_.pattern.holes.empty();
      const bool is_rival = is_near && !is_repeat && rivals++ <= kMostRivals;
      if (is_repeat && at_.pattern.holes.empty()) continue;
      if (pool_[index].start != 0 || behind <= kContention || is_rival || !is_beaten(index, {}) ||
          !is_beaten(index, at_.problem.spec.penalty)) {
        useful.push_back(pool_[index]);
      }
    }
    pool_ = std::move(useful);
  }

  FinishingContext at_;
  Workers& workers_;
  ModelFitters fitters_;
  std::vector<Polisher> polishers_;
  std::vector<Polished> pool_;  // Shortest description first.
};

}  // namespace

std::vector<Candidate> finish_formulas(const FinishingContext& at, const Table& validation,
                                       const std::vector<Finalist>& found, Workers& workers) {
  return Finisher(at, found, workers).report(validation);
}

}  // namespace legible
