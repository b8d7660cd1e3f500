#ifndef LEGIBLE_SEARCH_SETTINGS_H
#define LEGIBLE_SEARCH_SETTINGS_H

#include <cstddef>
#include <cstdint>

#include "formula/algebra_writer.h"
#include "formula/complexity.h"
#include "formula/kernels.h"

namespace legible {

// nsgp_control() and nsgp_paper() document these.
struct Settings {
  bool paper = false;
  std::size_t population = 0;
  std::size_t generations = 0;
  std::size_t patience = 0;
  int max_size = 0;
  OpSet operators;
  Penalty penalty;
  bool standardize = false;
  bool avoid_poles = false;
  bool cache = true;
  bool demote_duplicates = false;
  std::uint64_t seed = 0;
  InstructionSet instruction_set = InstructionSet::kAvx512;

  Notation notation() const { return {operators, penalty.n_nonarith + penalty.n_nested > 0}; }
};

}  // namespace legible

#endif
