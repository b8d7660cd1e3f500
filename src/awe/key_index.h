#ifndef LEGIBLE_AWE_KEY_INDEX_H
#define LEGIBLE_AWE_KEY_INDEX_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace legible::awe {

// Numbers well-mixed 64-bit keys in order of arrival. It is cleared and refilled for every row
// explained, so unlike std::unordered_map it must not allocate for each key.
class KeyIndex {
 public:
  // The key's number, and whether the key is new.
  std::pair<int, bool> insert(std::uint64_t key) {
    if (2 * keys_.size() >= slots_.size()) grow();
    int& slot = find(key);
    if (slot != kEmpty) return {slot, false};
    slot = static_cast<int>(keys_.size());
    keys_.push_back(key);
    return {slot, true};
  }

  std::size_t size() const { return keys_.size(); }

  void clear() {
    keys_.clear();
    std::fill(slots_.begin(), slots_.end(), kEmpty);
  }

 private:
  static constexpr int kEmpty = -1;

  int& find(std::uint64_t key) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = key & mask;
    while (slots_[at] != kEmpty && keys_[slots_[at]] != key) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(64, 4 * slots_.size()), kEmpty);
    for (std::size_t i = 0; i < keys_.size(); ++i) find(keys_[i]) = static_cast<int>(i);
  }

  std::vector<std::uint64_t> keys_;
  std::vector<int> slots_;
};

}  // namespace legible::awe

#endif
