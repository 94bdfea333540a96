// The norms and symmetry tests of a distributed matrix.

#include <cmath>

#include "sparse/split/split_operations.hpp"

namespace resolvent::detail {

namespace {

/// Joins 2-norms without overflow. A NaN stays, even beside an infinity.
struct JoinedNorm {
  double value;

  JoinedNorm& operator+=(const JoinedNorm& other) {
    value = std::isnan(value + other.value) ? value + other.value : std::hypot(value, other.value);
    return *this;
  }
};

}  // namespace

template <class T>
Real<T> frobenius_norm(const SplitMatrix<T>& a) {
  JoinedNorm own{SparseMatrix<T>(a.local()).norm()};
  own += {SparseMatrix<T>(a.off_rank()).norm()};
  return static_cast<Real<T>>(a.ranks().total(own).value);
}

#define RV_INSTANTIATE(T) template Real<T> frobenius_norm(const SplitMatrix<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
