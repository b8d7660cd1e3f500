#ifndef LEGIBLE_AWE_BOOK_AUTHOR_H
#define LEGIBLE_AWE_BOOK_AUTHOR_H

#include <cstddef>
#include <vector>

#include "awe/book/book.h"
#include "awe/job.h"

namespace legible::awe {

struct BookSettings {
  std::size_t rules = 40;
  std::size_t conditions = 3;
  double min_rows = 5.0;
};

// A rulebook of one size, whose entries no longer list their rows.
using Edition = std::vector<Entry>;

// The rulebook of each size, from the baseline alone up to the most, or to where no rule gains.
// Rules are added one at a time. All weights are refitted each time, and now and then each rule is
// reconsidered in the light of the others.
std::vector<Edition> write_editions(const Lesson& lesson, const BookSettings& settings, Job& job);

}  // namespace legible::awe

#endif
