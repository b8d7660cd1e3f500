#include "fit/loss.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "fit/loss_censored.h"
#include "fit/loss_cox.h"
#include "fit/loss_ordinal.h"

namespace legible {

namespace {

// Loss::pose() by one of the fused loops.
template <typename T>
double pose_by(typename Kernels<T>::Pose kernel, const Dataset<T>& data, Block<T> predictor,
               std::size_t first, T* root_weights, T* residuals, double parameter = 0.0) {
  return kernel(root_weights, residuals, predictor.values().data, data.outcome.data() + first,
                data.root_weights.data() + first, static_cast<T>(parameter),
                predictor.arena().rows());
}

// The families of glm().
template <typename T>
class Exponential : public Loss<T> {
 public:
  Exponential(const Family& family, const Dataset<T>& data) : Loss<T>(data), link_(family.link) {}

  Block<T> first_guess(Block<T> outcome) const final {
    const Block<T> mean = first_mean(outcome);
    switch (link_) {
      case Link::kIdentity:
        break;
      case Link::kLog:
        return mean.log();
      case Link::kLogit:
        return (mean / (1.0 - mean)).log();
      case Link::kProbit:
        return (mean / (1.0 - mean)).log() * 0.6;
      case Link::kCloglog:
        return (-(1.0 - mean).log()).log();
      case Link::kInverse:
        return 1.0 / mean;
      case Link::kSqrt:
        return mean.sqrt();
    }
    return mean;
  }

  Block<T> mean(Block<T> predictor) const final { return inverse(predictor).mean; }

  typename Loss<T>::Working at(Block<T> predictor, std::size_t first) const final {
    const Block<T> outcome = this->outcome_beside(predictor, first);
    const auto [mean, slope] = inverse(predictor);
    const bool is_plain = slope_is_variance(link_);
    const Block<T> sd = is_plain ? slope.sqrt() : root_variance(mean);
    return {deviance(mean, outcome), is_plain ? sd : slope / sd, (outcome - mean) / sd};
  }

 protected:
  Link link() const { return link_; }
  // a * log(a / b), which is 0 where a is, and undefined where b is negative.
  static Block<T> entropy(Block<T> a, Block<T> b) {
    return a * (a.at_least(Loss<T>::kTiny) / b).log();
  }

 private:
  struct Inverse {
    Block<T> mean;
    Block<T> slope;
  };

  virtual Block<T> first_mean(Block<T> outcome) const = 0;
  virtual Block<T> root_variance(Block<T> mean) const = 0;
  virtual bool slope_is_variance(Link /*link*/) const { return false; }
  virtual Block<T> deviance(Block<T> mean, Block<T> outcome) const = 0;

  // Probabilities stop just short of 0 and 1, as in glm().
  static Block<T> inside(Block<T> chance) {
    return chance.at_least(Loss<T>::kEpsilon).with(Op::kMin, 1.0 - Loss<T>::kEpsilon);
  }

  Inverse inverse(Block<T> predictor) const {
    switch (link_) {
      case Link::kIdentity:
        break;
      case Link::kLog: {
        const Block<T> mean = predictor.exp().at_least(Loss<T>::kTiny);
        return {mean, mean};
      }
      case Link::kLogit: {
        const Block<T> mean = inside(predictor.then(Op::kLogistic));
        return {mean, mean * (1.0 - mean)};
      }
      case Link::kProbit:
        return {inside(predictor.then(Op::kNormal)),
                (predictor.squared() * -0.5).exp() * 0.3989422804014327};
      case Link::kCloglog: {
        const Block<T> rate = predictor.with(Op::kMin, 10.0).exp();
        const Block<T> survival = (-rate).exp();
        return {inside(1.0 - survival), rate * survival};
      }
      case Link::kInverse: {
        const Block<T> mean = 1.0 / predictor;
        return {mean, -mean.squared()};
      }
      case Link::kSqrt:
        return {predictor * predictor.abs(), predictor * 2.0};
    }
    return {predictor, predictor.constant(1.0)};
  }

  Link link_;
};

template <typename T>
class Gaussian final : public Exponential<T> {
 public:
  using Exponential<T>::Exponential;

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome; }
  Block<T> root_variance(Block<T> mean) const override { return mean.constant(1.0); }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    return (outcome - mean).squared();
  }
};

template <typename T>
class Binomial final : public Exponential<T> {
 public:
  Binomial(const Family& family, const Dataset<T>& data)
      : Exponential<T>(family, data),
        are_classes_(std::all_of(data.outcome.data(), data.outcome.data() + data.rows,
                                 [](T outcome) { return outcome == 0 || outcome == 1; })) {}

