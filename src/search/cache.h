#ifndef LEGIBLE_SEARCH_CACHE_H
#define LEGIBLE_SEARCH_CACHE_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/random.h"

namespace legible {

// Errors of formulas seen before, by hash. A newcomer takes over its slot, which bounds the size.
// Workers only read it; it is written between generations, in a fixed order.
class FitnessCache {
 public:
  struct Entry {
    std::uint64_t hash = 0;  // 0 marks an empty entry.
    double error = 0.0;
  };

  // Room for about `wanted` entries, up to 16 MB. With 0 it remembers nothing.
  explicit FitnessCache(std::size_t wanted) {
    constexpr std::size_t kMostSlots = std::size_t{1} << 20U;
    std::size_t slots = wanted == 0 ? 0 : 1;
    while (slots < wanted && slots < kMostSlots) slots *= 2;
    entries_.resize(slots);
  }

  bool is_on() const { return !entries_.empty(); }

  // Errors stored under one target are not found under another.
  void set_target(std::uint64_t target) { salt_ = scramble(target); }

  std::optional<double> find(std::uint64_t hash) const {
    if (entries_.empty() || hash == 0) return std::nullopt;
    hash ^= salt_;
    const Entry& entry = entries_[hash & (entries_.size() - 1)];
    return entry.hash == hash ? std::optional<double>(entry.error) : std::nullopt;
  }

  void store(Entry entry) {
    if (entries_.empty() || entry.hash == 0) return;
    entry.hash ^= salt_;
    entries_[entry.hash & (entries_.size() - 1)] = entry;
  }

 private:
  std::vector<Entry> entries_;
  std::uint64_t salt_ = 0;
};

}  // namespace legible

#endif
