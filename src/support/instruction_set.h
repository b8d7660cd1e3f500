#ifndef LEGIBLE_SUPPORT_INSTRUCTION_SET_H
#define LEGIBLE_SUPPORT_INSTRUCTION_SET_H

#include <cstdint>

namespace legible {

enum class InstructionSet : std::uint8_t { kBaseline, kAvx2, kAvx512 };

}  // namespace legible

#endif
