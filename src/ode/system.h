#ifndef LEGIBLE_ODE_SYSTEM_H
#define LEGIBLE_ODE_SYSTEM_H

#include <cstdint>
#include <vector>

#include "formula/template.h"

namespace legible::ode {

// What the user knows of a system. An equation without a template is one hole.
struct Form {
  struct Hole {
    std::size_t state;  // Whose equation has it.
    std::vector<std::size_t> columns;
  };

  std::size_t columns = 0;
  // For each state. Their variables are the columns, then the named constants, then the holes.
  std::vector<Tree> rates;
  std::vector<Tree> initial;  // An empty one is fitted for each series.
  std::vector<Template::Named> named;
  std::vector<Hole> holes;
};

struct Number {
  double value = 0.0;                  // If it differs by series, their median.
  std::vector<double> by_series = {};  // Empty if they share it.
  bool keeps_sign = false;

  bool differs() const { return !by_series.empty(); }
  void scale(double factor);
};

// A term's place in one hole.
struct Use {
  std::size_t hole = 0;
  Number coefficient;
  double tie = 0.0;  // 1 or -1 if its coefficient is that multiple of the first use's.
};

// A product or function of the columns, which one or more holes use.
struct Term {
  // The free constants of `tree` become the inner numbers.
  Term(Tree tree, std::size_t hole, double coefficient);

  // The shape with its inner numbers at their present values.
  Tree tree() const;
  bool differs() const;
  bool is_tied() const;
  void untie();

  Tree shape;
  std::vector<Number> inner;
  std::vector<Use> uses;
};

struct System {
  std::vector<Number> named;
  std::vector<Term> terms;

  std::size_t count_numbers() const;
  // Equal for systems that differ only in their numbers and in the order of their terms.
  std::uint64_t structure() const;
  void remove_use(std::size_t term, std::size_t use);
  // Joins it to a term that is written the same, if there is one.
  void add(Term term);
};

enum class Role : std::uint8_t { kNamed, kCoefficient, kInner };

// Calls visit(number, role) for each fitted number, in the order that written systems use.
template <typename SomeSystem, typename Visit>
void for_each_number(SomeSystem& system, const Visit& visit) {
  for (auto& number : system.named) visit(number, Role::kNamed);
  for (auto& term : system.terms) {
    for (auto& use : term.uses) {
      if (use.tie == 0.0) visit(use.coefficient, Role::kCoefficient);
    }
    for (auto& number : term.inner) visit(number, Role::kInner);
  }
}

// The numbers that one series has.
std::vector<double> values_of(const System& system, std::size_t series);

// Equal for trees that differ only in their free constants.
std::uint64_t structure_of(const Tree& shape);

enum class Writing : std::uint8_t {
  kForFitting,
  kWithHoles,   // Each hole also adds a variable of its own, after the numbers.
  kForReading,  // Each number of a term stands for its size, and its sign is written out.
};

// Each state's rate. The variables are the columns, and then the numbers.
std::vector<Tree> write_rates(const Form& form, const System& system,
                              Writing writing = Writing::kForFitting);

}  // namespace legible::ode

#endif
