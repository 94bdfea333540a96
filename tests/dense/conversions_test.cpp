#include "resolvent/conversions.hpp"

#include "dense/reference.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

/// Rows 1, 5, 9 … are empty, and the others have zeros between their entries.
Reference with_zeros(Index rows, Index cols, bool complex) {
  const Reference full = random_reference(rows, cols, complex, 1);
  return tabulate(rows, cols,
                  [&](Index i, Index j) { return i % 4 == 1 || (i + j) % 3 == 2 ? 0 : full(i, j); });
}

template <class T>
void expect_nonzeros_in_order(const SparseMatrix<T>& sparse, const Reference& expected) {
  std::vector<Index> offsets{0};
  std::vector<LocalIndex> columns;
  std::vector<T> values;
  for (Index i = 0; i < expected.rows; ++i) {
    for (LocalIndex j = 0; j < expected.cols; ++j) {
      if (expected(i, j) == Exact{}) continue;
      columns.push_back(j);
      values.push_back(scalar<T>(expected(i, j).real(), expected(i, j).imag()));
    }
    offsets.push_back(std::ssize(columns));
  }
  EXPECT_EQ(sparse.cols(), expected.cols);
  EXPECT_TRUE(sparse.row_offsets().to_host() == offsets);
  EXPECT_TRUE(sparse.columns().to_host() == columns);
  EXPECT_TRUE(sparse.values().to_host() == values);
}

template <class T>
class Conversions : public ::testing::Test {};
TYPED_TEST_SUITE(Conversions, Scalars);

TYPED_TEST(Conversions, GoThereAndBackOnTheDevice) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const auto [rows, cols] :
         {std::array<Index, 2>{0, 0}, {0, 3}, {3, 0}, {1, 1}, {301, 3}, {3, 301}, {131, 128}}) {
      for (const Placement placement : placements) {
        SCOPED_TRACE(std::to_string(rows) + " × " + std::to_string(cols) + ", " + to_string(placement));
        const Reference values =
            placement == Placement::fresh ? Reference{rows, cols} : with_zeros(rows, cols, is_complex<T>);
        const auto dense = matrix_of<T>(context, values, placement, 3);
        const Tally tally(context);
        const SparseMatrix<T> sparse = to_sparse(dense);
        const DenseMatrix<T> back = to_dense(sparse);
        EXPECT_EQ(tally.uploads(), rows * cols > 0 ? uploads_to_read(context, placement) : 0);
        EXPECT_LE(tally.downloaded_bytes(), 4 * Index{sizeof(Index)});  // Only counts come back.
        expect_nonzeros_in_order(sparse, values);
        EXPECT_TRUE(is_near(reference_of(back), values, 0));
      }
    }
  });
}

TEST(ConversionEdges, AddUpRepeatedEntriesInAnyOrderAndSeeNewValues) {
  on_every_device([](const Context& context) {
    auto sparse = SparseMatrix<double>::from_csr(context, 2, 3, std::vector{0, 3, 4}, std::vector{2, 0, 2, 1},
                                                 std::vector{1.0, 2.0, 4.0, 8.0});
    EXPECT_TRUE(is_near(reference_of(to_dense(sparse)), from_rows({{2, 0, 5}, {0, 8, 0}}), 0));
    sparse.values().host_modify()[3] = 9;
    EXPECT_TRUE(is_near(reference_of(to_dense(sparse)), from_rows({{2, 0, 5}, {0, 9, 0}}), 0));
  });
}

TEST(ConversionEdges, KeepANaNAndAnImaginaryEntry) {
  on_every_device([](const Context& context) {
    const Reference values{1, 3, {not_a_number<double>(), -0.0, Exact(0, 1)}};
    EXPECT_EQ(to_sparse(matrix_of<std::complex<float>>(context, values)).columns().to_host(),
              (std::vector<LocalIndex>{0, 2}));
  });
}

TEST(ConversionEdges, TakeAViewThatIsBoundToTheCpu) {
  on_every_device([](const Context& context) {
    auto dense = matrix_of<double>(context, from_rows({{1, 2, 3}, {4, 0, 6}, {7, 8, 0}}));
    dense.bind_to_cpu();
    const Reference corner = from_rows({{0, 6}, {8, 0}});
    SparseMatrix<double> sparse = to_sparse(dense.view(1, 1, 2, 2));
    expect_nonzeros_in_order(sparse, corner);
    sparse.values().bind_to_cpu();
    const DenseMatrix<double> back = to_dense(sparse);
    EXPECT_TRUE(back.bound_to_cpu());
    EXPECT_TRUE(is_near(reference_of(back), corner, 0));
  });
}

}  // namespace
}  // namespace resolvent::testing