  double pose(Block<T> predictor, std::size_t first, T* roots, T* residuals) const override {
    if (!are_classes_ || this->link() != Link::kLogit) {
      return Loss<T>::pose(predictor, first, roots, residuals);
    }
    const Dataset<T>& data = this->data();
    return pose_by(kernels_of(data).pose_logit, data, predictor, first, roots, residuals);
  }

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome * 0.5 + 0.25; }
  Block<T> root_variance(Block<T> mean) const override { return (mean * (1.0 - mean)).sqrt(); }
  bool slope_is_variance(Link link) const override { return link == Link::kLogit; }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    const Block<T> failures = 1.0 - outcome;
    if (are_classes_) return (mean * outcome + (1.0 - mean) * failures).log() * -2.0;
    return (this->entropy(outcome, mean) + this->entropy(failures, 1.0 - mean)) * 2.0;
  }

  bool are_classes_;
};

template <typename T>
class Poisson final : public Exponential<T> {
 public:
  using Exponential<T>::Exponential;
  double first_fit_bound() const override { return 0.3; }

  double pose(Block<T> predictor, std::size_t first, T* roots, T* residuals) const override {
    if (this->link() != Link::kLog) return Loss<T>::pose(predictor, first, roots, residuals);
    const Dataset<T>& data = this->data();
    return pose_by(kernels_of(data).pose_log_count, data, predictor, first, roots, residuals);
  }

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome + 0.5; }
  Block<T> root_variance(Block<T> mean) const override { return mean.sqrt(); }
  bool slope_is_variance(Link link) const override { return link == Link::kLog; }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    return (this->entropy(outcome, mean) - (outcome - mean)) * 2.0;
  }
};

template <typename T>
class NegativeBinomial final : public Exponential<T> {
 public:
  NegativeBinomial(const Family& family, const Dataset<T>& data)
      : Exponential<T>(family, data), theta_(family.theta) {}
  double first_fit_bound() const override { return 0.3; }

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome + 0.5; }
  Block<T> root_variance(Block<T> mean) const override {
    return (mean + mean.squared() * (1.0 / theta_)).sqrt();
  }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    return (this->entropy(outcome, mean) - this->entropy(outcome + theta_, mean + theta_)) * 2.0;
  }

  double theta_;
};

// Near 1 the two parts cancel, but that loses no more than rounding the ratio already has.
template <typename T>
Block<T> gamma_deviance(Block<T> ratio) {
  return (ratio - 1.0 - ratio.log()) * 2.0;
}

template <typename T>
class Gamma final : public Exponential<T> {
 public:
  using Exponential<T>::Exponential;
  double first_fit_bound() const override { return 0.5; }

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome; }
  Block<T> root_variance(Block<T> mean) const override { return mean; }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    return gamma_deviance(outcome / mean);
  }
};

// The gamma deviance of the outcome's size. Below a hundredth of the outcome it goes on as a
// parabola, so that a prediction of the wrong sign is poor but not undefined.
template <typename T>
class Relative final : public Loss<T> {
 public:
  Relative(const Family& /*family*/, const Dataset<T>& data) : Loss<T>(data) {}
  double first_fit_bound() const override { return 0.7; }

  typename Loss<T>::Working at(Block<T> predictor, std::size_t first) const override {
    const Block<T> outcome = this->outcome_beside(predictor, first);
    const Block<T> share = predictor / outcome;
    const Block<T> ratio = 1.0 / share.at_least(kLeastShare);
    const Block<T> shortfall = (kLeastShare - share).at_least(0.0) * (1.0 / kLeastShare);
    const Block<T> beyond = shortfall * (shortfall + 2.0 * (1.0 / kLeastShare - 1.0));
    return {gamma_deviance(ratio) + beyond, ratio / outcome, (1.0 - share) * ratio};
  }

 private:
  static constexpr double kLeastShare = 0.01;
};

// The error is flat in the scale near its best, so the search finds that on a sample of the rows.
template <typename T>
typename Loss<T>::Predictions sample_for_scale(typename Loss<T>::Predictions predictions) {
  constexpr std::size_t kRows = 2048;
  if (std::is_same_v<T, float>)
    predictions.end = std::min(predictions.end, predictions.first + kRows);
  return predictions;
}

// Student's t with 3 degrees of freedom, and the scale that suits each formula.
template <typename T>
class Robust final : public Loss<T> {
 public:
  Robust(const Family& /*family*/, const Dataset<T>& data) : Loss<T>(data) {}

  void profile(const typename Loss<T>::Predictions& all) override {
    const auto predictions = sample_for_scale<T>(all);
    double step = predictions.is_near ? improve_scale(predictions) : 1.0;
    if (!(std::abs(step) < 0.5)) {
      // For this distribution the geometric mean of the squares is 0.41 of the squared scale.
      const auto log_square = [](Block<T> residual) { return (residual.squared() + kLeast).log(); };
      variance_ = std::exp(this->average(predictions, log_square)) / 0.41;
      step = improve_scale(predictions);
    }
    // Residuals beyond the range of single precision never let the scale settle.
    for (int round = 0; round < kMostRounds && std::abs(step) > 5.0 * predictions.smoothing;
         ++round)
      step = improve_scale(predictions);
  }

  std::vector<double> parameters() const override { return {std::sqrt(variance_)}; }

  double pose(Block<T> predictor, std::size_t first, T* roots, T* residuals) const override {
    const Dataset<T>& data = this->data();
    return pose_by(kernels_of(data).pose_student, data, predictor, first, roots, residuals,
                   1.0 / (kFreedom * variance_));
  }

