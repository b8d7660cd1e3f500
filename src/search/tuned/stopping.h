#ifndef LEGIBLE_SEARCH_TUNED_STOPPING_H
#define LEGIBLE_SEARCH_TUNED_STOPPING_H

#include <optional>
#include <vector>

#include "search/strategy.h"
#include "search/tuned/archive.h"

namespace legible {

// Counts the generations since a quantity last fell.
class StallCounter {
 public:
  explicit StallCounter(double least_fall) : least_fall_(least_fall) {}

  std::size_t waited_at(double value) {
    if (!(value < mark_ - least_fall_)) return ++waited_;
    mark_ = value;
    return waited_ = 0;
  }

 private:
  double least_fall_;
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
  // Of the smallest formula that leaves only rounding.
  std::optional<int> law_size() const { return law_size_; }
  // Whether a new population should now look for a shorter form of that.
  bool wants_second_look() const;

 private:
  bool has_settled(const Archive& archive);

  SearchContext at_;
  std::optional<int> law_size_;
  std::size_t waited_with_law_ = 0;
  std::size_t precise_generations_ = 0;
  StallCounter front_;
  StallCounter rounded_;
  StallCounter choice_;
};

}  // namespace legible

#endif
