#include "search/tuned/archive.h"

#include <algorithm>
#include <cmath>

namespace legible {

void Archive::consider(const std::vector<Individual>& individuals) {
  for (const Individual& one : individuals) {
    if (!std::isfinite(one.error)) continue;
    Individual& holder = best_[one.complexity];
    if (one.error < holder.error) holder = one;
  }
}

std::vector<const Individual*> Archive::front() const {
  std::vector<const Individual*> front;
  for (const auto& [complexity, one] : best_) {
    if (front.empty() || one.error < front.back()->error) front.push_back(&one);
  }
  return front;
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
