#include "fit/risk_sets.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace legible {

namespace {

// A table of counts can tie more events than it has rows. The midpoint rule then stands in for
// Efron's sum, with this many steps.
constexpr double kStepsForCounts = 1000.0;

// For each of the response's times, how many up to it have an event among these rows.
std::vector<std::uint32_t> number_times(const double* exits, const double* events,
                                        const std::vector<double>& weights) {
  std::vector<std::uint32_t> numbers(1, 0);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const auto exit = static_cast<std::size_t>(exits[row]);
    numbers.resize(std::max(numbers.size(), exit + 1));
    if (events[row] > 0 && weights[row] > 0) numbers[exit] = 1;
  }
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  return numbers;
}

}  // namespace

RiskSets::RiskSets(const std::vector<std::vector<double>>& response, std::size_t first_row,
                   std::vector<double> row_weights)
    : first(first_row), weights(std::move(row_weights)), exits(weights.size(), 0) {
  const auto column = [&](Column which) { return response[which].data() + first; };
  const std::vector<std::uint32_t> numbers = number_times(column(kExit), column(kEvents), weights);
  times.resize(numbers.back() + 1);
  std::vector<double> tied(times.size(), 0.0);
  std::vector<double> tied_rows(times.size(), 0.0);
  std::vector<std::ptrdiff_t> staying(times.size() + 1, 0);
  for (std::uint32_t row = 0; row < weights.size(); ++row) {
    weight += weights[row];
    const std::uint32_t exit = numbers[static_cast<std::size_t>(column(kExit)[row])];
    const std::uint32_t entry = numbers[static_cast<std::size_t>(column(kEntry)[row])];
    if (entry == exit || weights[row] == 0) continue;
    const double events = column(kEvents)[row];
    exits[row] = 2 * exit + (events > 0 ? 1 : 0);
    late_entries.emplace_back(row, entry);
    ++staying[entry + 1];
    --staying[exit];
    if (events == 0) continue;
    tied[exit] += events;
    ++tied_rows[exit];
    times[exit].step_weight += weights[row];
    event_weight += weights[row];
  }
  std::partial_sum(staying.begin(), staying.end(), staying.begin());
  for (std::size_t time = 1; time < times.size(); ++time) {
    const double count =
        std::ceil(std::min(tied[time], std::max(tied_rows[time], kStepsForCounts)));
    for (std::size_t step = 0; step < static_cast<std::size_t>(count); ++step) {
      steps.push_back((static_cast<double>(step) + 0.5) / count - 0.5 / tied[time]);
    }
    times[time] = {steps.size(), times[time].step_weight / count, 1 / count, 0.0,
                   staying[time] > 0};
  }
  late_entries.erase(std::remove_if(late_entries.begin(), late_entries.end(),
                                    [&](const auto& one) { return !times[one.second].continues; }),
                     late_entries.end());

  std::vector<double> totals(steps.size());
  add_up(std::vector(weights.size(), 1.0).data(), tied, totals.data());
  for (std::size_t time = 1, step = 0; time < times.size(); ++time) {
    for (; step < times[time].end_of_steps; ++step) {
      const double own = std::log(totals[step]);
      times[time].null_log += own * times[time].per_step;
      null_loss += own * times[time].step_weight;
    }
  }
}

template <typename T>
void RiskSets::add_up(const T* risks, std::vector<double>& sums, T* totals) const {
  sums.assign(2 * times.size(), 0.0);
  for (std::size_t row = 0; row < exits.size(); ++row)
    sums[exits[row]] += weights[row] * risks[row];
  for (const auto& [row, time] : late_entries)
    sums[2 * std::size_t{time}] -= weights[row] * risks[row];
  double total = 0.0;
  for (std::size_t time = times.size() - 1; time > 0; --time) {
    const double of_events = sums[2 * time + 1];
    // Starting afresh keeps one stratum's rounding out of the next.
    total = std::max((times[time].continues ? total : 0.0) + sums[2 * time], 0.0) + of_events;
    for (std::size_t step = times[time - 1].end_of_steps; step < times[time].end_of_steps; ++step) {
      totals[step] = static_cast<T>(total - steps[step] * of_events);
    }
  }
}

template void RiskSets::add_up(const float*, std::vector<double>&, float*) const;
template void RiskSets::add_up(const double*, std::vector<double>&, double*) const;

}  // namespace legible
