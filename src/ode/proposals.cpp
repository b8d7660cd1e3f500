#include "ode/proposals.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "ode/edits.h"

namespace legible::ode {

namespace {

// Over a longer relative step, a curve is too far from its tangent to start a fit from.
constexpr double kLongestStep = 0.3;
constexpr std::size_t kCurvesOfSize = 4;
constexpr int kRoundsOfCurves = 2;

struct Replacement {
  System moved;  // With its held numbers where the regression put them.
  std::vector<Term> terms;
  bool is_polynomial;
  double error_ratio = 1.0;
};

// A relative step from a linearisation is trusted this far.
double stepped_inner(double value, double step) {
  return std::isfinite(step) ? value * std::clamp(1 + step, 0.4, 2.5) : value;
}

int degree_of(const Tree& tree, std::size_t root) {
  const Node& node = tree[root];
  if (is_leaf(node.op)) return is_free(node) ? kNoDegree : node.op == Op::kVariable ? 1 : 0;
  const int left = degree_of(tree, left_of(tree, root));
  const Node& last = tree[root - 1];
  const bool is_whole_power = node.op == Op::kPower && last.op == Op::kConstant && last.fixed &&
                              last.value >= 1 && last.value == std::round(last.value);
  const double degree = node.op == Op::kMultiply ? left + degree_of(tree, root - 1)
                        : node.op == Op::kSquare ? 2 * left
                        : is_whole_power         ? last.value * left
                                                 : kNoDegree;
  return static_cast<int>(std::min<double>(degree, kNoDegree));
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

  // Inner numbers move only to first order, so the best curves are offered again where they went.
  std::vector<Replacement> solve(const Linearisation& linearisation, const Context& at,
                                 double& work) {
    const double measurements = at.data.measurements;
    for (int round = 0; round < kRoundsOfCurves; ++round) {
      const std::vector<Replacement> found =
          regress(linearisation, measurements, kCurvesOfSize, HUGE_VAL, work);
      if (at.cancellation.requested()) return {};
      keep_plain_shapes();
      std::unordered_set<std::uint64_t> seen;
      for (const Replacement& replacement : found) {
        for (const Term& term : replacement.terms) {
          const Tree tree = term.tree();
          if (!term.inner.empty() && seen.insert(exact_hash(tree)).second) offer(tree, false);
        }
      }
    }
    return regress(linearisation, measurements, 1, kLongestStep, work);
  }

 private:
  std::vector<Replacement> regress(const Linearisation& linearisation, double measurements,
                                   std::size_t per_size, double longest_step, double& work) const {
    Regression regression = linearisation.regression(hole_, held_, removed_, shapes_, work);
    const double count = regression.evidence;
    regression.evidence *= description_.rows() / measurements;
    for (std::size_t block = 0; block < shapes_.size(); ++block) {
      const Tree& tree = shapes_[block].tree;
      regression.blocks[block].price = prices_[block];
      regression.blocks[block].degree = degree_of(tree, tree.size() - 1);
      regression.blocks[block].structure = structure_of(tree);
    }
    std::vector<Replacement> replacements;
    for (const Subset& subset : best_subsets(regression, present_, per_size, longest_step, work)) {
      // The present residuals have a variance of 1.
      replacements.push_back(replacement_for(subset));
      replacements.back().error_ratio = std::pow(
          (std::max(subset.squares, 0.0) + regression.floor) / count, count / measurements);
    }
    return replacements;
  }

  // The system's own, and those without inner numbers.
  void keep_plain_shapes() {
    std::size_t kept = shared_.size();
    for (std::size_t block = kept; block < shapes_.size(); ++block) {
      if (shapes_[block].width > 1) continue;
      std::swap(shapes_[kept], shapes_[block]);
      prices_[kept++] = prices_[block];
    }
    shapes_.resize(kept);
    prices_.resize(kept);
  }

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
    Replacement out{fit_.system, {}, subset.is_polynomial};
    const double* next = subset.coefficients.data();
    std::size_t index = 0;
    for_each_number(out.moved, [&](Number& number, Role role) {
      if (!std::binary_search(held_.begin(), held_.end(), index++)) return;
      const double step = *next++;
      number.value = role == Role::kInner ? stepped_inner(number.value, step / number.value)
                                          : number.value + step;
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

using Replacements = std::vector<std::vector<Replacement>>;  // For each hole, best first.

System with_best(const Replacements& found, System system, std::size_t most_terms = SIZE_MAX,
                 bool allows_curves = true) {
  for (std::size_t hole = 0; hole < found.size(); ++hole) {
    const auto is_short = [&](const Replacement& one) {
      return one.terms.size() <= most_terms && (allows_curves || one.is_polynomial);
    };
    const auto best = std::find_if(found[hole].begin(), found[hole].end(), is_short);
    if (best != found[hole].end()) replace_terms(system, hole, best->terms);
  }
  return system;
}

// About the data the holes do not interact, so each choice for one comes with the best for the
// others. About the paths it comes alone, and its error is known.
std::vector<Proposal> assemble(const Replacements& found, const Fit& fit, About about) {
  const bool is_alone = about == About::kPaths;
  std::vector<Proposal> proposals{{with_best(found, fit.system)}};
  for (std::size_t most_terms = 1; most_terms <= 4 && !is_alone; ++most_terms) {
    for (const bool allows_curves : {false, true})
      proposals.push_back({with_best(found, fit.system, most_terms, allows_curves)});
  }
  std::size_t most = 0;
  for (const std::vector<Replacement>& own : found) most = std::max(most, own.size());
  // The holes take turns, since there may be time for only the first proposals.
  for (std::size_t rank = 0; rank < most; ++rank) {
    for (std::size_t hole = 0; hole < found.size(); ++hole) {
      if (rank >= found[hole].size()) continue;
      const Replacement& one = found[hole][rank];
      proposals.push_back(is_alone ? Proposal{one.moved, fit.error * one.error_ratio}
                                   : Proposal{with_best(found, one.moved)});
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
  Replacements found(libraries.size());
  std::vector<double> works(libraries.size());
  workers.for_each(libraries.size(), at.cancellation, [&](std::size_t hole, std::size_t) {
    found[hole] = HoleRegression(untied, hole, libraries[hole], description)
                      .solve(linearisation, at, works[hole]);
  });
  work = std::accumulate(works.begin(), works.end(), work);
  std::vector<Proposal> proposals = assemble(found, untied, about);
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
