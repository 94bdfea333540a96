#pragma once

#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// The small semidefinite matrix that Lanczos's method builds, on the host.
class Tridiagonal {
 public:
  /// A new last row: its diagonal entry, and the square of the entry beside it, which is 0 for the first.
  void extend(double diagonal, double coupling) {
    diagonal_.push_back(diagonal);
    couplings_.push_back(coupling);
    trace_ += diagonal;
  }

  double least_eigenvalue() const { return eigenvalue(0); }
  double greatest_eigenvalue() const { return eigenvalue(std::ssize(diagonal_) - 1); }

 private:
  /// By bisection on Sturm's count.
  double eigenvalue(Index rank) const {
    double low = 0;
    double high = trace_;
    for (int halving = 0; halving < 64; ++halving) {
      const double middle = (low + high) / 2;
      (count_below(middle) > rank ? high : low) = middle;
    }
    return high;
  }

  Index count_below(double shift) const {
    Index count = 0;
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal_.size(); ++k) {
      pivot = diagonal_[k] - shift - couplings_[k] / pivot;
      count += pivot < 0 ? 1 : 0;
    }
    return count;
  }

  std::vector<double> diagonal_;
  std::vector<double> couplings_;
  double trace_ = 0;
};

}  // namespace resolvent::detail
