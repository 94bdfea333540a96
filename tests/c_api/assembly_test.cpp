#include "c_api/c_user.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class CAssembly : public ::testing::Test {};
TYPED_TEST_SUITE(CAssembly, Scalars);

/// Each entry comes in two parts, in descending rows, among entries that are to be skipped.
template <class T>
CooArrays<T> scattered(const CsrArrays<T>& csr) {
  CooArrays<T> coo;
  for (const T share : {T(0.25), T(0.75)}) {
    for (Index row = csr.rows(); row-- > 0;) {
      for (Index k = csr.row_offsets[row]; k < csr.row_offsets[row + 1]; ++k)
        coo.add(row, csr.columns[k], share * csr.values[k]);
      coo.add(-1, row, not_a_number<T>());
      coo.add(row, -7, not_a_number<T>());
    }
  }
  return coo;
}

template <class T>
void expect_products(const CUser& user, const MatrixHandle& matrix, const CsrArrays<T>& csr) {
  for (const resolvent_form form : every_form) {
    const CsrArrays<T> reference = in_form(csr, form);
    const auto x = random_values<T>(2 * reference.cols, 1);
    const UsersArray y(user, std::vector(2 * reference.rows(), not_a_number<T>()));
    expect_success(
        resolvent_matrix_multiply(matrix.get(), form, 2, UsersArray(user, x).data(), y.data(), user.memory));
    expect_close(y.download(), reference.times(x), 100 * roundoff<T>);
  }
}

TYPED_TEST(CAssembly, CoordinatesAddUpAndTakeNewValues) {
  using T = TypeParam;
  const auto with_diagonal = [](double d) {
    return tridiagonal(9, 9, scalar<T>(-1, 1), scalar<T>(d, d), T(-2));
  };
  for_every_user([&](const CUser& user) {
    for (const int base : {0, 1}) {
      MatrixHandle narrow, wide;
      expect_success(create_coo<std::int32_t>(user, 9, scattered(with_diagonal(4)), base, narrow));
      expect_success(create_coo<std::int64_t>(user, 9, scattered(with_diagonal(4)), base, wide));
      expect_products(user, narrow, with_diagonal(4));
      expect_products(user, wide, with_diagonal(4));

      const UsersArray second(user, scattered(with_diagonal(6)).values);
      expect_success(resolvent_matrix_set_values(wide.get(), second.data(), user.memory));
      expect_products(user, wide, with_diagonal(6));
      expect_success(resolvent_matrix_add_values(narrow.get(), second.data(), user.memory));
      expect_products(user, narrow, tridiagonal(9, 9, scalar<T>(-2, 2), scalar<T>(10, 10), T(-4)));
    }
  });
}

TEST(CAssemblyOfRows, ARectangularMatrixAddsValuesAndKnowsItsSizes) {
  for_every_user([](const CUser& user) {
    const auto csr = tridiagonal(5, 4, -1.0, 4.0, -2.0);
    const MatrixHandle matrix = make_matrix(user, csr, 1);
    expect_success(
        resolvent_matrix_add_values(matrix.get(), UsersArray(user, csr.values).data(), user.memory));
    expect_products(user, matrix, tridiagonal(5, 4, -2.0, 8.0, -4.0));
    resolvent_info info;
    expect_success(resolvent_matrix_get_info(matrix.get(), &info));
    EXPECT_EQ(std::tuple(info.rows, info.cols, info.local_rows, info.local_cols, info.entries),
              std::tuple(5, 4, 5, 4, 11));
    EXPECT_EQ(std::tuple(info.device, info.scalar_type, info.rank, info.ranks),
              std::tuple(c_device(user.allocator), RESOLVENT_DOUBLE, 0, 1));
  });
}

TEST(CAssemblyOfRows, AWrongCoordinateIsNamedAsTheUserCounts) {
  for_every_user([](const CUser& user) {
    MatrixHandle matrix;
    const CooArrays<double> beyond{{0, 1}, {0, 2}, {1, 1}};
    expect_refusal(create_coo(user, 2, beyond, 0, matrix), "entry 1 has the column 2");
    expect_refusal(create_coo(user, 2, beyond, 1, matrix), "entry 2 has the column 3");
    EXPECT_EQ(matrix, nullptr);
    const UsersArray from_zero(user, std::vector<std::int32_t>{0});
    const UsersArray one(user, std::vector{1.0});
    resolvent_matrix* made = nullptr;
    const auto create = [&](Index local_cols, const void* rows) {
      return resolvent_matrix_create_coo(user.context.get(), 1, 1, local_cols, 1, 1, RESOLVENT_INT32, rows,
                                         from_zero.data(), RESOLVENT_DOUBLE, one.data(), user.memory, &made);
    };
    expect_refusal(create(1, from_zero.data()), "counted from 1; only a negative index is skipped");
    expect_refusal(create(1, nullptr), "row_indices is NULL");
    expect_refusal(create(2, from_zero.data()), "local_cols adds up to 2");
  });
}

}  // namespace
}  // namespace resolvent::testing
