#ifndef LEGIBLE_AWE_ERRORS_H
#define LEGIBLE_AWE_ERRORS_H

#include <stdexcept>

namespace legible::awe {

// R words the message for the user from the type.
struct Damaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TooLarge : std::runtime_error {
  TooLarge() : std::runtime_error("the rule graph passes the memory limit") {}
};

struct NeverLearnt : std::runtime_error {
  NeverLearnt() : std::runtime_error("the counts were never learnt") {}
};

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

inline void require(bool holds, const char* problem) {
  if (!holds) throw Damaged(problem);
}

}  // namespace legible::awe

#endif
