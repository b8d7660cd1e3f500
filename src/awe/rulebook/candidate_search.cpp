#include "awe/rulebook/candidate_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace legible::awe {

namespace {

inline void add_terms(double* sums, const double* terms, std::size_t width) {
  for (std::size_t at = 0; at < width; ++at) sums[at] += terms[at];
}

// With a width that is known, the compiler unrolls the sum.
template <std::size_t kWidth, typename Slot>
void add_rows(Span<int> rows, const double* terms, std::size_t width, const Slot& slot) {
  const std::size_t used = kWidth == 0 ? width : kWidth;
  for (const int row : rows) add_terms(slot(row), terms + row * used, used);
}

template <typename Slot>
void add_rows(Span<int> rows, const double* terms, std::size_t width, const Slot& slot) {
  constexpr std::size_t kOneDimension = 11;
  if (width == kOneDimension) {
    add_rows<kOneDimension>(rows, terms, width, slot);
  } else {
    add_rows<0>(rows, terms, width, slot);
  }
}

}  // namespace

CandidateSearch::CandidateSearch(const Rulebook& book, const SignificanceTest& test)
    : book_(book),
      training_(book.training()),
      test_(test),
      dimensions_(training_.dimensions()),
      width_(1 + dimensions_ + Weights().size() * (dimensions_ + 2)),
      terms_(training_.rows() * width_) {}

void CandidateSearch::prepare(const Weights& weights) {
  weights_ = weights;
  for (std::size_t t = 0; t < weights.size(); ++t) penalties_[t] = book_.weight_penalty(weights[t]);
  for (std::size_t i = 0; i < training_.rows(); ++i) {
    const double count = training_.count(i);
    const double loss_weight = book_.loss_weight(i);
    const double* const outcome = training_.target(i);
    const double* const misses = book_.misses(i);
    double* term = &terms_[i * width_];
    double error = 0.0;
    *term++ = count;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      *term++ = count * outcome[k];
      error += misses[k] * misses[k];
    }
    error *= loss_weight / (book_.total(i) * book_.total(i));
    for (const double weight : weights) {
      const double scale = loss_weight / ((book_.total(i) + weight) * (book_.total(i) + weight));
      term[0] = error;
      term[1] = scale * weight * weight;
      for (std::size_t k = 0; k < dimensions_; ++k) {
        const double miss = misses[k] + weight * outcome[k];
        term[0] -= scale * miss * miss;
        term[2 + k] = 2.0 * scale * weight * miss;
      }
      term += dimensions_ + 2;
    }
  }
}

// At one of the trial weights, before penalties.
double CandidateSearch::gain_at(const double* sums, std::size_t trial) const {
  const double* const part = sums + 1 + dimensions_ + trial * (dimensions_ + 2);
  const double per_count = 1.0 / sums[0];
  double gain = part[0];
  for (std::size_t k = 0; k < dimensions_; ++k) {
    const double mean = sums[1 + k] * per_count;
    gain += mean * (part[2 + k] - mean * part[1]);
  }
  return gain;
}

CandidateSearch::Score CandidateSearch::score_sums(const double* sums) const {
  Score best{-kInfinity, 1.0};
  if (!has_enough(sums[0], test_.min_rows())) return best;
  for (std::size_t t = 0; t < weights_.size(); ++t) {
    const double gain = gain_at(sums, t) - penalties_[t];
    if (gain > best.gain) best = {gain, weights_[t]};
  }
  return best;
}

Candidate CandidateSearch::score(const Conditions& conditions, Span<int> rows) {
  sums_.assign(width_, 0.0);
  add_rows(rows, terms_.data(), width_, [&](int /*row*/) { return sums_.data(); });
  Score score = score_sums(sums_.data());
  for (const Condition& condition : conditions) score.gain -= book_.condition_penalty(condition);
  return {conditions, score.weight, score.gain};
}

void CandidateSearch::fill(Span<int> rows, int feature) {
  const Sample& sample = training_.sample();
  const Bin* const column = training_.column(feature);
  histogram_.assign((sample.bins(feature) + 1) * width_, 0.0);
  add_rows(rows, terms_.data(), width_, [&](int row) { return &histogram_[column[row] * width_]; });
  order_.clear();
  for (int bin = 1; bin <= sample.bins(feature); ++bin) {
    if (histogram_[bin * width_ + dimensions_ + 2] > 0.0) order_.push_back(bin);
  }
}

