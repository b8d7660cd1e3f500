#ifndef LEGIBLE_SUPPORT_CHOLESKY_H
#define LEGIBLE_SUPPORT_CHOLESKY_H

#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace legible {

double long_dot(const double* a, const double* b, std::size_t size);

// The order of the sum is fixed, which keeps a seed's result the same in every build.
inline double dot(const double* a, const double* b, std::size_t size) {
  constexpr std::size_t kLongFrom = 32;
  return size < kLongFrom ? std::inner_product(a, a + size, b, 0.0) : long_dot(a, b, size);
}

inline double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return dot(a.data(), b.data(), a.size());
}

// The lower triangular factor of a positive definite matrix, which may be built a row at a time.
class Cholesky {
 public:
  Cholesky() = default;
  // Only the lower triangle of `matrix`, stored row by row, is read. If it is not positive
  // definite, the factor has no rows.
  Cholesky(std::vector<double> matrix, std::size_t size);

  void reset(std::size_t most_rows) {
    factor_.resize(most_rows * most_rows);
    stride_ = most_rows;
    size_ = 0;
  }

  // Where the matrix's next row is to be written, up to its diagonal.
  double* next_row() { return factor_.data() + size_ * stride_; }
  // Takes that row in, if the earlier ones leave more than `least` of its diagonal.
  bool append(double least = 0.0) {
    double* const own = next_row();
    substitute_forward(own, size_);
    const double left = own[size_] - dot(own, own, size_);
    if (!(left > least)) return false;
    own[size_++] = std::sqrt(left);
    return true;
  }

  const double* row(std::size_t index) const { return factor_.data() + index * stride_; }

  // These solve with the first `count` rows, or with their transpose. Values before `first` are
  // zero.
  void substitute_forward(double* values, std::size_t count, std::size_t first = 0) const {
    for (std::size_t index = first; index < count; ++index) {
      const double* const own = row(index);
      values[index] =
          (values[index] - dot(own + first, values + first, index - first)) / own[index];
    }
  }
  void substitute_back(double* values, std::size_t count) const {
    for (std::size_t index = count; index-- > 0;) {
      const double* const own = row(index);
      const double value = values[index] /= own[index];
      for (std::size_t earlier = 0; earlier < index; ++earlier)
        values[earlier] -= own[earlier] * value;
    }
  }

  std::vector<double> solve(std::vector<double> right) const;
  // Of the inverse of the factor.
  std::vector<double> inverse_column(std::size_t index) const;
  // Of the inverse of the matrix.
  std::vector<double> inverse_diagonal() const;

 private:
  std::vector<double> factor_;
  std::size_t stride_ = 0;
  std::size_t size_ = 0;
};

}  // namespace legible

#endif
