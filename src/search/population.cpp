#include "search/population.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <tuple>

namespace legible {

namespace {
constexpr std::uint32_t kLastRank = std::numeric_limits<std::uint32_t>::max();
// A formula replaces one of its own structure only if it gains more than further tuning would.
constexpr double kWorthwhileGain = 0.998;

}  // namespace

std::size_t Population::front_size() const {
  return static_cast<std::size_t>(std::count_if(standings_.begin(), standings_.end(),
                                                [](const Standing& s) { return s.rank == 0; }));
}

void Population::clear() {
  members_.clear();
  standings_.clear();
  last_front_.clear();
  errors_by_structure_.clear();
}

void Population::absorb(std::vector<Individual>& newcomers) {
  open_selection(newcomers);
  survival_.before_ranking(selection_);
  ranker_.rank(selection_.contenders);
  survival_.after_ranking(selection_);
  choose_survivors();
  survivors_.resize(standings_.size());
  for (std::size_t place = 0; place < standings_.size(); ++place) {
    std::swap(survivors_[place], *selection_.pool[standings_[place].id]);
  }
  members_.swap(survivors_);
  note_admission_limits();
}

void Population::open_selection(std::vector<Individual>& newcomers) {
  selection_.places = places_;
  selection_.pool.clear();
  selection_.contenders.clear();
  selection_.demoted.clear();
  for (Individual& member : members_) selection_.pool.push_back(&member);
  for (Individual& newcomer : newcomers) selection_.pool.push_back(&newcomer);
  for (std::uint32_t id = 0; id < selection_.pool.size(); ++id) {
    const Individual& one = *selection_.pool[id];
    const Standing standing{one.complexity, one.error, id};
    if (std::isfinite(one.error)) {
      selection_.contenders.push_back(standing);
    } else if (survival_.keeps_demoted() && !one.sum().nodes.empty()) {
      selection_.demoted.push_back(standing);
    }
  }
}

void Population::choose_survivors() {
  std::vector<Standing>& contenders = selection_.contenders;
  last_front_.clear();
  if (contenders.size() >= places_) {
    Standing* const cut = &contenders[places_ - 1];
    const auto [first, last] =
        std::equal_range(contenders.data(), contenders.data() + contenders.size(), *cut,
                         [](const Standing& a, const Standing& b) { return a.rank < b.rank; });
    last_front_.assign(first, last);
    survival_.cut_front(first, cut, last);
    contenders.resize(places_);
  } else if (survival_.keeps_demoted()) {
    for (const Standing& demoted : selection_.demoted) {
      if (contenders.size() == places_) break;
      contenders.emplace_back(demoted).rank = kLastRank;
    }
  }
  standings_.swap(contenders);
}

void Population::note_admission_limits() {
  errors_by_structure_.clear();
  for (const Individual& member : members_) {
    if (member.structure != 0) errors_by_structure_.emplace_back(member.structure, member.error);
  }
  std::sort(errors_by_structure_.begin(), errors_by_structure_.end());
}

const Individual& Population::select(Random& random) const {
  const std::size_t first = random.below(members_.size());
  const std::size_t second = random.below(members_.size());
  const Standing& a = standings_[first];
  const Standing& b = standings_[second];
  const bool second_wins = b.rank < a.rank || (b.rank == a.rank && b.crowding > a.crowding);
  return members_[second_wins ? second : first];
}

double Population::admission_limit(double complexity, std::uint64_t structure) const {
  double limit = kUnfit;
  const auto above =
      std::partition_point(last_front_.begin(), last_front_.end(),
                           [&](const Standing& s) { return s.complexity <= complexity; });
  if (above != last_front_.begin()) limit = std::prev(above)->error;
  const auto twin = std::lower_bound(errors_by_structure_.begin(), errors_by_structure_.end(),
                                     std::make_pair(structure, 0.0));
  if (twin != errors_by_structure_.end() && twin->first == structure) {
    limit = std::min(limit, twin->second * kWorthwhileGain);
  }
  return limit;
}

}  // namespace legible
