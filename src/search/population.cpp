#include "search/population.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <tuple>

namespace legible {

namespace {
constexpr std::uint32_t kLastRank = std::numeric_limits<std::uint32_t>::max();
// Errors this close belong to one function written in two ways.
constexpr double kSameError = 3e-6;
// A formula replaces one of its own shape only if it gains more than further tuning would.
constexpr double kWorthwhileGain = 0.998;

// The authors' code cuts a front that is in order of complexity, so equally crowded formulas
// survive simplest first. Copies of the simplest take over, and the published results depend on it.
bool is_preferred_in_paper(const Standing& a, const Standing& b) {
  const bool tied = a.rank == b.rank && a.crowding == b.crowding;
  return tied && a.complexity != b.complexity ? a.complexity < b.complexity : is_preferred(a, b);
}
}  // namespace

std::size_t Population::front_size() const {
  return static_cast<std::size_t>(std::count_if(standings_.begin(), standings_.end(),
                                                [](const Standing& s) { return s.rank == 0; }));
}

void Population::clear() {
  members_.clear();
  standings_.clear();
  last_front_.clear();
  errors_by_shape_.clear();
}

void Population::absorb(std::vector<Individual>& newcomers) {
  pool_.clear();
  for (Individual& member : members_) pool_.push_back(&member);
  for (Individual& newcomer : newcomers) pool_.push_back(&newcomer);
  find_contenders();
  choose_survivors();
  survivors_.resize(standings_.size());
  for (std::size_t place = 0; place < standings_.size(); ++place) {
    std::swap(survivors_[place], *pool_[standings_[place].id]);
  }
  members_.swap(survivors_);
  if (!settings_.paper) note_admission_limits();
}

void Population::find_contenders() {
  contenders_.clear();
  demoted_.clear();
  for (std::uint32_t id = 0; id < pool_.size(); ++id) {
    const Individual& one = *pool_[id];
    if (std::isfinite(one.error)) {
      contenders_.push_back({one.complexity, one.error, id});
    } else if (settings_.paper && !one.model.nodes.empty()) {
      demoted_.push_back({one.complexity, one.error, id});
    }
  }
  if (!settings_.demote_duplicates) return;
  const auto by_error = [](const Standing& a, const Standing& b) {
    return std::tie(a.error, a.complexity, a.id) < std::tie(b.error, b.complexity, b.id);
  };
  const auto same_error = [](const Standing& a, const Standing& b) {
    return std::abs(b.error - a.error) <= kSameError * a.error;
  };
  const auto demote_within = [&](const auto& group, const auto& same) {
    demote_repeats(
        [&](const Standing& a, const Standing& b) {
          return group(a) != group(b) ? group(a) < group(b) : by_error(a, b);
        },
        [&](const Standing& a, const Standing& b) { return group(a) == group(b) && same(a, b); });
  };
  if (settings_.paper) {
    demote_within([](const Standing& s) { return s.complexity; }, same_error);
  } else {
    demote_within([&](const Standing& s) { return pool_[s.id]->shape; },
                  [](const Standing&, const Standing&) { return true; });
    demote_repeats(by_error, same_error);
  }
}

// Of each run of neighbours that are the same, the simplest stays, or else the first.
template <typename Before, typename Same>
void Population::demote_repeats(const Before& before, const Same& same) {
  std::sort(contenders_.begin(), contenders_.end(), before);
  std::size_t kept = 0;
  for (Standing point : contenders_) {
    if (kept == 0 || !same(contenders_[kept - 1], point)) {
      contenders_[kept++] = point;
      continue;
    }
    if (point.complexity < contenders_[kept - 1].complexity)
      std::swap(point, contenders_[kept - 1]);
    demoted_.push_back(point);
  }
  contenders_.resize(kept);
}

// The k-th best of the smallest formulas is always on the k-th front, however poor it is.
void Population::demote_surplus_of_a_size() {
  const auto sizes = static_cast<std::size_t>(settings_.max_size);
  const std::size_t quota = std::max<std::size_t>(2, 2 * settings_.population / sizes);
  std::vector<std::size_t> counts(sizes + 1);
  std::size_t kept = 0;
  for (const Standing& point : contenders_) {
    const std::size_t size = std::min(sizes, static_cast<std::size_t>(pool_[point.id]->size));
    if (++counts[size] <= quota || point.rank == 0) {
      contenders_[kept++] = point;
    } else {
      demoted_.push_back(point);
    }
  }
  contenders_.resize(kept);
}

void Population::choose_survivors() {
  ranker_.rank(contenders_);
  if (!settings_.paper) demote_surplus_of_a_size();
  last_front_.clear();
  const std::size_t room = settings_.population;
  if (contenders_.size() >= room) {
    const auto [first, last] =
        std::equal_range(contenders_.begin(), contenders_.end(), contenders_[room - 1],
                         [](const Standing& a, const Standing& b) { return a.rank < b.rank; });
    if (!settings_.paper) last_front_.assign(first, last);
    std::nth_element(first, contenders_.begin() + static_cast<std::ptrdiff_t>(room - 1), last,
                     settings_.paper ? is_preferred_in_paper : is_preferred);
    contenders_.resize(room);
  } else if (settings_.paper) {
    for (std::size_t next = 0; next < demoted_.size() && contenders_.size() < room; ++next) {
      contenders_.push_back(demoted_[next]);
      contenders_.back().rank = kLastRank;
    }
  }
  standings_.swap(contenders_);
}

void Population::note_admission_limits() {
  errors_by_shape_.clear();
  for (const Individual& member : members_)
    errors_by_shape_.emplace_back(member.shape, member.error);
  std::sort(errors_by_shape_.begin(), errors_by_shape_.end());
}

const Individual& Population::select(Random& random) const {
  const std::size_t first = random.below(members_.size());
  const std::size_t second = random.below(members_.size());
  const Standing& a = standings_[first];
  const Standing& b = standings_[second];
  const bool second_wins = b.rank < a.rank || (b.rank == a.rank && b.crowding > a.crowding);
  return members_[second_wins ? second : first];
}

double Population::admission_limit(double complexity, std::uint64_t shape) const {
  double limit = kUnfit;
  const auto above =
      std::partition_point(last_front_.begin(), last_front_.end(),
                           [&](const Standing& s) { return s.complexity <= complexity; });
  if (above != last_front_.begin()) limit = std::prev(above)->error;
  const auto twin = std::lower_bound(errors_by_shape_.begin(), errors_by_shape_.end(),
                                     std::make_pair(shape, 0.0));
  if (twin != errors_by_shape_.end() && twin->first == shape) {
    limit = std::min(limit, twin->second * kWorthwhileGain);
  }
  return limit;
}

}  // namespace legible
