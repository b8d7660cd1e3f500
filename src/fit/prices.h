#ifndef LEGIBLE_FIT_PRICES_H
#define LEGIBLE_FIT_PRICES_H

#include <array>
#include <string_view>
#include <utility>

namespace legible {

// What each part of a formula adds to its description length, in nats.
struct Prices {
  double any_terms = 2.5;
  double term = 1.25;
  double operation = 0.85;
  double second_operand = 1.2;  // Unless it is a number.
  double shift = 0.8;
  double repeat = 1.3;
  double nesting = 1.5;
  double wave = 3.5;  // Periodic functions cost extra, so that they are not used as general curves.
  double variable_exponent = 5.0;
  double power_beyond_cube = 0.85;
  // Multiples of an operator's rarity, and of the log of the number of variables. A search that may
  // combine variables freely has more ways to be lucky than their count alone says.
  double per_rarity = 1.35;
  double per_choice = 1.5;
  double per_linear_choice = 1.15;
  double precision = 0.6;       // Scales the information in a fitted number.
  double unit = 3.0;            // For a number that has physical units.
  double excursion = 1.8;       // For the log of how far it leaves the outcome's range.
  double by_group = 1.0;        // For a constant that differs by group,
  double value_of_group = 0.8;  // and the least for each of its values.
  double leave_one_out = 0.35;  // The power to which that error's excess counts.
  double readability = 0.08;    // For each point of phi that the hardest term loses.
  double saturation = 1.7;      // Taken off for x / (k + x), the usual curve that levels off.
  double coordinate = 2.0;      // For multiplying by a variable that is always negative.
  // Beyond this many rows the evidence counts as their geometric mean with it. Otherwise a gain too
  // small to matter would pay for any formula, however long.
  double rows_in_full = 4000.0;

  // A sum of plain terms may be spelt in a code of its own instead.
  double any_sum = 3.0;
  // The shares of its choice that a predictor after the first costs, and a further set of levels.
  double later_choice = 0.8;
  double later_set = 0.5;
  double rebate = 0.7;     // On each coefficient, as most effects in a table are small.
  double product = 3.0;    // For each factor of a term after the first.
  double crowding = 0.35;  // For the square of their number, and more with more rows.
  // The shares of those two that the last factor costs if the rest is another term of the sum: in
  // general, and in a term that has a set of levels.
  double extension = 0.7;
  double by_level = 0.4;
  double curve = 3.0;     // A function of one variable.
  double wide_log = 1.0;  // The logarithm of one that spans decades.
  double ratio = 1.0;
  double hinge = 3.5;
  double step = 6.75;         // Also a special value.
  double inner_sum = 5.0;     // Of two variables.
  double plain_repeat = 0.5;  // For a predictor that has occurred before.
  double spare_shape = 1.0;   // For a further function of a number, times how many it has.
  double log_link = 3.0;
  double relative_link = 1.0;  // The same under relative error, where it is usual.

  // The prior of an effect on the log or logit scale.
  double ridge = 4.0;          // Its precision near zero.
  double prior_tails = 3.0;    // Its degrees of freedom, plus 1.
  double prior_width = 2.0;    // For each doubling of its width.
  double shrunk_rebate = 0.2;  // Beyond `rebate`, as a shrunk effect does little harm.
};

// The names by which benchmarks set them.
inline constexpr std::array<std::pair<std::string_view, double Prices::*>, 45> kPriceNames = {{
    {"any_terms", &Prices::any_terms},
    {"term", &Prices::term},
    {"operation", &Prices::operation},
    {"second_operand", &Prices::second_operand},
    {"shift", &Prices::shift},
    {"repeat", &Prices::repeat},
    {"nesting", &Prices::nesting},
    {"wave", &Prices::wave},
    {"variable_exponent", &Prices::variable_exponent},
    {"power_beyond_cube", &Prices::power_beyond_cube},
    {"per_rarity", &Prices::per_rarity},
    {"per_choice", &Prices::per_choice},
    {"per_linear_choice", &Prices::per_linear_choice},
    {"precision", &Prices::precision},
    {"unit", &Prices::unit},
    {"excursion", &Prices::excursion},
    {"by_group", &Prices::by_group},
    {"value_of_group", &Prices::value_of_group},
    {"leave_one_out", &Prices::leave_one_out},
    {"readability", &Prices::readability},
    {"any_sum", &Prices::any_sum},
    {"later_choice", &Prices::later_choice},
    {"later_set", &Prices::later_set},
    {"rebate", &Prices::rebate},
    {"product", &Prices::product},
    {"crowding", &Prices::crowding},
    {"curve", &Prices::curve},
    {"ratio", &Prices::ratio},
    {"hinge", &Prices::hinge},
    {"step", &Prices::step},
    {"inner_sum", &Prices::inner_sum},
    {"plain_repeat", &Prices::plain_repeat},
    {"spare_shape", &Prices::spare_shape},
    {"log_link", &Prices::log_link},
    {"ridge", &Prices::ridge},
    {"rows_in_full", &Prices::rows_in_full},
    {"saturation", &Prices::saturation},
    {"coordinate", &Prices::coordinate},
    {"extension", &Prices::extension},
    {"by_level", &Prices::by_level},
    {"wide_log", &Prices::wide_log},
    {"relative_link", &Prices::relative_link},
    {"prior_tails", &Prices::prior_tails},
    {"prior_width", &Prices::prior_width},
    {"shrunk_rebate", &Prices::shrunk_rebate},
}};

}  // namespace legible

#endif
