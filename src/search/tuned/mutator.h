#ifndef LEGIBLE_SEARCH_TUNED_MUTATOR_H
#define LEGIBLE_SEARCH_TUNED_MUTATOR_H

#include <cstddef>
#include <optional>

#include "fit/switches.h"
#include "formula/evaluator.h"
#include "search/tuned/guide.h"
#include "search/tuned/parts.h"

namespace legible {

// The default search's variation. Its results need not be tidy: the simplifier comes next.
class Mutator {
 public:
  Mutator(const Dataset<float>& data, const Target& target, const OpSet& operators,
          const Switches& switches, DimensionRepair* repair = nullptr);

  static std::vector<std::string_view> move_names();
  // For a hole, which has variables of its own. The outcome can guide only a whole formula.
  void confine(const std::vector<std::size_t>& variables, bool is_whole) {
    parts_.confine(variables);
    is_guided_ = is_whole;
  }

  // What a nearly exact formula leaves over shows only in double precision.
  void allow_precision(const Dataset<double>& data, const Target& target) {
    precise_guide_.emplace(data, target, parts_);
  }
  void set_precise(bool is_precise) { is_precise_ = is_precise && precise_guide_; }

  void create(TermSum& sum, Random& random);

  // One random change. `sum` and `donor` must each have a term, and `sum` keeps at least one.
  void mutate(TermSum& sum, const TermSum& donor, Random& random);
  void shrink(TermSum& sum, Random& random);

 private:
  struct Context {
    TermSum& sum;
    const TermSum& donor;
    Random& random;
  };
  struct Move {
    std::string_view name;
    double share;
    void (Mutator::*apply)(Context&);
  };
  // Of a subtree's values on a few rows. New constants take their scale from it.
  struct Spread {
    double mean;
    double sd;
    double low;
    const float* values;  // kRowMultiple of them, until the next spread.
  };

  static const std::vector<Move>& all_moves();

  void add_term(Context& at);
  void drop_term(Context& at);
  void swap_term(Context& at);
  void tie_terms(Context& at);
  void cross_over(Context& at);
  void replace_part(Context& at);
  void change_node(Context& at);
  void rename_variable(Context& at);
  void insert_operation(Context& at);
  void insert_constant(Context& at);
  void insert_function(Context& at);
  void remove_operation(Context& at);
  void move_operand(Context& at);
  void reshape(Context& at);
  void jolt_constant(Context& at);
  void follow_guide(Context& at) { guide(at, false); }
  void grow_product(Context& at) { guide(at, true); }
  void apply_curve(Context& at);
  void change_exponent(Context& at);
  void push_curve(Random& random);
  void push_rate(double rate, double centre);

  void guide(Context& at, bool grows);
  void combine_at(Context& at, std::size_t node);
  void wrap_at(Context& at, std::size_t node);
  void replace(Context& at, std::size_t node) { replace_subtree(at.sum, node, piece_, scratch_); }
  void start_piece(const Tree& nodes, std::size_t root);
  void push_operation(Op op, double constant);
  Spread spread_of_piece();

  std::vector<Move> moves_;
  double total_share_ = 0.0;
  Parts parts_;
  Guide<float> guide_;
  std::optional<Guide<double>> precise_guide_;
  bool is_precise_ = false;
  bool is_guided_ = true;
  Evaluator<float> probe_;
  Tree piece_;
  Tree moved_;
  Tree scratch_;
};

}  // namespace legible

#endif
