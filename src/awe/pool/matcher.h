#ifndef LEGIBLE_AWE_POOL_MATCHER_H
#define LEGIBLE_AWE_POOL_MATCHER_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/binned.h"
#include "awe/pool/pool.h"

namespace legible::awe {

// Appends a row's features as the matchers read them, with infinity for missing.
void append_values(const Table& table, std::size_t row, std::vector<double>& values);
void append_values(Span<Bin> bins, std::vector<double>& values);

// A pool's conditions, laid out so that a row tries only the children of rules that it meets.
class Matcher {
 public:
  explicit Matcher(const Pool& pool);

  // One worker's memory.
  struct alignas(64) Scratch {
    std::vector<double> values;
    std::vector<int> met;
  };

  // The rules that a row meets, parents first. They last until `scratch` is next used.
  Span<int> match(const Table& table, std::size_t row, Scratch& scratch) const;
  // The same for a pool whose conditions are on the numbers of bins.
  Span<int> match(Span<Bin> bins, Scratch& scratch) const;

 private:
  // Every test is a range, with missing values at infinity. A set then has a table of its codes.
  struct Child {
    double lower;
    double upper;
    int feature;
    int rule;
    int table;
  };

  Child compile(const Condition& condition);
  Span<int> descend(Scratch& scratch) const;

  std::vector<int> first_child_;
  std::vector<Child> children_;
  std::vector<std::uint8_t> tables_;
};

}  // namespace legible::awe

#endif
