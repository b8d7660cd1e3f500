#include "search/tuned/stopping.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

// Generations spent looking for a simpler form of an exact fit. One with several fitted numbers may
// only approximate the law, so new populations get the time to look elsewhere.
constexpr std::size_t kPatienceWithLaw = 60;
constexpr std::size_t kPatienceWithApproximation = 300;
// The choice has settled when the shortest description has not lost a nat for this long.
constexpr std::size_t kLeastPatienceToSettle = 200;
constexpr std::size_t kPatienceWithHoles = 100;
constexpr std::size_t kPatienceWithoutHoles = 12;

bool may_only_approximate(const TermSum& sum) {
  const auto is_constant = [](const Node& node) { return node.op == Op::kConstant; };
  return std::count_if(sum.nodes.begin(), sum.nodes.end(), is_constant) + sum.terms.size() > 2;
}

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
    total += std::log(std::max(best, kExactError));
  }
  return total / max_size;
}

StoppingRule::StoppingRule(const SearchContext& at)
    : max_size_(at.problem.spec.rules.max_size),
      front_(1e-3, at.settings.patience),
      size_of_law_(0.0, kPatienceWithLaw),
      size_of_approximation_(0.0, kPatienceWithApproximation) {
  const bool is_plain = at.problem.is_plain();
  if (is_plain) exactness_.emplace(at.problem);
  if (at.problem.pattern.holes.empty()) {
    choice_.emplace(1e-3, kPatienceWithoutHoles);
  } else if (at.settings.settles) {
    choice_.emplace(1.0, is_plain ? std::max(kLeastPatienceToSettle, at.settings.generations / 4)
                                  : kPatienceWithHoles);
  }
}

std::optional<Ending> StoppingRule::check(const Archive& archive) {
  const std::vector<const Individual*> front = archive.front();
  const Individual* const exact = exactness_ ? exactness_->simplest_exact(front) : nullptr;
  has_law_ = exact != nullptr && !may_only_approximate(exact->sum());
  if (exact != nullptr) {
    exact_size_ = exact->features.size;
    StallDetector& size = has_law_ ? size_of_law_ : size_of_approximation_;
    if (size.is_stalled_at(*exact_size_)) return Ending::kExactFit;
  } else if (front_.is_stalled_at(front_quality(front, max_size_))) {
    return Ending::kStall;
  } else if (choice_ && choice_->is_stalled_at(archive.shortest_description()) &&
             archive.has_room_to_grow()) {
    return Ending::kSettled;
  }
  return std::nullopt;
}

}  // namespace legible
