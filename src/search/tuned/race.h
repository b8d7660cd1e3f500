#ifndef LEGIBLE_SEARCH_TUNED_RACE_H
#define LEGIBLE_SEARCH_TUNED_RACE_H

#include <memory>
#include <optional>

#include "data/segments.h"
#include "fit/score.h"
#include "search/individual.h"
#include "support/random.h"

namespace legible {

// Below this share of the null model's error, formulas are fitted in double precision.
constexpr double kNearlyExact = 1e-7;
// And this share is only rounding.
constexpr double kErrorOfLaw = 1e-24;

// The rows that a search sees. Workers share them.
struct SearchRows {
  explicit SearchRows(const Problem& problem);

  // What guides the moves. A model in the population holds the values of this group.
  const Dataset<float>& first_group() const { return group ? *group : sample; }

  Dataset<float> sample;        // On the search scale.
  Dataset<double> precise;      // Its first rows.
  bool exceeds_single = false;  // Whether the outcome spans too many decades for single precision.
  // Only for a template or groups: the first group on the search scale, and a few in double.
  std::optional<Dataset<float>> group;
  std::optional<SegmentedRows> segments;
};

// Fits a child on ever more rows, for as long as it may earn a place in the population. A plain
// formula takes the fast path of sum_race.cpp, and any other that of template_race.cpp.
class Race {
 public:
  enum class Origin : std::uint8_t { kRandom, kBred, kGiven };
  struct Result {
    double error;  // If the child was dropped on the way, an estimate that errs low.
    Objection objection = Objection::kNone;
  };

  Race() = default;
  Race(const Race&) = delete;
  Race& operator=(const Race&) = delete;
  virtual ~Race() = default;

  // Whether it has rows enough for its numbers. With too few it can pass through every row, and
  // would push simpler, truer formulas off the front.
  virtual bool has_rows_for(const Filling& model) const = 0;
  // Sets the child's error and description only if it ends under `limit` and the gate passes it.
  virtual Result run(Individual& child, Origin origin, const Individual* parent, double limit,
                     Random& random) = 0;
};

// `gate` has just simplified the child, and judges it again once it is fitted.
std::unique_ptr<Race> make_sum_race(const SearchRows& rows, const Target& target,
                                    const Score& score, Gate& gate);
std::unique_ptr<Race> make_template_race(const Problem& problem, const SearchRows& rows,
                                         const Score& score);

}  // namespace legible

#endif
