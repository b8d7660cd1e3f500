#ifndef LEGIBLE_SEARCH_TUNED_ARCHIVE_H
#define LEGIBLE_SEARCH_TUNED_ARCHIVE_H

#include <cstddef>
#include <map>
#include <vector>

#include "fit/score.h"
#include "search/individual.h"

namespace legible {

// The best formulas ever seen: the most accurate of each size and of each complexity, and those
// with the shortest descriptions.
class Archive {
 public:
  explicit Archive(const Problem& problem) : penalty_(problem.spec.penalty), score_(problem) {}

  void consider(const std::vector<Individual>& individuals);
  // The members that no smaller one beats on error, smallest first.
  std::vector<const Individual*> front() const { return front_of(by_size_); }
  // By its rough description. There is none until something has been considered.
  const Individual* best() const { return shortest_.empty() ? nullptr : &shortest_.front().one; }
  double shortest_description() const {
    return shortest_.empty() ? kUnfit : shortest_.front().length;
  }
  // Each shape that is worth polishing, best supported first.
  std::vector<const Individual*> finalists() const;

 private:
  struct Described {
    Individual one;
    double length = kUnfit;
  };

  static std::vector<const Individual*> front_of(const std::map<double, Individual>& members);
  void rank_by_description(const Individual& one, double length);

  Penalty penalty_;
  Score score_;
  std::map<double, Individual> by_size_;
  std::map<double, Individual> by_complexity_;
  // Rough descriptions miss what polishing sees, so plainer formulas have places of their own.
  std::map<std::pair<int, int>, Described> by_size_and_plainness_;
  std::vector<Described> shortest_;  // One of each shape, shortest first.
};

// The mean, over size limits up to `max_size`, of the log of the best error within the limit.
// A fall of 0.01 is a gain of about 1% along the whole front.
double front_quality(const std::vector<const Individual*>& front, int max_size);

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

  void reset() { mark_ = kUnfit; }

 private:
  double least_fall_;
  std::size_t patience_;
  double mark_ = kUnfit;
  std::size_t waited_ = 0;
};

}  // namespace legible

#endif
