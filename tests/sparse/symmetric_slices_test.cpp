// Slices whose lower diagonals are read from the upper ones of earlier rows.

#include <gmock/gmock.h>

#include "core/internals.hpp"
#include "core/launch.hpp"
#include "sparse/sparse_storage.hpp"
#include "support/devices.hpp"
#include "support/host_matrix.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class SymmetricSlices : public ::testing::Test {};
TYPED_TEST_SUITE(SymmetricSlices, Scalars);

/// Packs the matrix, and checks that the product keeps the bits of CSR's. Returns the share of its slices
/// that are symmetric.
template <class T>
double symmetric_share(const SparseMatrix<T>& a, const HostMatrix<T>& host) {
  const Vector<T> x(a.context(), random_values<T>(host.cols, 2));
  Vector<T> expected = poisoned<T>(a.context(), a.rows());
  Vector<T> found = poisoned<T>(a.context(), a.rows());
  host.on(a.context()).multiply(x, expected);
  EXPECT_TRUE(a.pack());
  a.multiply(x, found);
  EXPECT_TRUE(found.to_host() == expected.to_host());

  auto& storage = *detail::Internals::implementation(a);
  const auto values = storage.read_values();
  const auto csr = storage.csr(values);
  std::vector<detail::Slice> slices(csr.slices());
  detail::Backend& backend = detail::backend_of(a.context());
  backend.copy(slices.data(), storage.packed(csr).slices, {csr.slices() * Index{sizeof(detail::Slice)}},
               detail::Direction::to_host);
  backend.wait();
  return static_cast<double>(std::ranges::count_if(slices, &detail::Slice::is_symmetric)) /
         static_cast<double>(slices.size());
}

HostPattern grid_for(const Context& context) {
  return stencil(50, context.device() == Device::gpu ? 1800 : 90);
}

TYPED_TEST(SymmetricSlices, FollowsTheValues) {
  using T = TypeParam;
  on_accelerators([](const Context& context) {
    auto host = dominant_matrix<T>(grid_for(context), Symmetry::hermitian);
    SparseMatrix<T> a = host.on(context);
    const double hermitian = symmetric_share(a, host);
    EXPECT_GT(hermitian, 0.9);

    const Index upper = host.offsets[2001] - 1;
    a.values().host_modify()[upper] = host.values[upper] *= 2;
    const double with_one_stray = symmetric_share(a, host);
    EXPECT_LT(with_one_stray, hermitian);
    EXPECT_GT(with_one_stray, 0.9);

    host = dominant_matrix<T>(host, Symmetry::none);
    std::ranges::copy(host.values, a.values().host_overwrite().begin());
    EXPECT_EQ(symmetric_share(a, host), 0);
  });
}

TEST(SymmetricSlices, DoesNotTakeAComplexSymmetricMatrixForHermitian) {
  on_accelerators([](const Context& context) {
    auto host = dominant_matrix<std::complex<double>>(grid_for(context), Symmetry::hermitian);
    for (auto& value : host.values) value.imag(1);
    EXPECT_EQ(symmetric_share(host.on(context), host), 0);
  });
}

}  // namespace
}  // namespace resolvent::testing
