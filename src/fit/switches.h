#ifndef LEGIBLE_FIT_SWITCHES_H
#define LEGIBLE_FIT_SWITCHES_H

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace legible {

// The proposers that a benchmark has switched off. search/tuned/proposers.h lists the names.
struct Switches {
  std::vector<std::string> off;

  bool is_on(std::string_view name) const {
    return std::find(off.begin(), off.end(), name) == off.end();
  }
};

}  // namespace legible

#endif
