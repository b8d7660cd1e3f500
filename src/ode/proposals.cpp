#include "ode/proposals.h"

#include <algorithm>
#include <utility>

#include "ode/edits.h"

namespace legible::ode {

namespace {

constexpr std::size_t kSubsetsOfHole = 14;

struct Replacement {
  System moved;  // With its held numbers where the regression put them.
  std::vector<Term> terms;
  double error_ratio = 1.0;
};

// A step from a linearisation is trusted this far.
double stepped_inner(double value, double step) {
  return std::isfinite(step / value) ? value * std::clamp(1 + step / value, 0.4, 2.5) : value;
}

bool is_monomial(const Tree& tree) {
  return std::all_of(tree.begin(), tree.end(), [](const Node& node) {
    return !is_free(node) && (is_leaf(node.op) || node.op == Op::kMultiply ||
                              node.op == Op::kSquare || node.op == Op::kPower);
  });
}

bool is_used_in(const Term& term, std::size_t hole) {
  return std::any_of(term.uses.begin(), term.uses.end(),
                     [&](const Use& use) { return use.hole == hole; });
}

void replace_terms(System& system, std::size_t hole, const std::vector<Term>& terms) {
  for (std::size_t term = system.terms.size(); term-- > 0;) {
    const std::vector<Use>& uses = system.terms[term].uses;
    const auto use =
        std::find_if(uses.begin(), uses.end(), [&](const Use& one) { return one.hole == hole; });
    if (use != uses.end() && !system.terms[term].differs())
      system.remove_use(term, static_cast<std::size_t>(use - uses.begin()));
  }
  for (const Term& term : terms) system.add(term);
}

// The choice of one hole's terms, among the system's own and then the library's.
class HoleRegression {
 public:
  HoleRegression(const Fit& untied, std::size_t hole, const std::vector<Tree>& library,
                 const Description& description)
      : fit_(untied), hole_(hole), description_(description) {
    std::size_t number = 0;
    const auto sort_number = [&](const Number& one, bool is_held) {
      if (is_held && !one.differs()) held_.push_back(number);
      ++number;
    };
    for (const Number& named : untied.system.named) sort_number(named, true);
    std::vector<std::uint64_t> staying;
    for (const Term& term : untied.system.terms) {
      const bool stays = term.differs() && is_used_in(term, hole);
      const bool is_elsewhere = term.uses.size() > 1 || !is_used_in(term, hole);
      for (const Use& use : term.uses) {
        if (use.hole == hole && !stays) removed_.push_back(number);
        sort_number(use.coefficient, use.hole != hole || stays);
      }
      for (const Number& inner : term.inner) sort_number(inner, is_elsewhere || stays);
      if (stays) staying.push_back(structure_of(term.shape));
      if (stays || !is_allowed(term.shape, library)) continue;
      if (is_used_in(term, hole)) present_.push_back(shapes_.size());
      shared_.push_back(is_elsewhere ? &term : nullptr);
      offer(term.tree(), is_elsewhere);
    }
    for (const Tree& tree : library) {
      if (std::count(staying.begin(), staying.end(), structure_of(tree)) == 0) offer(tree, false);
    }
  }

  std::vector<Replacement> solve(const Linearisation& linearisation, double measurements,
                                 double& work) const {
    Regression regression = linearisation.regression(hole_, held_, removed_, shapes_, work);
    const double count = regression.evidence;
    regression.evidence *= description_.rows() / measurements;
    for (std::size_t block = 0; block < shapes_.size(); ++block) {
      regression.blocks[block].price = prices_[block];
      regression.blocks[block].is_monomial = is_monomial(shapes_[block].tree);
      regression.blocks[block].structure = structure_of(shapes_[block].tree);
    }
    std::vector<Replacement> replacements;
    for (const Subset& subset : best_subsets(regression, present_, kSubsetsOfHole, work)) {
      // The present residuals have a variance of 1.
      replacements.push_back(replacement_for(subset));
      replacements.back().error_ratio = std::pow(
          (std::max(subset.squares, 0.0) + regression.floor) / count, count / measurements);
    }
    return replacements;
  }

 private:
  // Whether a term of another hole reads only columns that this one may.
  static bool is_allowed(const Tree& shape, const std::vector<Tree>& library) {
    return std::all_of(shape.begin(), shape.end(), [&](const Node& node) {
      return node.op != Op::kVariable ||
             std::any_of(library.begin(), library.end(),
                         [&](const Tree& one) { return same_structure(one, {node}); });
    });
  }

