#include "search/tuned/archive.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

constexpr std::size_t kShortestKept = 24;
// Polishing seldom makes up more nats than this, and the price of a few numbers.
constexpr double kWidestLead = 30.0;

constexpr int kRoomToGrow = 6;  // In nodes.

// 0 for a linear formula, 1 for one without constants to tune, and else 2.
int plainness_of(const Filling& model) {
  int plainness = 0;
  for (const TermSum& sum : model.holes) {
    if (std::any_of(sum.nodes.begin(), sum.nodes.end(), is_free)) return 2;
    if (sum.nodes.size() > sum.terms.size()) plainness = 1;
  }
  return plainness;
}

}  // namespace

void Archive::rank_by_description(const Individual& one) {
  const double length = one.description;
  if (shortest_.size() == kShortestKept && length >= shortest_.back().description) return;
  auto place = std::find_if(shortest_.begin(), shortest_.end(), [&](const Individual& kept) {
    return kept.structure == one.structure;
  });
  if (place == shortest_.end()) {
    if (shortest_.size() < kShortestKept) shortest_.emplace_back();
    place = std::prev(shortest_.end());
  }
  if (length >= place->description) return;
  *place = one;
  for (; place != shortest_.begin() && length < std::prev(place)->description; --place) {
    std::swap(*place, *std::prev(place));
  }
}

void Archive::consider(const std::vector<Individual>& individuals) {
  for (const Individual& one : individuals) {
    if (!std::isfinite(one.error)) continue;
    for (Individual* holder :
         {&by_size_[one.features.size], &by_complexity_[problem_.spec.penalty.of(one.features)]}) {
      if (one.error < holder->error) *holder = one;
    }
    Individual& holder = by_size_and_plainness_[{one.features.size, plainness_of(one.model)}];
    if (one.description < holder.description) holder = one;
    rank_by_description(one);
  }
}

std::vector<const Individual*> Archive::front_of(const std::map<double, Individual>& members) {
  std::vector<const Individual*> front;
  for (const auto& [complexity, one] : members) {
    if (front.empty() || one.error < front.back()->error) front.push_back(&one);
  }
  return front;
}

bool Archive::has_room_to_grow() const {
  return !problem_.is_plain() ||
         (best() != nullptr && best()->features.size + kRoomToGrow <= problem_.spec.rules.max_size);
}

std::vector<const Individual*> Archive::finalists() const {
  std::vector<const Individual*> all;
  const auto add = [&](const Individual* one) {
    const auto is_twin = [&](const Individual* other) {
      return other->structure == one->structure && other->error <= 1.01 * one->error;
    };
    if (std::none_of(all.begin(), all.end(), is_twin)) all.push_back(one);
  };
  for (const Individual& kept : shortest_) {
    if (kept.description < shortest_description() + kWidestLead) add(&kept);
  }
  for (const auto& [key, kept] : by_size_and_plainness_) {
    if (kept.description < shortest_description() + kWidestLead) add(&kept);
  }
  for (const auto* members : {&by_size_, &by_complexity_}) {
    for (const Individual* one : front_of(*members)) add(one);
  }
  return all;
}

}  // namespace legible