template <typename Describe>
bool CandidateSearch::try_bins(std::size_t first, std::size_t last, const Describe& describe) {
  for (std::size_t at = 0; at < width_; ++at) {
    sums_[at] = running_[last * width_ + at] - running_[first * width_ + at];
  }
  Score score = score_sums(sums_.data());
  const double needed = found_score_.gain + kGainTie * book_.variance();
  if (!(score.gain > needed)) return false;
  Condition condition = describe(first, last);
  score.gain -= book_.condition_penalty(condition);
  if (!(score.gain > needed)) return false;
  if (!(test_.statistic(sums_.data(), base_sums_.data(), base_squares_) >
        test_.threshold(condition)))
    return false;
  found_ = std::move(condition);
  found_score_ = score;
  return true;
}

Condition CandidateSearch::range_between(int feature, std::size_t first, std::size_t last) const {
  const auto cut = [&](std::size_t at) {
    return std::floor((order_[at - 1] + order_[at] - 1) / 2.0);
  };
  return {feature,
          Test::kRange,
          first == 0 ? -kInfinity : cut(first),
          last == order_.size() ? kInfinity : cut(last),
          {}};
}

// Ranges with one end, and then with a second end beside the best of those.
void CandidateSearch::try_ranges(int feature) {
  const std::size_t size = order_.size();
  const auto describe = [&](std::size_t first, std::size_t last) {
    return range_between(feature, first, last);
  };
  std::size_t end = 0;
  for (std::size_t at = 1; at < size; ++at) {
    if (try_bins(0, at, describe)) end = at;
    if (try_bins(at, size, describe)) end = at;
    try_bins(at - 1, at, describe);
  }
  for (std::size_t at = 1; end > 0 && at < size; ++at) {
    try_bins(std::min(at, end), std::max(at, end), describe);
  }
}

// Single levels, and the lowest and the highest few in `order_`.
void CandidateSearch::try_sets(int feature) {
  const auto describe = [&](std::size_t first, std::size_t last) {
    Condition condition{feature, Test::kAmong, -kInfinity, kInfinity, {}};
    condition.values.assign(&order_[first], order_.data() + last);
    std::sort(condition.values.begin(), condition.values.end());
    return condition;
  };
  for (std::size_t at = 1; at < order_.size(); ++at) {
    try_bins(0, at, describe);
    try_bins(at, order_.size(), describe);
    try_bins(at, at + 1, describe);
  }
}

// Notes the sums of the rows that are to be divided, for the test.
void CandidateSearch::start_from(Span<int> rows) {
  base_sums_.assign(1 + dimensions_, 0.0);
  base_squares_ = 0.0;
  for (const int row : rows) {
    if (training_.count(row) == 0.0) break;
    add_terms(base_sums_.data(), terms(row), base_sums_.size());
    base_squares_ += terms(row)[1] * training_.target(row)[0];
  }
}

void CandidateSearch::accumulate_bins() {
  running_.assign((order_.size() + 2) * width_, 0.0);
  for (std::size_t at = 0; at <= order_.size(); ++at) {
    const int bin = at < order_.size() ? order_[at] : kMissing;
    std::copy_n(&running_[at * width_], width_, &running_[(at + 1) * width_]);
    add_terms(&running_[(at + 1) * width_], &histogram_[bin * width_], width_);
  }
}

