#ifndef LEGIBLE_AWE_RULES_H
#define LEGIBLE_AWE_RULES_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/key_index.h"
#include "awe/weigher.h"

namespace legible::awe {

// A set of conditions, with the statistics of the training rows that meet them.
struct Rule {
  std::uint64_t key = 0;
  const double* stats = nullptr;
  double count = 0.0;
  double weight = 0.0;
  int depth = 0;
  std::array<int, kMostDepth> conditions{};  // Ascending.

  Span<int> listed() const { return {conditions.data(), static_cast<std::size_t>(depth)}; }
};

// By depth, then by column and bin.
bool comes_before(const Rule& a, const Rule& b);

// The distinct rules that one row meets in all graphs, with their final weights. The baseline,
// which has no condition, is first.
class alignas(64) RuleList {
 public:
  RuleList(const Model& model, const Priors& priors, const Table& table)
      : model_(model), weigher_(model, priors, table) {}

  void gather(std::size_t row);

  // The rules with one channel's weights, after merging and after any limit on their number.
  // Those that lost their weight stay, with none.
  const std::vector<Rule>& weighted(std::size_t channel);

 private:
  void add_trace(const Member& member);
  void merge_redundant();
  void keep_representatives();
  bool same_mean(const Rule& a, const Rule& b) const;
  double distance(const Rule& a, const Rule& b) const;

  const Model& model_;
  Weigher weigher_;
  KeyIndex index_;
  std::vector<Rule> rules_;
  std::vector<double> weights_;  // Each rule's, for every channel.
  std::vector<int> rule_of_step_;
  std::vector<int> order_;
  std::vector<int> group_heads_;
  std::vector<int> next_in_group_;
  std::vector<int> nearest_;
  std::vector<double> distances_;
};

}  // namespace legible::awe

#endif
