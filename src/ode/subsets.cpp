#include "ode/subsets.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "fit/normal_equations.h"
#include "support/random.h"

namespace legible::ode {

namespace {

constexpr std::size_t kBeamWidth = 20;
constexpr std::size_t kRefiningWidth = 4;
constexpr int kMostRefinements = 3;
constexpr std::size_t kBestSubsets = 12;
constexpr std::size_t kMostSolved = 40;
constexpr std::size_t kMostTerms = 8;
constexpr std::size_t kMostPruned = 60;
constexpr double kLeastNovelShare = 1e-11;

// A subset, with what is left of every column once the subset's are projected out.
struct Branch {
  Subset subset;
  double price = 0.0;
  std::uint64_t structure = 0;
  std::size_t columns = 0;
  std::vector<const double*> factor;  // Rows of the Cholesky factor, across all columns.
  std::vector<double> pulls;          // Products with the target.
  // Each column's products with itself and the next ones of its block.
  std::vector<std::array<double, kWidestBlock>> products;
};

struct Extension {
  double nats;
  std::size_t branch;
  std::size_t block;
};

// The sweep operator, which takes a column into a regression, or out of it again.
void sweep(std::vector<std::vector<double>>& matrix, std::size_t pivot) {
  const std::vector<double> own = matrix[pivot];
  for (std::size_t row = 0; row < own.size(); ++row) {
    for (std::size_t column = 0; column < own.size(); ++column)
      matrix[row][column] -= own[row] * own[column] / own[pivot];
  }
  for (std::size_t other = 0; other < own.size(); ++other)
    matrix[pivot][other] = matrix[other][pivot] = own[other] / std::abs(own[pivot]);
  matrix[pivot][pivot] = -1 / own[pivot];
}

class Beam {
 public:
  explicit Beam(const Regression& regression)
      : regression_(regression), gram_(regression.target + 1) {
    root_.pulls = gram_row(regression.target);
    root_.subset.squares = root_.pulls[regression.target];
    floor_ = regression.floor + 1e-14 * root_.subset.squares;
    root_.products.resize(regression.target);
    for (std::size_t row = 0; row < regression.rows; ++row) {
      const double* const cells = &regression.cells[row * regression.stride];
      for (std::size_t held = 0; held < regression.held; ++held)
        root_.products[held][0] += cells[held] * cells[held];
      add_block_products(root_, cells, 1.0);
    }
    for (const auto& products : root_.products) squares_.push_back(products[0]);
    for (std::size_t held = 0; held < regression.held; ++held) project_out(root_, held);
    root_.subset.nats = nats(root_.subset.squares, 0.0);
  }

  // Every subset that entered the beam, and that no earlier search returned.
  std::vector<Subset> search(const std::vector<std::size_t>& present, std::size_t width);
  std::vector<std::size_t> pruned_polynomial(int degree);
  bool solve(Subset& subset, double longest_step);
  double work() const { return work_; }

 private:
  double nats(double squares, double price) const {
    return regression_.evidence / 2 * std::log(std::max(squares, 0.0) + floor_) + price;
  }
  const std::vector<double>& gram_row(std::size_t column);
  void add_block_products(Branch& branch, const double* row, double sign);
  void project_out(Branch& branch, std::size_t column);
  double gain(const Branch& branch, const Regression::Block& block) const;
  Branch extended(Branch branch, std::size_t block);
  std::vector<Branch> next_beam(const std::vector<Branch>& beam, std::size_t width);

