#include "search/tuned/exactness.h"

#include <algorithm>

namespace legible {

namespace {
constexpr std::size_t kRows = 256;
constexpr int kSteps = 10;
constexpr double kSinglePrecisionError = 1e-9;
constexpr std::size_t kMostVerdicts = 10000;
}  // namespace

ExactnessCheck::ExactnessCheck(const Problem& problem)
    : data_(problem.search_data<double>(kRows)), fitter_(data_, problem.target) {}

const Individual* ExactnessCheck::simplest_exact(const std::vector<const Individual*>& front) {
  if (verdicts_.size() > kMostVerdicts) verdicts_.clear();
  for (const Individual* one : front) {
    if (one->error > kSinglePrecisionError) continue;
    const auto [verdict, is_new] = verdicts_.try_emplace(exact_hash(one->sum().nodes), false);
    if (is_new) {
      TermSum tuned = one->sum();
      fitter_.fit(tuned, {data_.rows, kSteps, 1e-3, kUnfit, true});
      verdict->second = fitter_.error_of(tuned, data_.rows) < kExactError;
    }
    if (verdict->second) return one;
  }
  return nullptr;
}

}  // namespace legible
