#include "search/paper/breeder.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {
constexpr std::size_t kDeepestStart = 6;
constexpr double kCrossoverRate = 0.9;
constexpr double kLargestConstant = 5.0;
constexpr std::size_t kBlockRows = 512;
constexpr std::size_t kStretchRows = 16 * kBlockRows;
constexpr std::size_t kTriesPerDepth = 20;
}  // namespace

PaperBreeder::PaperBreeder(const Problem& problem, const Dataset<float>& data,
                           const FitnessCache& cache)
    : penalty_(problem.spec.penalty),
      data_(data),
      cache_(cache),
      operators_(problem.spec.rules.operators),
      evaluator_(data, kBlockRows),
      gate_(problem.gate_context(data)) {}

// Children cost a single pass over the rows, which they share.
std::size_t PaperBreeder::batch_size() const {
  return std::clamp<std::size_t>(16000000 / data_.rows, 1, 32);
}

Node PaperBreeder::random_terminal(Random& random) const {
  Node node;
  const std::size_t choice = random.below(data_.columns.size() + 1);
  if (choice < data_.columns.size()) {
    node.op = Op::kVariable;
    node.variable = static_cast<std::uint32_t>(choice);
  } else {
    node.value = std::round(random.uniform(-kLargestConstant, kLargestConstant) * 1000) / 1000;
  }
  return node;
}

// The root is always an operation.
void PaperBreeder::grow(Tree& tree, std::size_t depth, bool full, Random& random) const {
  const Op op = random.pick(operators_.all);
  const std::size_t terminals = data_.columns.size() + 1;
  for (int operand = 0; operand < (is_binary(op) ? 2 : 1); ++operand) {
    if (depth == 1 || (!full && random.below(terminals + operators_.all.size()) < terminals)) {
      tree.push_back(random_terminal(random));
    } else {
      grow(tree, depth - 1, full, random);
    }
  }
  push_op(tree, op);
}

void PaperBreeder::mutate_points(Tree& tree, Random& random) const {
  for (Node& node : tree) {
    if (random.below(tree.size()) != 0) continue;
    if (is_leaf(node.op)) {
      node = random_terminal(random);
    } else {
      node.op = random.pick(is_binary(node.op) ? operators_.binary : operators_.unary);
    }
  }
}

Objection PaperBreeder::measure(Individual& one) {
  const Objection objection = gate_.check_as_written(one.sum().nodes);
  one.sum().terms.assign(1, {one.sum().nodes.size() - 1, 1.0});
  one.features = gate_.features();
  one.complexity = penalty_.of(one.features);
  return objection;
}

// The error stays NaN until finish().
Breeder::CacheEntry PaperBreeder::defer(Individual& one) const {
  one.error = NAN;
  return {cache_.is_on() ? exact_hash(one.sum().nodes) : 0, one.error};
}

// The whole batch visits one stretch of rows before the next, so that large data is fetched from
// memory once for the batch, and not once for each formula.
void PaperBreeder::finish(Individual* children, CacheEntry* entries, std::size_t count) {
  // Looked up together, they wait for memory only once.
  for (std::size_t child = 0; child < count; ++child) {
    if (!std::isnan(children[child].error)) continue;
    if (const std::optional<double> known = cache_.find(entries[child].hash)) {
      children[child].error = *known;
      entries[child] = {};
    } else {
      count_evaluation(children[child].sum().nodes.size());
    }
  }
  scalings_.assign(count, {});
  const std::size_t rows = padded(data_.rows);
  for (std::size_t first = 0; first < rows; first += kStretchRows) {
    const std::size_t last = std::min(rows, first + kStretchRows);
    for (std::size_t child = 0; child < count; ++child) {
      if (!std::isnan(children[child].error)) continue;
      const Tree& tree = children[child].sum().nodes;
      evaluator_.load(tree);
      scalings_[child].add_rows(evaluator_, data_, tree.size() - 1, first, last);
      if (last == rows) entries[child].error = children[child].error = scalings_[child].error();
    }
  }
}

Breeder::CacheEntry PaperBreeder::create(Individual& out, std::size_t index, Random& random) {
  std::size_t depth = 1 + index / 2 % kDeepestStart;
  for (std::size_t tries = 1;; ++tries) {
    out.sum().nodes.clear();
    grow(out.sum().nodes, depth, index % 2 == 0, random);
    if (measure(out) != Objection::kTooLarge || depth == 1) return defer(out);
    if (tries % kTriesPerDepth == 0) --depth;
  }
}

Breeder::CacheEntry PaperBreeder::breed(Individual& out, const Population& parents,
                                        Random& random) {
  const Individual& parent = parents.select(random);
  Tree& tree = out.sum().nodes;
  if (random.chance(kCrossoverRate)) {
    const Tree& donor = parents.select(random).sum().nodes;
    const std::size_t cut = random.below(parent.sum().nodes.size());
    splice(tree, parent.sum().nodes, cut, donor, random.below(donor.size()));
  } else {
    tree = parent.sum().nodes;
  }
  mutate_points(tree, random);
  if (tree.size() == 1 || measure(out) == Objection::kTooLarge) out = parent;
  return defer(out);
}

Objection PaperBreeder::adopt(Individual& given, Random& /*random*/) {
  if (const Objection objection = measure(given); objection != Objection::kNone) return objection;
  for (const Node& node : given.sum().nodes) {
    // Point mutation swaps a function for another, so there has to be one.
    if (node.op == Op::kNegate && operators_.unary.empty()) return Objection::kOperator;
  }
  CacheEntry entry = defer(given);
  finish(&given, &entry, 1);
  return std::isfinite(given.error) ? Objection::kNone : Objection::kUndefined;
}

}  // namespace legible
