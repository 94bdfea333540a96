#include "dense/factorisation/symmetry.hpp"

#include "core/launch.hpp"
#include "dense/factorisation/symmetry_kernel.hpp"
#include "dense/operands.hpp"

namespace resolvent::detail {

template <class T>
ComplexSymmetry complex_symmetry_of([[maybe_unused]] const DenseMatrix<T>& a) {
  if constexpr (is_complex<T>) {
    if (a.rows() != a.cols() || a.context().is_distributed()) return ComplexSymmetry::unknown;
    using Kernel = CompareTriangles<Native<T>>;
    Operation operation("dense symmetry test", entrywise_cost(a, 0, 1), a);
    const auto sum = reduce(operation.backend(), a.rows() * a.cols(), Kernel{read_panel(operation, a)});

    // An image has at least half of its digits right. Every test fails for a NaN.
    const double rounding = std::sqrt(epsilon<T>);
    const auto is_image = [&](double gap) {
      return sum[Kernel::real_gap] + gap <= rounding * sum[Kernel::size];
    };
    const double symmetric_gap = sum[Kernel::symmetric_gap];
    const double hermitian_gap = sum[Kernel::hermitian_gap];
    if (is_image(hermitian_gap) && hermitian_gap < symmetric_gap) return ComplexSymmetry::hermitian;
    const bool has_real_diagonal = sum[Kernel::imaginary_diagonal] <= rounding * sum[Kernel::real_diagonal];
    if (is_image(symmetric_gap) && !(is_image(hermitian_gap) && has_real_diagonal))
      return ComplexSymmetry::symmetric;
  }
  return ComplexSymmetry::unknown;
}

#define RV_INSTANTIATE(T) template ComplexSymmetry complex_symmetry_of(const DenseMatrix<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
