#include "search/tuned/mutator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace legible {

Mutator::Mutator(const Dataset<float>& data, const Target& target, const OpSet& operators,
                 DimensionRepair* repair)
    : parts_(operators, data.columns.size(), repair),
      guide_(data, target, parts_),
      probe_(data, kRowMultiple) {}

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
  static const std::array<Move, 22> kMoves = {{
      {6, &Mutator::add_term},          {2, &Mutator::drop_term},
      {5, &Mutator::swap_term},         {3, &Mutator::vary_term},
      {2, &Mutator::tie_terms},         {2, &Mutator::split_term},
      {2, &Mutator::factor_terms},      {4, &Mutator::change_whole},
      {8, &Mutator::cross_over},        {7, &Mutator::replace_part},
      {10, &Mutator::change_node},      {2, &Mutator::rename_variable},
      {14, &Mutator::insert_operation}, {6, &Mutator::insert_constant},
      {8, &Mutator::insert_function},   {7, &Mutator::remove_operation},
      {4, &Mutator::move_operand},      {2, &Mutator::jolt_constant},
      {20, &Mutator::follow_guide},     {4, &Mutator::reshape},
      {5, &Mutator::apply_curve},       {3, &Mutator::change_exponent},
  }};
  static const double kTotal =
      std::accumulate(kMoves.begin(), kMoves.end(), 0.0,
                      [](double sum, const Move& move) { return sum + move.share; });
  Context at{sum, donor, random};
  double draw = random.uniform(0.0, kTotal);
  for (const Move& move : kMoves) {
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