// Improves `best` with `base` itself, or with it and one more condition.
void CandidateSearch::extend(const Conditions& base, const Directions& avoided, Candidate& best) {
  const Sample& sample = training_.sample();
  const std::vector<int> rows = book_.rows_meeting(base);
  start_from(rows);
  const Candidate plain = score(base, rows);
  if (!base.empty() && book_.beats(plain.gain, best.gain) && test_.passes(base)) best = plain;
  const auto commonest =
      static_cast<std::size_t>(std::max_element(&sums_[1], &sums_[1] + dimensions_) - sums_.data());
  double penalty = 0.0;
  for (const Condition& condition : base) penalty += book_.condition_penalty(condition);
  std::vector<Candidate> found;
  for (int feature = 0; feature < static_cast<int>(sample.features()); ++feature) {
    const auto is_taken = [&](const Condition& condition) { return condition.feature == feature; };
    if (std::any_of(base.begin(), base.end(), is_taken)) continue;
    found_.feature = -1;
    found_score_.gain = best.gain + penalty;
    fill(rows, feature);
    // The mean that would suit a bin's rows best, at the middle one of the trial weights.
    const auto mean = [&](int bin) {
      const double* const part = &histogram_[bin * width_ + 2 * dimensions_ + 3];
      return std::round(1e9 * part[1 + commonest] / part[1]);
    };
    if (!sample.numeric(feature)) {
      std::stable_sort(order_.begin(), order_.end(),
                       [&](int a, int b) { return mean(a) < mean(b); });
    }
    accumulate_bins();
    if (!sample.numeric(feature)) {
      try_sets(feature);
    } else if (avoided[feature] == 0) {
      try_ranges(feature);
    }
    const auto describe = [&](std::size_t first, std::size_t /*last*/) {
      return Condition{
          feature, first == 0 ? Test::kRange : Test::kMissing, -kInfinity, kInfinity, {}};
    };
    if (histogram_[0] > 0.0) {
      try_bins(0, order_.size(), describe);
      try_bins(order_.size(), order_.size() + 1, describe);
    }
    if (found_.feature < 0) continue;
    found.push_back({base, found_score_.weight, found_score_.gain - penalty});
    found.back().conditions.push_back(found_);
  }
  // The whole test takes a pass over the rows, so it starts with the best.
  const auto rounded = [&](const Candidate& one) {
    return std::round(one.gain / (kGainTie * book_.variance()));
  };
  std::stable_sort(found.begin(), found.end(),
                   [&](const Candidate& a, const Candidate& b) { return rounded(a) > rounded(b); });
  const auto passing = std::find_if(found.begin(), found.end(), [&](const Candidate& one) {
    return test_.passes(one.conditions);
  });
  if (passing != found.end()) best = *passing;
}

std::vector<double> CandidateSearch::sums_between(std::size_t first, std::size_t last) const {
  std::vector<double> sums(width_);
  for (std::size_t at = 0; at < width_; ++at)
    sums[at] = running_[last * width_ + at] - running_[first * width_ + at];
  return sums;
}

std::vector<CandidateSearch::Cut> CandidateSearch::cuts(Span<int> rows, int feature,
                                                        int direction) {
  start_from(rows);
  fill(rows, feature);
  accumulate_bins();
  const auto part = [&](const std::vector<double>& sums) {
    return Part{sums[1] / sums[0],
                {gain_at(sums.data(), 0), gain_at(sums.data(), 1), gain_at(sums.data(), 2)}};
  };
  const std::vector<double> whole = sums_between(0, order_.size());
  std::vector<Cut> found;
  for (std::size_t at = 1; at < order_.size(); ++at) {
    std::vector<double> low = sums_between(0, at);
    std::vector<double> high = sums_between(at, order_.size());
    if (direction < 0) std::swap(low, high);
    if (!has_enough(std::min(low[0], high[0]), test_.min_rows()) ||
        low[1] / low[0] > high[1] / high[0] - 1e-9) {
      continue;
    }
    found.push_back({range_between(feature, 0, at).upper * direction,
                     test_.statistic(low.data(), whole.data(), base_squares_), part(low),
                     part(high), part(whole)});
  }
  return found;
}

// A gain is about in proportion to a small weight, and levels off for a large one.
double CandidateSearch::gain_of(const Part& part, double weight) const {
  if (weight <= weights_[0]) return part.gains[0] * weight / weights_[0];
  if (weight >= weights_[2]) return part.gains[2];
  const std::size_t at = weight < weights_[1] ? 0 : 1;
  const double way = std::log(weight / weights_[at]) / std::log(weights_[at + 1] / weights_[at]);
  return part.gains[at] + way * (part.gains[at + 1] - part.gains[at]);
}

Candidate CandidateSearch::refine(Candidate rule, std::size_t most_conditions,
                                  const Directions& avoided) {
  const Conditions start = rule.conditions;
  for (const Condition& old : start) {
    Conditions base = rule.conditions;
    const auto is_old = [&](const Condition& condition) {
      return condition.feature == old.feature;
    };
    base.erase(std::remove_if(base.begin(), base.end(), is_old), base.end());
    if (base.size() < most_conditions) extend(base, avoided, rule);
  }
  for (std::size_t size = rule.conditions.size(); size < most_conditions; ++size) {
    extend(Conditions(rule.conditions), avoided, rule);
    if (rule.conditions.size() == size) break;
  }
  return rule;
}

}  // namespace legible::awe
