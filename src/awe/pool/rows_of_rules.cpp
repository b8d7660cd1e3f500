#include "awe/pool/rows_of_rules.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace legible::awe {

namespace {

class RuleWalk {
 public:
  RuleWalk(const Pool& pool, const Sample& sample, std::size_t rows, Job& job,
           const RuleVisit& visit)
      : pool_(pool),
        sample_(sample),
        job_(job),
        visit_(visit),
        rows_(rows),
        columns_(rows * sample.features()),
        first_child_(pool.size(), 0),
        next_sibling_(pool.size(), 0),
        stack_(rows) {
    std::iota(stack_.begin(), stack_.end(), 0);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t j = 0; j < sample.features(); ++j)
        columns_[j * rows + row] = sample.row(row)[j];
    }
    for (std::size_t rule = pool.size(); rule-- > 1;) {
      next_sibling_[rule] = first_child_[pool.parent[rule]];
      first_child_[pool.parent[rule]] = static_cast<int>(rule);
    }
  }

  // The rule's rows are on top of the stack, from `first` on.
  void descend(int rule, std::size_t first, std::size_t count) {
    constexpr std::size_t kRowsWorthACheck = 500;
    if (count > kRowsWorthACheck) job_.stop_if_asked();
    visit_(rule, {stack_.data() + first, count});
    stack_.resize(std::max(stack_.size(), first + 2 * count));
    for (int child = first_child_[rule]; child != 0; child = next_sibling_[child]) {
      const Condition& condition = pool_.conditions[pool_.condition[child]];
      descend(child, first + count, narrow(condition, stack_.data() + first, count));
    }
  }

 private:
  // Puts those of the rows that meet a condition just after them, and returns their number.
  std::size_t narrow(const Condition& condition, int* rows, std::size_t count) {
    const Bin* const column = &columns_[condition.feature * rows_];
    const auto keep = [&](const auto& meets) {
      std::size_t kept = 0;
      for (std::size_t at = 0; at < count; ++at) {
        const int row = rows[at];
        rows[count + kept] = row;
        kept += static_cast<std::size_t>(meets(column[row]));
      }
      return kept;
    };
    if (condition.test == Test::kAmong) {
      listed_.assign(sample_.bins(condition.feature) + 1, 0);
      for (const double bin : condition.values) listed_[static_cast<std::size_t>(bin)] = 1;
      return keep([&](Bin bin) { return listed_[bin] != 0; });
    }
    if (condition.test == Test::kMissing) return keep([](Bin bin) { return bin == kMissing; });
    const auto least = static_cast<unsigned>(std::max(condition.lower, 0.0)) + 1;
    const auto width =
        static_cast<unsigned>(std::min<double>(condition.upper, kMostBins)) + 1 - least;
    return keep([&](Bin bin) { return bin - least < width; });
  }

  const Pool& pool_;
  const Sample& sample_;
  Job& job_;
  const RuleVisit& visit_;
  std::size_t rows_;
  std::vector<Bin> columns_;
  std::vector<int> first_child_;  // Here and below, 0 for none.
  std::vector<int> next_sibling_;
  std::vector<int> stack_;
  std::vector<char> listed_;
};

}  // namespace

void visit_rows_of_rules(const Pool& pool, const Sample& sample, std::size_t rows, Job& job,
                         const RuleVisit& visit) {
  RuleWalk(pool, sample, rows, job, visit).descend(0, 0, rows);
}

}  // namespace legible::awe
