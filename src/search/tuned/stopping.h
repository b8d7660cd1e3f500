#ifndef LEGIBLE_SEARCH_TUNED_STOPPING_H
#define LEGIBLE_SEARCH_TUNED_STOPPING_H

#include <optional>
#include <vector>

#include "search/strategy.h"
#include "search/tuned/archive.h"
#include "search/tuned/exactness.h"

namespace legible {

// Tells when a quantity has stopped falling.
class StallDetector {
 public:
  StallDetector(double least_fall, std::size_t patience)
      : least_fall_(least_fall), patience_(patience) {}

  bool is_stalled_at(double value) {
    if (value < mark_ - least_fall_) {
      mark_ = value;
      waited_ = 0;
      return false;
    }
    return ++waited_ >= patience_;
  }

 private:
  double least_fall_;
  std::size_t patience_;
  double mark_ = kUnfit;
  std::size_t waited_ = 0;
};

// The mean, over size limits up to `max_size`, of the log of the best error within the limit.
// A fall of 0.01 is a gain of about 1% along the whole front.
double front_quality(const std::vector<const Individual*>& front, int max_size);

// Decides when the search ends.
class StoppingRule {
 public:
  explicit StoppingRule(const SearchContext& at);

  // Call this once after each generation.
  std::optional<Ending> check(const Archive& archive);
  // Of the smallest exact fit.
  std::optional<int> exact_size() const { return exact_size_; }
  // Whether that has too few numbers to be a mere approximation.
  bool has_law() const { return has_law_; }

 private:
  int max_size_;
  std::optional<ExactnessCheck> exactness_;
  std::optional<int> exact_size_;
  bool has_law_ = false;
  StallDetector front_;
  std::optional<StallDetector> choice_;
  StallDetector size_of_law_;
  StallDetector size_of_approximation_;
};

}  // namespace legible

#endif
