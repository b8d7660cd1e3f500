#ifndef LEGIBLE_SEARCH_SETTINGS_H
#define LEGIBLE_SEARCH_SETTINGS_H

#include <cstddef>
#include <cstdint>

namespace legible {

// How to search. nsgp_control() and nsgp_paper() document these.
struct Settings {
  std::size_t population = 0;
  std::size_t generations = 0;
  std::size_t patience = 0;
  bool settles = false;
  bool seeks_law = false;          // The misses of the best formula so far are not noise.
  bool has_own_objective = false;  // The user's model of phi, and not the published one.
  bool may_nest = true;
  bool cache = true;
  bool demote_duplicates = false;
};

}  // namespace legible

#endif
