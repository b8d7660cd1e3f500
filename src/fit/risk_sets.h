#ifndef LEGIBLE_FIT_RISK_SETS_H
#define LEGIBLE_FIT_RISK_SETS_H

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace legible {

// Which of some rows are at risk at each of their event times.
struct RiskSets {
  // The columns of the response. Event times are numbered from 1, one stratum after another, and a
  // row is at risk after its entry and up to its exit. kEvents is 0 for a censored row, and
  // otherwise how many tied events the row stands for.
  enum Column : std::uint8_t { kEntry, kExit, kEvents, kColumns };

  struct Time {
    std::size_t end_of_steps = 0;
    double step_weight = 0.0;  // The weight of its events, shared among its steps.
    double per_step = 0.0;     // One over their number.
    double null_log = 0.0;     // The mean log of their risk sets, if all risks are 1.
    bool continues = false;    // Whether any row is at risk both now and at the next time.
  };

  RiskSets() = default;
  // `row_weights` are those of the rows from `first_row` on.
  RiskSets(const std::vector<std::vector<double>>& response, std::size_t first_row,
           std::vector<double> row_weights);

  // Writes the weighted total of the `risks` in each step's risk set. `sums` is scratch space.
  template <typename T>
  void add_up(const T* risks, std::vector<double>& sums, T* totals) const;

  std::size_t first = 0;
  std::vector<double> weights;
  double weight = 0.0;
  double event_weight = 0.0;
  double null_loss = 0.0;   // The weighted total of the events' `null_log`.
  std::vector<Time> times;  // Time 0 has no events, and takes the rows that are never at risk.
  // Efron's approximation takes a step for each tied event. This is the share of them already gone.
  std::vector<double> steps;
  std::vector<std::uint32_t> exits;  // For each row: twice its last time, plus 1 for an event.
  // The rows that join others who are already at risk, each with the last time that it missed.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> late_entries;
};

}  // namespace legible

#endif
