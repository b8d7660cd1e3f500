#include "search/tuned/mutator.h"

#include <algorithm>
#include <cmath>

namespace legible {

Mutator::Mutator(const Dataset<float>& data, const Target& target, const OpSet& operators,
                 const Switches& switches, DimensionRepair* repair)
    : parts_(operators, data.columns.size(), repair),
      guide_(data, target, parts_),
      probe_(data, kRowMultiple) {
  for (const Move& move : all_moves()) {
    if (switches.is_on(move.name)) total_share_ += moves_.emplace_back(move).share;
  }
}

// Each is drawn in proportion to its share.
const std::vector<Mutator::Move>& Mutator::all_moves() {
  static const std::vector<Move> kMoves = {
      {"add_term", 6, &Mutator::add_term},
      {"drop_term", 2, &Mutator::drop_term},
      {"swap_term", 5, &Mutator::swap_term},
      {"tie_terms", 2, &Mutator::tie_terms},
      {"cross_over", 8, &Mutator::cross_over},
      {"replace_part", 7, &Mutator::replace_part},
      {"change_node", 10, &Mutator::change_node},
      {"rename_variable", 2, &Mutator::rename_variable},
      {"insert_operation", 14, &Mutator::insert_operation},
      {"insert_constant", 6, &Mutator::insert_constant},
      {"insert_function", 8, &Mutator::insert_function},
      {"remove_operation", 7, &Mutator::remove_operation},
      {"move_operand", 4, &Mutator::move_operand},
      {"jolt_constant", 2, &Mutator::jolt_constant},
      {"follow_guide", 20, &Mutator::follow_guide},
      {"grow_product", 16, &Mutator::grow_product},
      {"reshape", 4, &Mutator::reshape},
      {"apply_curve", 5, &Mutator::apply_curve},
      {"change_exponent", 3, &Mutator::change_exponent},
  };
  return kMoves;
}

std::vector<std::string_view> Mutator::move_names() {
  std::vector<std::string_view> names;
  for (const Move& move : all_moves()) names.push_back(move.name);
  return names;
}

void Mutator::create(TermSum& sum, Random& random) {
  sum.clear();
  for (std::size_t terms = 1 + random.below(2); terms > 0; --terms) {
    piece_.clear();
    const bool curved = random.chance(0.25);
    parts_.push_random(piece_, random.below(curved ? 2 : 5), random);
    if (curved) push_curve(random);
    sum.add_term(piece_, piece_.size() - 1, 1.0);
  }
}

void Mutator::mutate(TermSum& sum, const TermSum& donor, Random& random) {
  Context at{sum, donor, random};
  double draw = random.uniform(0.0, total_share_);
  for (const Move& move : moves_) {
    draw -= move.share;
    if (draw < 0) return (this->*move.apply)(at);
  }
}

void Mutator::shrink(TermSum& sum, Random& random) {
  Context at{sum, sum, random};
  if (sum.terms.size() > 1 && random.chance(0.4)) {
    drop_term(at);
  } else {
    remove_operation(at);
  }
}

void Mutator::start_piece(const Tree& nodes, std::size_t root) {
  piece_.clear();
  push_subtree(piece_, nodes, root);
}

void Mutator::push_operation(Op op, double constant) {
  push_constant(piece_, constant);
  push_op(piece_, op);
}

Mutator::Spread Mutator::spread_of_piece() {
  probe_.load(piece_);
  probe_.forward(0, kRowMultiple);
  const float* const values = probe_.values(piece_.size() - 1).data;
  double sum = 0.0;
  double squares = 0.0;
  for (std::size_t row = 0; row < kRowMultiple; ++row) {
    sum += values[row];
    squares += static_cast<double>(values[row]) * values[row];
  }
  const double mean = sum / kRowMultiple;
  const double variance = squares / kRowMultiple - mean * mean;
  if (!(variance > 1e-12 * mean * mean) || !std::isfinite(variance)) return {0.0, 1.0, 0.0, values};
  return {mean, std::sqrt(variance), *std::min_element(values, values + kRowMultiple), values};
}

}  // namespace legible
