#ifndef LEGIBLE_AWE_GRAPH_MODEL_H
#define LEGIBLE_AWE_GRAPH_MODEL_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/graph/graph.h"

namespace legible::awe {

enum class Method : std::uint8_t { kBayes, kLiteral, kHeuristic };
enum class Multiclass : std::uint8_t { kBlend, kJoint, kPerClass };
enum class Usefulness : std::uint8_t { kSimple, kScaled, kNone };

// How rules are weighted. None of it affects the graphs or their counts.
struct GraphWeighting {
  Method method = Method::kBayes;
  double min_rows = 2.0;
  Multiclass multiclass = Multiclass::kJoint;
  bool imbalance = false;
  std::size_t max_rules = 0;  // 0 for no limit.

  double kappa = 10.0;
  double gamma = 0.2;
  double surprise = 1.0;

  double trust_rows = 10.0;
  double count_exponent = 0.5;
  double noise_rows = 0.5;
  bool gentle = false;
  Usefulness usefulness = Usefulness::kSimple;
};

// One validated graph with the cuts that it was grown on.
struct Member {
  GraphView graph;
  Cuts cuts;
  // For each feature and bin, a number for that condition which all graphs share. The numbers
  // ascend by feature and then by bin.
  std::vector<Span<int>> conditions;
};

struct GraphModel {
  Outcome outcome;
  GraphWeighting weighting;
  std::vector<Member> members;  // One, but in stored fits that averaged several graphs.

  // How often the recursion runs: once, or once for each class. With two classes, these agree.
  std::size_t passes() const {
    return outcome.classes > 2 && weighting.multiclass != Multiclass::kJoint ? outcome.classes : 1;
  }

  // How many sets of weights a row ends with.
  std::size_t channels() const {
    return weighting.multiclass == Multiclass::kPerClass ? passes() : 1;
  }
};

}  // namespace legible::awe

#endif
