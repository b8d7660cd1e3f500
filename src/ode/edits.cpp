#include "ode/edits.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_set>
#include <utility>

namespace legible::ode {

namespace {

constexpr std::size_t kReshapings = 8;
constexpr std::size_t kPointsCompared = 48;

bool are_within(double first, double second, double ratio) {
  return first / second < ratio && first / second > 1 / ratio;
}

bool can_merge(const Term& first, const Term& second) {
  const auto is_near = [](const Number& a, const Number& b) {
    return are_within(a.value, b.value, 3.0);
  };
  return structure_of(first.shape) == structure_of(second.shape) &&
         std::equal(first.inner.begin(), first.inner.end(), second.inner.begin(), is_near);
}

std::vector<double> values_along(const Tree& tree, const std::vector<std::vector<double>>& points) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const std::vector<double>& point : points)
    values.push_back(value_at(tree, tree.size() - 1, point));
  return values;
}

double dot_of(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Gives a term each of the shapes that are most nearly proportional to its own along the paths.
void add_reshapings(const Data& data, const Fit& fit, std::size_t index,
                    const std::vector<Tree>& library, std::vector<Proposal>& proposals) {
  std::vector<std::vector<double>> points;
  for (std::size_t point = 0; point < kPointsCompared; ++point) {
    const std::size_t row = point * data.rows() / kPointsCompared;
    std::vector<double>& columns = points.emplace_back();
    for (std::size_t column = 0; column < data.columns(); ++column) {
      columns.push_back(column < data.states ? fit.path[row * data.states + column]
                                             : data.filled[column][row]);
    }
  }
  const Term& term = fit.system.terms[index];
  const std::vector<double> own = values_along(term.tree(), points);
  struct Match {
    double likeness;
    double factor;
    const Tree* shape;
  };
  std::vector<Match> matches;
  for (const Tree& shape : library) {
    const std::vector<double> values = values_along(shape, points);
    const double factor = dot_of(values, own) / dot_of(values, values);
    if (std::isfinite(factor)) matches.push_back({factor * dot_of(values, own), factor, &shape});
  }
  std::stable_sort(matches.begin(), matches.end(),
                   [](const Match& a, const Match& b) { return a.likeness > b.likeness; });
  // Shapes with inner numbers can mimic most others, so they have a quota of their own.
  std::array<std::size_t, 2> taken{};
  std::unordered_set<std::uint64_t> seen{structure_of(term.shape)};
  for (const Match& match : matches) {
    Term reshaped(*match.shape, 0, 0.0);
    const bool has_inner = !reshaped.inner.empty();
    if (!seen.insert(structure_of(reshaped.shape)).second ||
        ++taken.at(has_inner ? 1 : 0) > (has_inner ? kReshapings : kReshapings / 2)) {
      continue;
    }
    reshaped.uses = term.uses;
    for (Use& use : reshaped.uses) use.coefficient.scale(match.factor);
    System& system = proposals.emplace_back(Proposal{fit.system}).system;
    system.terms.erase(system.terms.begin() + static_cast<std::ptrdiff_t>(index));
    system.add(std::move(reshaped));
  }
}

// Changes whether each number differs by series, and moves that from one number to another.
void add_groupings(const Context& at, const System& system, std::vector<Proposal>& proposals) {
  const std::size_t count = system.count_numbers();
  for (std::size_t first = 0; first < count; ++first) {
    for (std::size_t second = first; second < count; ++second) {
      System changed = system;
      std::size_t index = 0;
      std::size_t toggled = 0;
      std::size_t shared = 0;
      for_each_number(changed, [&](Number& number, Role role) {
        const bool is_open = role != Role::kNamed || !at.form.named[index].differs.has_value();
        if (is_open && (index == first || index == second)) {
          ++toggled;
          shared += number.differs() ? 1 : 0;
          number.by_series.assign(number.differs() ? 0 : at.data.series.size(), number.value);
        }
        ++index;
      });
      if (first == second ? toggled == 1 : toggled == 2 && shared == 1)
        proposals.push_back({std::move(changed)});
    }
  }
}

}  // namespace

void tie_similar(System& system, std::optional<std::uint64_t> structure) {
  std::vector<Term> terms = std::move(system.terms);
  system.terms.clear();
  const auto is_chosen = [&](const Term& term) {
    return !structure || structure_of(term.shape) == *structure;
  };
  for (Term& term : terms) {
    for (const Term& earlier : system.terms) {
      if (is_chosen(term) && can_merge(earlier, term)) term.inner = earlier.inner;
    }
    system.add(std::move(term));
  }
  for (Term& term : system.terms) {
    if (!is_chosen(term)) continue;
    const double first = term.uses.front().coefficient.value;
    for (auto use = term.uses.begin() + 1; use != term.uses.end(); ++use) {
      const double own = use->coefficient.value;
      if (use->tie == 0.0 && are_within(std::abs(own), std::abs(first), 1.4))
        use->tie = own / first < 0 ? -1.0 : 1.0;
    }
  }
}

std::vector<Proposal> propose_edits(const Context& at, const Fit& fit, const Libraries& libraries) {
  std::vector<Proposal> proposals;
  const auto copy = [&]() -> System& {
    return proposals.emplace_back(Proposal{fit.system}).system;
  };
  for (std::size_t index = 0; index < fit.system.terms.size(); ++index) {
    const Term& term = fit.system.terms[index];
    tie_similar(copy(), structure_of(term.shape));
    if (term.is_tied()) copy().terms[index].untie();
    if (term.uses.size() == 1 && !term.differs()) continue;
    std::vector<Term>& terms = copy().terms;
    terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(index));
    const auto reads_as_first = [&](const Use& use) {
      return at.form.holes[use.hole].columns == at.form.holes[term.uses.front().hole].columns;
    };
    if (std::all_of(term.uses.begin(), term.uses.end(), reads_as_first))
      add_reshapings(at.data, fit, index, libraries[term.uses.front().hole], proposals);
  }
  if (at.data.series.size() > 1) add_groupings(at, fit.system, proposals);
  return proposals;
}

}  // namespace legible::ode