  const Regression& regression_;
  std::vector<std::vector<double>> gram_;  // Each row is computed when it is first needed.
  std::deque<std::vector<double>> factor_rows_;
  std::vector<double> squares_;
  std::unordered_set<std::uint64_t> reported_;
  Branch root_;
  double floor_ = 0.0;
  double work_ = 0.0;
};

const std::vector<double>& Beam::gram_row(std::size_t column) {
  std::vector<double>& products = gram_[column];
  if (!products.empty()) return products;
  products.resize(regression_.stride);
  for (std::size_t row = 0; row < regression_.rows; ++row) {
    const double* const cells = &regression_.cells[row * regression_.stride];
    regression_.kernels->add_scaled(products.data(), cells[column], cells, regression_.stride);
  }
  work_ += 0.3 * static_cast<double>(regression_.cells.size());
  return products;
}

void Beam::add_block_products(Branch& branch, const double* row, double sign) {
  for (const Regression::Block& block : regression_.blocks) {
    const std::size_t end = block.first + block.width;
    for (std::size_t column = block.first; column < end; ++column) {
      for (std::size_t later = column; later < end; ++later)
        branch.products[column][later - column] += sign * row[column] * row[later];
    }
  }
  work_ += 4 * static_cast<double>(regression_.stride);
}

void Beam::project_out(Branch& branch, std::size_t column) {
  const double novel = branch.products[column][0];
  if (!(novel > kLeastNovelShare * squares_[column])) return;
  const auto add_scaled = regression_.kernels->add_scaled;
  const std::size_t stride = regression_.stride;
  const double scale = 1 / std::sqrt(novel);
  double* const row = factor_rows_.emplace_back(stride).data();
  add_scaled(row, scale, gram_row(column).data(), stride);
  for (const double* earlier : branch.factor)
    add_scaled(row, -scale * earlier[column], earlier, stride);
  branch.factor.push_back(row);
  const double projection = scale * branch.pulls[column];
  add_scaled(branch.pulls.data(), -projection, row, stride);
  branch.subset.squares -= projection * projection;
  for (std::size_t held = column; held < regression_.held; ++held)
    branch.products[held][0] -= row[held] * row[held];
  add_block_products(branch, row, -1.0);
}

// The fall in the sum of squares. It is 0 for a term that adds nothing to the branch.
double Beam::gain(const Branch& branch, const Regression::Block& block) const {
  std::array<std::array<double, kWidestBlock>, kWidestBlock> products{};
  std::array<double, kWidestBlock> pulls{};
  std::copy_n(&branch.products[block.first], block.width, products.begin());
  std::copy_n(&branch.pulls[block.first], block.width, pulls.begin());
  double fall = 0.0;
  for (std::size_t pivot = 0; pivot < block.width; ++pivot) {
    if (!(products[pivot][0] > kLeastNovelShare * squares_[block.first + pivot])) break;
    fall += pulls[pivot] * pulls[pivot] / products[pivot][0];
    for (std::size_t below = pivot + 1; below < block.width; ++below) {
      const double factor = products[pivot][below - pivot] / products[pivot][0];
      pulls[below] -= factor * pulls[pivot];
      for (std::size_t later = below; later < block.width; ++later)
        products[below][later - below] -= factor * products[pivot][later - pivot];
    }
  }
  return fall;
}

Branch Beam::extended(Branch branch, std::size_t block) {
  const Regression::Block& added = regression_.blocks[block];
  for (std::size_t column = 0; column < added.width; ++column)
    project_out(branch, added.first + column);
  branch.subset.blocks.push_back(block);
  branch.price += added.price;
  branch.structure += scramble(added.structure);
  branch.columns += added.width;
  branch.subset.is_polynomial = branch.subset.is_polynomial && added.degree < kNoDegree;
  branch.subset.nats = nats(branch.subset.squares, branch.price);
  return branch;
}

// Curves fit better than monomials until a polynomial is complete, so those get places of their
// own.
std::vector<Branch> Beam::next_beam(const std::vector<Branch>& beam, std::size_t width) {
  const std::vector<Regression::Block>& blocks = regression_.blocks;
  std::vector<Extension> extensions;
  for (std::size_t index = 0; index < beam.size(); ++index) {
    const Branch& branch = beam[index];
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const auto is_alike = [&](std::size_t member) {
        return blocks[member].structure == blocks[block].structure;
      };
      if (2 * (branch.columns + blocks[block].width) > regression_.rows ||
          std::any_of(branch.subset.blocks.begin(), branch.subset.blocks.end(), is_alike)) {
        continue;
      }
      const double fall = gain(branch, blocks[block]);
      if (fall > 0 && std::isfinite(fall)) {
        extensions.push_back(
            {nats(branch.subset.squares - fall, branch.price + blocks[block].price), index, block});
      }
    }
  }
  work_ += 50 * static_cast<double>(extensions.size());
  const auto is_worse = [](const Extension& a, const Extension& b) {
    return std::tie(a.nats, a.branch, a.block) > std::tie(b.nats, b.branch, b.block);
  };
  std::vector<Branch> next;
  std::unordered_set<std::uint64_t> seen;
  const auto take_best = [&] {
    std::make_heap(extensions.begin(), extensions.end(), is_worse);
    const std::size_t wanted = next.size() + width;
    for (; !extensions.empty() && next.size() < wanted; extensions.pop_back()) {
      std::pop_heap(extensions.begin(), extensions.end(), is_worse);
      const Extension& best = extensions.back();
      if (seen.insert(beam[best.branch].structure + scramble(blocks[best.block].structure)).second)
        next.push_back(extended(beam[best.branch], best.block));
    }
  };
  take_best();
  const auto has_curve = [&](const Extension& one) {
    return !beam[one.branch].subset.is_polynomial || blocks[one.block].degree >= kNoDegree;
  };
  extensions.erase(std::remove_if(extensions.begin(), extensions.end(), has_curve),
                   extensions.end());
  take_best();
  return next;
}

std::vector<Subset> Beam::search(const std::vector<std::size_t>& present, std::size_t width) {
  std::vector<Subset> found;
  std::vector<Branch> beam{root_};
  double least = HUGE_VAL;
  std::size_t best_size = 0;
  for (std::size_t size = 0; size <= std::max(best_size, present.size()) + 2; ++size) {
    // Leaving out the place after the last gives `present` itself.
    for (std::size_t left_out = 0; left_out <= present.size() && size > 0; ++left_out) {
      if (size != present.size() - (left_out < present.size() ? 1 : 0)) continue;
      Branch branch = root_;
      for (std::size_t place = 0; place < present.size(); ++place) {
        if (place != left_out) branch = extended(std::move(branch), present[place]);
      }
      const auto is_same = [&](const Branch& one) { return one.structure == branch.structure; };
      if (std::none_of(beam.begin(), beam.end(), is_same)) beam.push_back(std::move(branch));
    }
    for (const Branch& branch : beam) {
      if (!std::isfinite(branch.subset.nats)) continue;
      if (reported_.insert(branch.structure + branch.columns).second)
        found.push_back(branch.subset);
      if (branch.subset.nats < least) best_size = size;
      least = std::min(least, branch.subset.nats);
    }
    if (size == kMostTerms) break;
    beam = next_beam(beam, width);
  }
  return found;
}

// Backward elimination from all the monomials up to a degree. It finds terms that nearly cancel,
// of which none helps until the others are there.
std::vector<std::size_t> Beam::pruned_polynomial(int degree) {
  std::vector<std::size_t> blocks;
  std::vector<std::size_t> columns(regression_.held);
  std::iota(columns.begin(), columns.end(), 0);
  for (int own = 0; own <= degree; ++own) {
    for (std::size_t block = 0; block < regression_.blocks.size(); ++block) {
      if (regression_.blocks[block].degree != own) continue;
      blocks.push_back(block);
      columns.push_back(regression_.blocks[block].first);
    }
  }
  if (blocks.size() > kMostPruned || 2 * columns.size() > regression_.rows) return {};
  const std::size_t target = columns.size();
  columns.push_back(regression_.target);
  std::vector<std::vector<double>> matrix(columns.size());
  for (std::size_t row = 0; row <= target; ++row) {
    for (const std::size_t column : columns) matrix[row].push_back(gram_row(columns[row])[column]);
  }
  std::vector<std::size_t> kept;
  for (std::size_t place = 0; place < target; ++place) {
    if (!(matrix[place][place] > kLeastNovelShare * squares_[columns[place]])) continue;
    sweep(matrix, place);
    if (place >= regression_.held) kept.push_back(place);
  }
  work_ += 4 * std::pow(static_cast<double>(target), 3);
  const auto nats_without = [&](std::size_t place) {
    const double rise = matrix[place][target] * matrix[place][target] / -matrix[place][place];
    return nats(matrix[target][target] + rise,
                -regression_.blocks[blocks[place - regression_.held]].price);
  };
  while (!kept.empty()) {
    const auto weakest = std::min_element(kept.begin(), kept.end(), [&](auto a, auto b) {
      return nats_without(a) < nats_without(b);
    });
    if (kept.size() <= kMostTerms && nats_without(*weakest) > nats(matrix[target][target], 0.0))
      break;
    sweep(matrix, *weakest);
    kept.erase(weakest);
  }
  for (std::size_t& place : kept) place = blocks[place - regression_.held];
  return kept;
}

bool Beam::solve(Subset& subset, double longest_step) {
  std::vector<std::size_t> columns(regression_.held);
  std::iota(columns.begin(), columns.end(), 0);
  double price = 0.0;
  for (const std::size_t block : subset.blocks) {
    price += regression_.blocks[block].price;
    for (std::size_t column = 0; column < regression_.blocks[block].width; ++column)
      columns.push_back(regression_.blocks[block].first + column);
  }
  const std::size_t unknowns = columns.size();
  columns.push_back(regression_.target);
  NormalEquations equations;
  std::vector<std::size_t> left_out;
  while (true) {
    equations.reset(unknowns, unknowns);
    for (std::size_t index = 0; index <= unknowns; ++index) {
      for (std::size_t other = 0; other <= index; ++other)
        equations.products(index)[other] = gram_row(columns[index])[columns[other]];
    }
    for (const std::size_t slope : left_out) equations.ignore(slope);
    if (!equations.factorise(1e-13, 0.0)) return false;
    subset.coefficients = equations.solve(unknowns);
    std::pair longest{longest_step, unknowns};
    std::size_t first = regression_.held;
    for (const std::size_t block : subset.blocks) {
      const std::size_t end = first + regression_.blocks[block].width;
      for (std::size_t slope = first + 1; slope < end; ++slope) {
        const double step = std::abs(subset.coefficients[slope] / subset.coefficients[first]);
        if (step > longest.first) longest = {step, slope};
      }
      first = end;
    }
    if (longest.second == unknowns) break;
    left_out.push_back(longest.second);
  }
  if (left_out.empty()) return true;
  subset.squares = equations.remaining(unknowns);
  subset.nats = nats(subset.squares, price);
  return std::isfinite(subset.nats);
}

void sort_by_nats(std::vector<Subset>& subsets) {
  std::stable_sort(subsets.begin(), subsets.end(),
                   [](const Subset& a, const Subset& b) { return a.nats < b.nats; });
}

// The first `count` that are more than a better one with terms added, and the first of each kind.
std::vector<Subset> varied(std::vector<Subset> sorted, const Regression& regression,
                           std::size_t count, std::size_t per_size) {
  std::vector<Subset> kept;
  std::map<std::pair<std::size_t, bool>, std::size_t> of_kind;
  for (Subset& subset : sorted) {
    const auto is_in_it = [&](std::size_t block) {
      return std::any_of(subset.blocks.begin(), subset.blocks.end(), [&](std::size_t own) {
        return regression.blocks[own].structure == regression.blocks[block].structure;
      });
    };
    const auto is_part = [&](const Subset& better) {
      return std::all_of(better.blocks.begin(), better.blocks.end(), is_in_it);
    };
    const bool is_early = ++of_kind[{subset.blocks.size(), subset.is_polynomial}] <=
                          (subset.is_polynomial ? 1 : per_size);
    if (is_early || (kept.size() < count && std::none_of(kept.begin(), kept.end(), is_part)))
      kept.push_back(std::move(subset));
  }
  return kept;
}

}  // namespace

std::vector<Subset> best_subsets(const Regression& regression,
                                 const std::vector<std::size_t>& present, std::size_t per_size,
                                 double longest_step, double& work) {
  Beam beam(regression);
  std::vector<Subset> found;
  std::vector<std::size_t> start = present;
  for (const int degree : {2, 3}) {
    for (Subset& subset : beam.search(beam.pruned_polynomial(degree), 0))
      found.push_back(std::move(subset));
  }
  // A narrower search goes on from each new best subset.
  for (int round = 0; round <= kMostRefinements; ++round) {
    for (Subset& subset : beam.search(start, round == 0 ? kBeamWidth : kRefiningWidth))
      found.push_back(std::move(subset));
    sort_by_nats(found);
    if (found.empty() || found.front().blocks == start) break;
    start = found.front().blocks;
  }
  std::vector<Subset> solved;
  for (Subset& subset : varied(std::move(found), regression, kMostSolved, 3 * per_size)) {
    if (beam.solve(subset, longest_step)) solved.push_back(std::move(subset));
  }
  sort_by_nats(solved);
  work += beam.work();
  return varied(std::move(solved), regression, kBestSubsets, per_size);
}

}  // namespace legible::ode
