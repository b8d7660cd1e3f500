#ifndef LEGIBLE_AWE_GRAPH_TRACE_H
#define LEGIBLE_AWE_GRAPH_TRACE_H

#include <cstddef>
#include <vector>

#include "awe/graph/graph.h"

namespace legible::awe {

// A rule that a row meets. A leaf has a step for each route to it; a node has only one.
struct Step {
  const double* stats;
  double count;
  int node;
  int parent;  // The step that first reached it.
  int feature;
  int bin;
  int first_edge;
  int last_edge;
};

// The active part of a graph for one row. The root is step 0, and parents precede children.
class Trace {
 public:
  // `row` holds the row's bins.
  void follow(const GraphView& graph, Outcome outcome, double min_rows, const Bin* row);

  std::size_t size() const { return steps_.size(); }
  const Step& step(std::size_t index) const { return steps_[index]; }
  std::size_t edges() const { return children_.size(); }
  int child(int edge) const { return children_[edge]; }
  int feature(int edge) const { return features_[edge]; }

  // Flattens shares into one weight for each step: `kept` is what each step keeps of the weight
  // that reaches it, and `passed` what it hands down each edge. Both have the given stride.
  void flatten(const double* kept, const double* passed, std::size_t stride, double* weights) const;

 private:
  std::vector<Step> steps_;
  std::vector<int> children_;
  std::vector<int> features_;
  std::vector<int> step_of_node_;  // Zero between calls.
};

}  // namespace legible::awe

#endif
