#include "search/tuned/archive.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

constexpr std::size_t kShortestKept = 24;
// Polishing seldom makes up more nats than this, and the price of a few numbers.
constexpr double kWidestLead = 30.0;

// 0 for a linear formula, 1 for one without constants to tune, and else 2.
int plainness_of(const TermSum& sum) {
  if (sum.nodes.size() == sum.terms.size()) return 0;
  return std::none_of(sum.nodes.begin(), sum.nodes.end(), is_free) ? 1 : 2;
}

}  // namespace

void Archive::rank_by_description(const Individual& one, double length) {
  if (shortest_.size() == kShortestKept && length >= shortest_.back().length) return;
  auto place = std::find_if(shortest_.begin(), shortest_.end(), [&](const Described& kept) {
    return kept.one.structure == one.structure;
  });
  if (place == shortest_.end()) {
    if (shortest_.size() < kShortestKept) shortest_.emplace_back();
    place = std::prev(shortest_.end());
  }
  if (length >= place->length) return;
  *place = {one, length};
  for (; place != shortest_.begin() && length < std::prev(place)->length; --place) {
    std::swap(*place, *std::prev(place));
  }
}

void Archive::consider(const std::vector<Individual>& individuals) {
  for (const Individual& one : individuals) {
    if (!std::isfinite(one.error)) continue;
    for (Individual* holder :
         {&by_size_[one.features.size], &by_complexity_[penalty_.of(one.features)]}) {
      if (one.error < holder->error) *holder = one;
    }
    const double length = score_.estimate(one.model, one.error, one.numbers_with_units);
    Described& holder = by_size_and_plainness_[{one.features.size, plainness_of(one.model)}];
    if (length < holder.length) holder = {one, length};
    rank_by_description(one, length);
  }
}

std::vector<const Individual*> Archive::front_of(const std::map<double, Individual>& members) {
  std::vector<const Individual*> front;
  for (const auto& [complexity, one] : members) {
    if (front.empty() || one.error < front.back()->error) front.push_back(&one);
  }
  return front;
}

std::vector<const Individual*> Archive::finalists() const {
  std::vector<const Individual*> all;
  const auto add = [&](const Individual* one) {
    const auto is_twin = [&](const Individual* other) {
      return other->structure == one->structure && other->error <= 1.01 * one->error;
    };
    if (std::none_of(all.begin(), all.end(), is_twin)) all.push_back(one);
  };
  for (const Described& kept : shortest_) {
    if (kept.length < shortest_description() + kWidestLead) add(&kept.one);
  }
  for (const auto& [key, kept] : by_size_and_plainness_) {
    if (kept.length < shortest_description() + kWidestLead) add(&kept.one);
  }
  for (const auto* members : {&by_size_, &by_complexity_}) {
    for (const Individual* one : front_of(*members)) add(one);
  }
  return all;
}

double front_quality(const std::vector<const Individual*>& front, int max_size) {
  std::vector<double> best_of_size(static_cast<std::size_t>(max_size) + 1, 1.0);
  for (const Individual* one : front) {
    double& best = best_of_size[static_cast<std::size_t>(std::min(one->features.size, max_size))];
    best = std::min(best, one->error);
  }
  double best = 1.0;
  double total = 0.0;
  for (const double error : best_of_size) {
    best = std::min(best, error);
    total += std::log(std::max(best, kExactError));
  }
  return total / max_size;
}

}  // namespace legible