  typename Loss<T>::Working at(Block<T> predictor, std::size_t first) const override {
    const Block<T> residual = this->outcome_beside(predictor, first) - predictor;
    const Block<T> spread = residual.squared() * (1.0 / (kFreedom * variance_)) + 1.0;
    const Block<T> root_weight = ((kFreedom + 1.0) / kFreedom / spread).sqrt();
    return {spread.log(), root_weight, root_weight * residual};
  }

  typename Loss<T>::Error error(double mean_loss) const override {
    const double rate = std::exp((kFreedom + 1.0) * mean_loss);
    return {variance_ * rate, rate};
  }

 private:
  static constexpr int kMostRounds = 100;
  static constexpr double kFreedom = 3.0;
  static constexpr double kLeast = Loss<T>::kEpsilon * Loss<T>::kEpsilon;

  // Returns the change in the log of the variance.
  double improve_scale(const typename Loss<T>::Predictions& predictions) {
    const double share = this->average(predictions, [&](Block<T> residual) {
      const Block<T> square = residual.squared() + kLeast;
      return square / (square + kFreedom * variance_);
    });
    const double step = 1.5 * std::log((kFreedom + 1.0) * share);
    variance_ *= std::exp(step);
    return step;
  }

  double variance_ = 1.0;
};

// The check loss, under the parabolas of Hunter and Lange (2000).
template <typename T>
class Quantile final : public Loss<T> {
 public:
  Quantile(const Family& family, const Dataset<T>& data)
      : Loss<T>(data), tilt_(2.0 * family.quantile - 1.0) {}

  void profile(const typename Loss<T>::Predictions& predictions) override {
    const auto size = [](Block<T> residual) { return residual.abs(); };
    width_ =
        predictions.smoothing * this->average(sample_for_scale<T>(predictions), size) + this->kTiny;
  }

  typename Loss<T>::Working at(Block<T> predictor, std::size_t first) const override {
    const Block<T> residual = this->outcome_beside(predictor, first) - predictor;
    const Block<T> size = residual.abs();
    const Block<T> root = size.at_least(width_).sqrt();
    return {(size + residual * tilt_) * 0.5, 1.0 / root, residual / root + root * tilt_};
  }

  typename Loss<T>::Error error(double mean_loss) const override {
    return {mean_loss * mean_loss, 0.5 * mean_loss};
  }

 private:
  double tilt_;
  double width_ = 1.0;
};

template <typename T>
using LossMaker = std::unique_ptr<Loss<T>> (*)(const Family&, const Dataset<T>&);

struct NamedLoss {
  std::string_view name;
  LossTraits traits;
  std::tuple<LossMaker<float>, LossMaker<double>> makers;
};

template <template <typename> class Kind, typename T>
std::unique_ptr<Loss<T>> make_kind(const Family& family, const Dataset<T>& data) {
  return std::make_unique<Kind<T>>(family, data);
}

template <template <typename> class Kind, typename... Traits>
constexpr NamedLoss named_loss(std::string_view name, Traits... held) {
  LossTraits traits;
  ((traits.*held = true), ...);
  return {name, traits, {make_kind<Kind, float>, make_kind<Kind, double>}};
}

using Has = LossTraits;

constexpr std::array kLosses = {
    named_loss<Gaussian>("gaussian", &Has::is_squared, &Has::is_of_residual),
    named_loss<Binomial>("binomial", &Has::is_counted),
    named_loss<Poisson>("poisson", &Has::is_counted),
    named_loss<Gamma>("Gamma", &Has::is_skewed),
    named_loss<Relative>("relative", &Has::is_skewed, &Has::is_relative),
    named_loss<Robust>("robust", &Has::is_of_residual, &Has::is_redescending),
    named_loss<Quantile>("quantile", &Has::is_of_residual, &Has::is_kinked),
    named_loss<NegativeBinomial>("negbin", &Has::is_counted),
    named_loss<Cox>("cox", &Has::is_counted, &Has::has_own_level),
    named_loss<Ordinal>("ordinal", &Has::is_counted, &Has::has_own_level),
    named_loss<Censored>("censored", &Has::is_censored, &Has::is_of_residual),
    named_loss<Censored>("censored_relative", &Has::is_censored, &Has::is_relative),
};

}  // namespace

std::optional<Family> Family::named(std::string_view name) {
  for (std::size_t place = 0; place < kLosses.size(); ++place) {
    if (kLosses[place].name == name) return Family{place, kLosses[place].traits};
  }
  return std::nullopt;
}

template <typename T>
std::unique_ptr<Loss<T>> make_loss(const Family& family, const Dataset<T>& data) {
  return std::get<LossMaker<T>>(kLosses[family.loss].makers)(family, data);
}

template std::unique_ptr<Loss<float>> make_loss(const Family&, const Dataset<float>&);
template std::unique_ptr<Loss<double>> make_loss(const Family&, const Dataset<double>&);

}  // namespace legible