  void offer(const Tree& tree, bool is_shared) {
    const std::size_t width =
        1 + (is_shared ? 0 : std::count_if(tree.begin(), tree.end(), is_free));
    shapes_.push_back({tree, width});
    prices_.push_back((is_shared ? description_.of_further_use() : description_.of_term(tree)) +
                      static_cast<double>(width) * description_.of_number(fit_.error));
  }

  Replacement replacement_for(const Subset& subset) const {
    Replacement out{fit_.system, {}};
    const double* next = subset.coefficients.data();
    std::size_t index = 0;
    for_each_number(out.moved, [&](Number& number, Role role) {
      if (!std::binary_search(held_.begin(), held_.end(), index++)) return;
      const double step = *next++;
      number.value = role == Role::kInner ? stepped_inner(number.value, step) : number.value + step;
    });
    for (const std::size_t block : subset.blocks) {
      const Term* const shared = block < shared_.size() ? shared_[block] : nullptr;
      const double coefficient = *next++;
      Term& term = out.terms.emplace_back(
          shared == nullptr ? shapes_[block].tree
                            : out.moved.terms[shared - fit_.system.terms.data()].tree(),
          hole_, coefficient);
      for (std::size_t inner = 0; inner + 1 < shapes_[block].width; ++inner)
        term.inner[inner].value = stepped_inner(term.inner[inner].value, *next++ / coefficient);
    }
    return out;
  }

  const Fit& fit_;
  std::size_t hole_;
  const Description& description_;
  std::vector<std::size_t> held_;
  std::vector<std::size_t> removed_;
  std::vector<Linearisation::Shape> shapes_;
  std::vector<double> prices_;
  std::vector<const Term*> shared_;  // For the first shapes: the term, if other holes use it.
  std::vector<std::size_t> present_;
};

// About the data the holes do not interact, so all are replaced at once: each choice for one hole
// beside the best for the others, and the best within each limit on the number of terms.
std::vector<Proposal> combine_holes(const std::vector<std::vector<Replacement>>& found,
                                    const System& system) {
  const auto with_best = [&](System changed, std::size_t most_terms) {
    for (std::size_t hole = 0; hole < found.size(); ++hole) {
      const auto best = std::find_if(found[hole].begin(), found[hole].end(), [&](const auto& one) {
        return one.terms.size() <= most_terms;
      });
      if (best != found[hole].end()) replace_terms(changed, hole, best->terms);
    }
    return changed;
  };
  std::vector<Proposal> proposals;
  for (std::size_t most_terms = 1; most_terms <= 5; ++most_terms)
    proposals.push_back({with_best(system, most_terms)});
  for (std::size_t hole = 0; hole < found.size(); ++hole) {
    for (const Replacement& one : found[hole]) {
      proposals.push_back({with_best(one.moved, SIZE_MAX)});
      replace_terms(proposals.back().system, hole, one.terms);
    }
  }
  return proposals;
}

}  // namespace

std::vector<Proposal> propose_terms(const Context& at, const Fit& fit, const Pieces& pieces,
                                    About about, const Description& description,
                                    const Libraries& libraries, InstructionSet instruction_set,
                                    Workers& workers, double& work) {
  if (libraries.empty()) return {};
  Fit untied = fit;
  for (Term& term : untied.system.terms) term.untie();
  const Linearisation linearisation(at, untied, pieces, about, instruction_set);
  work += linearisation.work();
  if (!linearisation.exists()) return {};
  std::vector<std::vector<Replacement>> found(libraries.size());
  std::vector<double> works(libraries.size());
  workers.for_each(libraries.size(), at.cancellation, [&](std::size_t hole, std::size_t) {
    found[hole] = HoleRegression(untied, hole, libraries[hole], description)
                      .solve(linearisation, at.data.measurements, works[hole]);
  });
  std::vector<Proposal> proposals;
  if (about == About::kData) proposals = combine_holes(found, untied.system);
  for (std::size_t hole = 0; hole < found.size(); ++hole) {
    work += works[hole];
    for (std::size_t one = 0; one < found[hole].size() && about == About::kPaths; ++one) {
      const Replacement& replacement = found[hole][one];
      proposals.push_back({replacement.moved, fit.error * replacement.error_ratio});
      replace_terms(proposals.back().system, hole, replacement.terms);
    }
  }
  // The fit's ties stay where they still can, and any new ones are tried as well.
  for (std::size_t index = proposals.size(); index-- > 0;) {
    for (const Term& term : fit.system.terms) {
      if (term.is_tied()) tie_similar(proposals[index].system, structure_of(term.shape));
    }
    Proposal tied = proposals[index];
    tie_similar(tied.system, std::nullopt);
    if (tied.system.structure() != proposals[index].system.structure())
      proposals.push_back(std::move(tied));
  }
  return proposals;
}

}  // namespace legible::ode
