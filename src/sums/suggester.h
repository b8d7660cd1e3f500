#ifndef LEGIBLE_SUMS_SUGGESTER_H
#define LEGIBLE_SUMS_SUGGESTER_H

#include <map>
#include <unordered_set>
#include <vector>

#include "sums/scanner.h"

namespace legible::sums {

// Suggests terms for a sum: a factor alone, or times a term or a part of one. It rescans only the
// pairs of a parent and a predictor that are new, were promising, or have waited long.
class Suggester {
 public:
  // `evolved` are further terms to suggest and to multiply.
  Suggester(const Design& design, std::vector<Term> evolved, Workers& workers,
            Cancellation& cancellation);

  // The best first.
  std::vector<Term> suggest(const Sum& sum, const Solver& solver, Scope scope);
  // Never suggests this term again, until forget().
  void exclude(const Term& term) { excluded_.insert(term.hash()); }
  std::size_t count_excluded() const { return excluded_.size(); }
  void forget();

 private:
  struct Pair {
    const Term* parent;
    std::size_t predictor;
    double priority;
  };
  struct Memory {
    double worth;
    std::size_t scan;
  };

  void update_parents(const Sum& sum, Scope scope);
  std::vector<Pair> choose_pairs(Scope scope) const;
  std::size_t transpose(const Solver& solver);

  const Design& design_;
  std::vector<Term> evolved_;
  Workers& workers_;
  Cancellation& cancellation_;
  std::vector<Scanner> scanners_;
  std::map<std::uint64_t, Term> parents_;
  std::map<std::pair<std::uint64_t, std::size_t>, Memory> memory_;
  std::unordered_set<std::uint64_t> excluded_;
  std::size_t scans_ = 0;
  AlignedBuffer<double> by_row_;
};

}  // namespace legible::sums

#endif
