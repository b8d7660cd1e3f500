#ifndef LEGIBLE_SEARCH_TUNED_ARCHIVE_H
#define LEGIBLE_SEARCH_TUNED_ARCHIVE_H

#include <cstddef>
#include <map>
#include <vector>

#include "search/individual.h"

namespace legible {

// The best formula ever seen at each complexity.
class Archive {
 public:
  void consider(const std::vector<Individual>& individuals);

  // Its non-dominated members, simplest first.
  std::vector<const Individual*> front() const;

 private:
  std::map<double, Individual> best_;
};

// The mean, over size limits up to `max_size`, of the log of the best error within the limit.
// A fall of 0.01 is a gain of about 1% along the whole front.
double front_quality(const std::vector<const Individual*>& front, int max_size);

// Tells when a quantity has stopped falling.
class StallWatch {
 public:
  StallWatch(double least_fall, std::size_t patience)
      : least_fall_(least_fall), patience_(patience) {}

  bool is_stalled_at(double value) {
    if (value < mark_ - least_fall_) {
      mark_ = value;
      waited_ = 0;
      return false;
    }
    return ++waited_ >= patience_;
  }

  void reset() { mark_ = kUnfit; }

 private:
  double least_fall_;
  std::size_t patience_;
  double mark_ = kUnfit;
  std::size_t waited_ = 0;
};

}  // namespace legible

#endif
