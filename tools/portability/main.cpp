#include <array>
#include <cstddef>
#include <iostream>
#include <string>

#include "check.h"
#include "formula/kernels.h"

namespace {
int passed = 0;
int failed = 0;
}  // namespace

void legible::portability::expect(bool holds, const std::string& claim) {
  ++(holds ? passed : failed);
  if (!holds) std::cout << "FAILED: " << claim << '\n';
}

int main() {
  using legible::InstructionSet;
  constexpr std::array kNames = {"baseline", "avx2", "avx512"};
  const InstructionSet widest = legible::widest_instruction_set();
  legible::portability::expect(
      &legible::kernels_for(InstructionSet::kAvx512) == &legible::kernels_for(widest),
      "kernels that the processor lacks fall back to its widest");
  for (std::size_t index = 0; index <= static_cast<std::size_t>(widest); ++index) {
    std::cout << "kernels: " << kNames.at(index) << '\n' << std::flush;
    legible::portability::check_kernels(static_cast<InstructionSet>(index));
    legible::portability::check_search(static_cast<InstructionSet>(index));
  }
  legible::portability::check_threads();
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
}
