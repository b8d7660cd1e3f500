#ifndef LEGIBLE_SEARCH_RANKING_H
#define LEGIBLE_SEARCH_RANKING_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace legible {

// A point to rank. Both objectives are minimised, and must be finite.
struct Standing {
  double complexity = 0.0;
  double error = 0.0;
  std::uint32_t id = 0;  // Breaks ties, lowest first.
  std::uint32_t rank = 0;
  double crowding = 0.0;
};

// NSGA-II's non-dominated sort and crowding distance, for two objectives in O(n log n).
class Ranker {
 public:
  // Sets rank and crowding, and orders the points by rank, then complexity. Equal points share a
  // front, and keep their order.
  void rank(std::vector<Standing>& points);

 private:
  // Equal points, of which a converged population has many.
  struct Cluster {
    Standing first;
    std::size_t count;
    std::size_t place;  // Where its next point goes.
  };

  void find_clusters(const std::vector<Standing>& points);

  std::vector<Cluster> clusters_;
  std::vector<std::uint32_t> slots_;  // A hash table of the clusters, counted from 1.
  std::vector<std::uint32_t> cluster_of_;
  std::vector<Cluster*> sorted_;
  std::vector<double> least_errors_;  // Of each front.
  std::vector<std::size_t> front_starts_;
  std::vector<Standing> grouped_;
};

// NSGA-II's order of preference.
inline bool is_preferred(const Standing& a, const Standing& b) {
  if (a.rank != b.rank) return a.rank < b.rank;
  return a.crowding != b.crowding ? a.crowding > b.crowding : a.id < b.id;
}

}  // namespace legible

#endif
