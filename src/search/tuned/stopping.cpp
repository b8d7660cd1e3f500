#include "search/tuned/stopping.h"

#include <algorithm>
#include <cmath>

#include "search/tuned/race.h"

namespace legible {

namespace {

// Generations spent looking for a shorter form of a law, for each node of the shortest so far.
constexpr std::size_t kPatiencePerNode = 2;
// A longer law may be an identity away from a short one, so a new population then gets a turn.
constexpr int kShortLaw = 10;
constexpr std::size_t kSecondLookPerNode = 3;
// An exact fit to rounded data may only approximate the law, so it gets longer.
constexpr std::size_t kPatienceWithRounding = 200;
// A generation of nearly exact formulas takes up to ten times as long, so few are allowed.
constexpr std::size_t kLeastPreciseGenerations = 140;
// The choice has settled when the shortest description has not lost a nat for this many generations
// for each of its nodes, or more with a larger budget. Short formulas have few rivals.
constexpr std::size_t kLeastPatiencePerNode = 8;
constexpr int kLeastNodes = 6;
constexpr std::size_t kPatienceWithHoles = 100;
constexpr std::size_t kPatienceWithoutHoles = 12;

}  // namespace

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
    total += std::log(std::max(best, kErrorOfLaw));
  }
  return total / max_size;
}

StoppingRule::StoppingRule(const SearchContext& at)
    : at_(at),
      front_(1e-3),
      rounded_(1.0),
      choice_(at.problem.pattern.holes.empty() ? 1e-3 : 1.0) {}

bool StoppingRule::has_settled(const Archive& archive) {
  const std::size_t waited = choice_.waited_at(archive.shortest_description());
  if (at_.problem.pattern.holes.empty()) return waited >= kPatienceWithoutHoles;
  if (!at_.settings.settles || archive.best() == nullptr) return false;
  if (!at_.problem.is_plain()) return waited >= kPatienceWithHoles;
  return waited >= std::max(kLeastPatiencePerNode, at_.settings.generations / 125) *
                       std::max(archive.best()->features.size, kLeastNodes);
}

bool StoppingRule::wants_second_look() const {
  return law_size_ > kShortLaw && waited_with_law_ == kPatiencePerNode * *law_size_;
}

std::optional<Ending> StoppingRule::check(const Archive& archive) {
  const std::vector<const Individual*> front = archive.front();
  const double least = at_.problem.is_plain() && !front.empty() ? front.back()->error : 1.0;
  if (least <= kErrorOfLaw) {
    const int size = front.back()->features.size;
    if (size != law_size_) waited_with_law_ = 0;
    law_size_ = size;
    const std::size_t patience = kPatiencePerNode + (size > kShortLaw ? kSecondLookPerNode : 0);
    if (++waited_with_law_ > patience * size) return Ending::kExactFit;
  } else if (least < kNearlyExact && (at_.settings.settles || at_.settings.seeks_law) &&
             ++precise_generations_ >
                 std::max(kLeastPreciseGenerations, at_.settings.generations / 7)) {
    return least < kExactError ? Ending::kExactFit : Ending::kBudget;
  } else if (least < kExactError &&
             rounded_.waited_at(archive.shortest_description()) >= kPatienceWithRounding &&
             archive.has_room_to_grow()) {
    return Ending::kExactFit;
  } else if (front_.waited_at(front_quality(front, at_.problem.spec.rules.max_size)) >=
             at_.settings.patience) {
    return Ending::kStall;
  } else if (has_settled(archive)) {
    return Ending::kSettled;
  }
  return std::nullopt;
}

}  // namespace legible
