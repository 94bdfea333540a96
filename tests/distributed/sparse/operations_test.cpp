#include "distributed/sparse/spread.hpp"
#include "resolvent/conversions.hpp"

namespace resolvent::testing {
namespace {

/// Unsorted rows with repeats, and each diagonal entry at least twice.
HostPattern with_diagonal(int rows, int cols) {
  const HostPattern rest = scattered(rows, cols, 0, 4, 40);
  std::vector<std::vector<LocalIndex>> lists(rows);
  for (LocalIndex row = 0; row < std::min(rows, cols); ++row) lists[row] = {row, row};
  rest.for_each_entry([&](Index row, Index k) { lists[row].push_back(rest.columns[k]); });
  return from_rows(cols, lists);
}

/// `test(split, whole)`, for a tall and a wide matrix.
template <class T, class Test>
void beside_one_rank(Test test) {
  for (const HostPattern& pattern : {with_diagonal(19, 11), with_diagonal(11, 19)}) {
    const HostMatrix<T> host = with_random_values<T>(pattern);
    in_every_layout(host.rows(), host.cols, [&](const Layouts& layouts) {
      test(spread(host, layouts), host.on(layouts.rows.context().local()));
    });
  }
}

template <class T>
class SplitOperations : public ::testing::Test {};
TYPED_TEST_SUITE(SplitOperations, RealAndComplex);

TYPED_TEST(SplitOperations, CopiesAndMeasuresMatchOneRank) {
  using T = TypeParam;
  beside_one_rank<T>([](const SparseMatrix<T>& a, const SparseMatrix<T>& whole) {
    for (const Form form : {Form::plain, Form::transposed, Form::adjoint, Form::conjugated})
      expect_same_matrix(a.duplicate(form), whole.duplicate(form), 4);
    EXPECT_TRUE(a.duplicate(Form::transposed).row_layout() == a.column_layout());
    expect_near(a.diagonal().to_host(), whole.diagonal().to_host(), 4);
    expect_same_matrix(SparseMatrix<T>::from_diagonal(a.diagonal()),
                       SparseMatrix<T>::from_diagonal(whole.diagonal()), 4);
    EXPECT_NEAR(a.norm_1(), whole.norm_1(), 64 * roundoff<T>);
    EXPECT_NEAR(a.norm_infinity(), whole.norm_infinity(), 64 * roundoff<T>);
    EXPECT_FALSE(a.is_symmetric(10));
  });
}

TYPED_TEST(SplitOperations, ChangesInPlaceMatchOneRank) {
  using T = TypeParam;
  beside_one_rank<T>([](SparseMatrix<T> a, SparseMatrix<T> whole) {
    const auto on_both = [&](const char* name, const std::function<void(SparseMatrix<T>&)>& change) {
      SCOPED_TRACE(name);
      change(a);
      change(whole);
      expect_same_matrix(a, whole, 16);
    };
    const auto random = [](const RowLayout& rows) { return spread(random_values<T>(rows.rows(), 5), rows); };
    on_both("scale", [](auto& m) { m.scale(scalar<T>(0.5, 0.25)); });
    on_both("conjugate", [](auto& m) { m.conjugate(); });
    on_both("scale_rows", [&](auto& m) { m.scale_rows(random(m.row_layout())); });
    on_both("scale_columns", [&](auto& m) { m.scale_columns(random(m.column_layout())); });
    on_both("shift", [](auto& m) { m.shift(scalar<T>(1, -1)); });
    on_both("set_diagonal", [&](auto& m) { m.set_diagonal(random(m.diagonal().row_layout())); });
    on_both("axpy", [](auto& m) { m.axpy(0.5, m); });
    on_both("axpy of a part", [](auto& m) {
      const std::vector<Index> listed =
          is_last(m.context()) ? std::vector<Index>{1, 8} : std::vector<Index>{};
      m.axpy(2, SparseMatrix<T>::from_triplets(m.row_layout(), m.column_layout(), listed, listed,
                                               std::vector<T>(listed.size(), 1)));
    });
    on_both("zero_rows", [](auto& m) {
      const std::vector<Index> listed =
          is_last(m.context()) ? std::vector<Index>{9, 0, 4} : std::vector<Index>{9};
      m.zero_rows(IndexList(m.context().local(), listed), 3);
    });
    on_both("set_zero", [](auto& m) { m.set_zero(); });
  });
}

TEST(SplitOperations, FindsAsymmetryInEitherBlock) {
  in_every_layout(24, 24, [&](const Layouts& layouts) {
    auto host = dominant_matrix<Complex>(stencil(8, 3), Symmetry::hermitian);
    EXPECT_TRUE(spread(host, layouts).is_hermitian());
    EXPECT_FALSE(spread(host, layouts).is_symmetric());
    for (const Index row : {0, 23}) {
      // The far neighbour of row 23 is another rank's, and the near one of row 0 is its own.
      auto changed = host;
      changed.values[host.offsets[row] + (row == 0 ? 1 : 0)] += 1e-6;
      EXPECT_FALSE(spread(changed, layouts).is_hermitian(1e-9));
      EXPECT_TRUE(spread(changed, layouts).is_hermitian(1e-6));
    }
    host.values.back() = not_a_number<Complex>();
    const auto a = spread(host, layouts);
    EXPECT_FALSE(a.is_hermitian(1));
    EXPECT_TRUE(std::isnan(a.norm()) && std::isnan(a.norm_1()) && std::isnan(a.norm_infinity()));
  });
}

TEST(SplitOperations, PacksTheLocalBlock) {
  const auto host = with_random_values<double>(stencil(16, 40));
  on_every_group([&](const Context& context) {
    const RowLayout rows = uneven_layout(context, host.rows());
    auto a = spread(host, {rows, rows});
    const std::vector<double> x = random_values<double>(host.cols, 2);
    for (const SparseFormat format : {SparseFormat::csr, SparseFormat::sell}) {
      a.set_format(format);
      EXPECT_EQ(a.duplicate().format(), format);
      EXPECT_EQ(a.pack(), format != SparseFormat::csr);
      Vector<double> y(rows);
      a.multiply(spread(x, rows), y);
      expect_product(host, x, y.to_host());
    }
  });
}

TEST(SplitOperations, AMissingEntryOnOneRankChangesNothing) {
  const auto host = small_matrix<double>({{1, 0, 0, 2}, {0, 3, 0, 0}, {0, 0, 4, 0}, {0, 0, 5, 0}});
  in_every_layout(4, 4, [&](const Layouts& layouts) {
    auto a = spread(host, layouts);
    const Context local = a.context().local();
    expect_error("shift: row 3 has no diagonal entry", [&] { a.shift(1); });
    expect_error("set_diagonal: row 3 has no diagonal entry", [&] { a.set_diagonal(a.diagonal()); });
    expect_error("zero_rows: row 3 has no", [&] {
      a.zero_rows(IndexList(local, std::array<Index, 2>{0, 3}), 1);
    });
    expect_error("entry 0 of the list of rows is 4",
                 [&] { a.zero_rows(IndexList(local, std::array<Index, 1>{is_last(a.context()) ? 4 : 0})); });
    const auto x = small_matrix<double>({{1, 0, 0, 1}, {0, 0, 0, 0}, {0, 0, 0, 0}, {1, 0, 0, 0}});
    expect_error("X has the entry (3, 0)", [&] { a.axpy(1, spread(x, layouts)); });
    expect_same_matrix(a, host.on(local));
  });
}

TEST(SplitOperations, NamesWhatItRefuses) {
  const auto host = small_matrix<double>({{1, 2}, {3, 4}});
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::even(context, 2);
    const auto a = spread(host, {rows, rows});
    auto whole = host.on(context.local());
    expect_error("values() does not work across ranks", [&] { a.values(); });
    expect_error("columns() does not", [&] { a.columns(); });
    expect_error("row_offsets() does not", [&] { a.row_offsets(); });
    expect_error("to_dense does not", [&] { to_dense(a); });
    expect_error("to_sparse does not", [&] { to_sparse(DenseMatrix<double>(rows, 2)); });

    const Vector<double> d(rows);
    EXPECT_THROW(whole.axpy(1, a), InputError);
    EXPECT_THROW(whole.scale_rows(d), InputError);
    EXPECT_THROW(whole.scale_columns(d), InputError);
    EXPECT_THROW(whole.set_diagonal(d), InputError);
    EXPECT_THROW(whole.multiply(d, whole.output_vector()), InputError);
  });
}

}  // namespace
}  // namespace resolvent::testing
