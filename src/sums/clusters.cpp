#include "sums/clusters.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace legible::sums {

namespace {

// Of the log of the shared part's variance over that of a row's own.
constexpr Interval kLogRatios{-12.0, 10.0};
constexpr int kRatioHalvings = 12;

double along_direction(const std::vector<Clusters::Member>& cluster, const double* column) {
  double total = 0.0;
  for (const auto [row, direction] : cluster) total += direction * column[row];
  return total;
}

}  // namespace

Clusters::Clusters(const Table& sample) : rows_(sample.rows.size()) {
  if (sample.clusters == nullptr) return;
  // In the sample's order, so that the clusters' numbers do not matter.
  std::map<int, std::size_t> places;
  std::vector<std::vector<Member>> all;
  double total = 0.0;
  for (std::uint32_t row = 0; row < rows_; ++row) {
    const auto [index, weight] = sample.rows[row];
    const auto [place, is_new] = places.emplace(sample.clusters[index], all.size());
    if (is_new) all.emplace_back();
    all[place->second].push_back({row, weight});
    total += weight;
  }
  for (std::vector<Member>& cluster : all) {
    double size = 0.0;
    for (const Member& member : cluster) size += member.direction;
    for (Member& member : cluster) member.direction = std::sqrt(member.direction / size);
    sizes_.push_back(size / total * static_cast<double>(rows_));
  }
  members_ = std::move(all);
}

SharedMisses Clusters::share(const double* misses) const {
  const double whole = std::inner_product(misses, misses + rows_, misses, 0.0);
  const auto rows = static_cast<double>(rows_);
  std::vector<double> squares;
  squares.reserve(members_.size());
  for (const std::vector<Member>& cluster : members_) {
    squares.push_back(whole > 0 ? std::pow(along_direction(cluster, misses), 2) / whole : 0.0);
  }
  SharedMisses shared{std::vector<double>(members_.size())};
  Interval powers = kLogRatios;
  // Bisects the slope of the profile likelihood.
  for (int halving = 0; halving < kRatioHalvings; ++halving) {
    const double power = (powers.low + powers.high) / 2;
    const double ratio = std::exp(power);
    double taken = 0.0;
    double gained = 0.0;
    double spent = 0.0;
    for (std::size_t index = 0; index < members_.size(); ++index) {
      const double absorbed = shared.absorbed[index] = 1 - 1 / (1 + ratio * sizes_[index]);
      taken += absorbed * squares[index];
      gained += absorbed * (1 - absorbed) * squares[index];
      spent += absorbed;
    }
    shared.left = std::max(1 - taken, 1e-12);
    (rows * gained > spent * shared.left ? powers.low : powers.high) = power;
  }
  double logs = 0.0;
  for (const double absorbed : shared.absorbed) logs -= std::log1p(-absorbed);
  shared.determinant = std::exp(logs / rows);
  return shared;
}

void Clusters::whiten(const SharedMisses& shared, double* column) const {
  for (std::size_t index = 0; index < shared.absorbed.size(); ++index) {
    const double removed =
        (1 - std::sqrt(1 - shared.absorbed[index])) * along_direction(members_[index], column);
    for (const auto [row, direction] : members_[index]) column[row] -= removed * direction;
  }
}

}  // namespace legible::sums
