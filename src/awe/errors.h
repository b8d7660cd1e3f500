#ifndef LEGIBLE_AWE_ERRORS_H
#define LEGIBLE_AWE_ERRORS_H

#include <stdexcept>
#include <string>

namespace legible::awe {

// R words the message for the user from the word before the colon, as types do not reach it.
struct Damaged : std::runtime_error {
  explicit Damaged(const std::string& problem) : std::runtime_error("damaged: " + problem) {}
};

struct TooLarge : std::runtime_error {
  TooLarge() : std::runtime_error("large: the rules pass the memory limit") {}
};

struct NeverLearnt : std::runtime_error {
  NeverLearnt() : std::runtime_error("unlearnt: the counts were never learnt") {}
};

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

inline void require(bool holds, const char* problem) {
  if (!holds) throw Damaged(problem);
}

}  // namespace legible::awe

#endif
