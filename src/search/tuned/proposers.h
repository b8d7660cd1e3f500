#ifndef LEGIBLE_SEARCH_TUNED_PROPOSERS_H
#define LEGIBLE_SEARCH_TUNED_PROPOSERS_H

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "search/strategy.h"
#include "search/tuned/archive.h"
#include "search/tuned/transform.h"

namespace legible {

// What a proposer may look at.
struct Progress {
  const SearchContext& at;
  const Dataset<float>& rows;
  const Archive& archive;
  const std::vector<Filling>& earlier;  // What an earlier run left.
  std::size_t restarts;
  bool has_exact_fit;
};

// The ways other than mutation to suggest whole formulas. The table is in proposers.cpp.
class Proposers {
 public:
  enum class Stage : std::uint8_t {
    kStart,
    kMerge,    // A restarted population has just joined the earlier ones.
    kOnBest,   // After either of those.
    kUnraced,  // At the start too, but they go straight to polishing.
  };

  // Formulas on the search scale, or nothing if no proposer applies.
  std::optional<std::vector<TermSum>> propose(Stage stage, const Progress& now);

 private:
  std::map<std::string_view, std::size_t> attempts_;
};

// Every name that Switches can hold: of these proposers, of the moves and of the transforms.
std::vector<std::string_view> proposer_names();

}  // namespace legible

#endif
