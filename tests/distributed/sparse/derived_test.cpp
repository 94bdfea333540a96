#include <set>

#include "distributed/sparse/spread.hpp"
#include "resolvent/solver.hpp"
#include "resolvent/sparse_operations.hpp"
#include "sparse/reference.hpp"

namespace resolvent::testing {
namespace {

using IndexVector = std::vector<Index>;

/// Unsorted rows with repeats, of which some are empty.
template <class T>
HostMatrix<T> ragged(int rows, int cols, unsigned seed) {
  return with_random_values<T>(scattered(rows, cols, 0, 4, 40), seed);
}

/// Compares this rank's rows, by pattern and by value. The ghosts must ascend, and each must have an entry.
template <class T>
void expect_own_rows(const SparseMatrix<T>& a, Reference expected) {
  const Index first = a.row_layout().first_row();
  const Index end = first + a.row_layout().local_rows();
  std::erase_if(expected.entries,
                [&](const auto& entry) { return entry.first.first < first || entry.first.first >= end; });
  const HostMatrix<T> local = host_copy(a.local_block());
  const HostMatrix<T> off_rank = host_copy(a.off_rank_block());
  Reference found(a.rows(), a.cols());
  local.for_each_entry([&](Index row, Index k) {
    found.add(first + row, a.column_layout().first_row() + local.columns[k], exact(local.values[k]));
  });
  off_rank.for_each_entry([&](Index row, Index k) {
    found.add(first + row, a.ghost_columns()[off_rank.columns[k]], exact(off_rank.values[k]));
  });
  EXPECT_EQ(found.entries.size(), expected.entries.size());
  expect_values(found, expected, roundoff<T>);
  EXPECT_TRUE(ascends(off_rank) && std::ranges::is_sorted(a.ghost_columns()));
  EXPECT_EQ(std::set(off_rank.columns.begin(), off_rank.columns.end()).size(), a.ghost_columns().size());
}

/// A distributed matrix, and the whole of it on the host.
template <class T>
struct Operand {
  Operand(HostMatrix<T> whole, const Layouts& layouts)
      : host(std::move(whole)), matrix(spread(host, layouts)) {}

  /// Only the last rank's values change.
  void change() {
    const T factor = scalar<T>(-2, 0);
    const Index first = matrix.row_layout().first_row_of(matrix.context().ranks() - 1);
    for (Index k = host.offsets[first]; k < host.entries(); ++k) host.values[k] *= factor;
    if (!is_last(matrix.context())) return;
    matrix.local_block().scale(factor);
    matrix.off_rank_block().scale(factor);
  }
  Reference operator*() const { return Reference(host); }

  HostMatrix<T> host;
  SparseMatrix<T> matrix;
};

/// Checks a result, its halo by a product, and that a refresh follows new values.
template <class T, class Expected>
void expect_refreshed(DerivedMatrix<T> result, std::initializer_list<Operand<T>*> operands,
                      Expected expected) {
  expect_own_rows(result, expected());
  for (Operand<T>* operand : operands) operand->change();
  result.scale(not_a_number<T>());
  result.refresh();
  expect_own_rows(result, expected());

  const std::vector<T> x = random_values<T>(result.cols(), 7);
  Vector<T> y = result.output_vector();
  result.multiply(spread(x, result.column_layout()), y);
  expect_values({result.rows(), 1, y.to_host()}, expected() * Reference(result.cols(), 1, x), roundoff<T>);
}

IndexList share_of(const IndexVector& list, const RowLayout& shares) {
  return {shares.context(), std::span(list).subspan(shares.first_row(), shares.local_rows())};
}

/// i ↦ (step × i + 1) mod size
IndexVector strided(Index count, Index step, Index size) {
  IndexVector list(count);
  for (Index i = 0; i < count; ++i) list[i] = (step * i + 1) % size;
  return list;
}

template <class T>
class SplitDerived : public ::testing::Test {};
TYPED_TEST_SUITE(SplitDerived, Scalars);

TYPED_TEST(SplitDerived, TransposesAndAdds) {
  using T = TypeParam;
  const T alpha = scalar<T>(2, -1);
  const T beta = scalar<T>(-0.5, 3);
  in_every_layout(19, 11, [&](const Layouts& layouts) {
    Operand<T> a(ragged<T>(19, 11, 1), layouts);
    Operand<T> b(with_random_values<T>(scattered(19, 11, 0, 1, 3), 2), layouts);
    expect_refreshed(transpose(a.matrix), {&a}, [&] { return (*a).in_form(Form::transposed); });
    expect_refreshed(adjoint(a.matrix), {&a}, [&] { return (*a).in_form(Form::adjoint); });
    expect_refreshed(add(alpha, b.matrix, beta, a.matrix), {&a, &b},
                     [&] { return exact(alpha) * *b + exact(beta) * *a; });
  });
}

TYPED_TEST(SplitDerived, SelectsAndPermutes) {
  using T = TypeParam;
  in_every_layout(19, 11, [](const Layouts& layouts) {
    const Context& context = layouts.rows.context();
    Operand<T> a(ragged<T>(19, 11, 1), layouts);
    const auto check = [&](const auto& select, const IndexVector& rows, const IndexVector& cols) {
      const Layouts shares{RowLayout::even(context, std::ssize(rows)),
                           uneven_layout(context, std::ssize(cols))};
      DerivedMatrix<T> result = select(a.matrix, share_of(rows, shares.rows), share_of(cols, shares.cols));
      EXPECT_TRUE(result.row_layout() == shares.rows && result.column_layout() == shares.cols);
      EXPECT_TRUE(ascends(host_copy(result.local_block())));
      expect_refreshed(std::move(result), {&a}, [&] { return (*a).selected(rows, cols); });
    };
    check(permute<T>, strided(19, 7, 19), strided(11, 4, 11));
    check(submatrix<T>, strided(14, 4, 18), strided(6, 3, 11));
    check(submatrix<T>, {18}, {});
  });
}

TYPED_TEST(SplitDerived, MultipliesMatrices) {
  using T = TypeParam;
  in_every_layout(19, 11, [](const Layouts& layouts) {
    Operand<T> p(ragged<T>(19, 11, 1), layouts);
    Operand<T> b(ragged<T>(11, 23, 2), {layouts.cols, uneven_layout(layouts.rows.context(), 23)});
    expect_refreshed(multiply(p.matrix, b.matrix), {&p, &b}, [&] { return *p * *b; });

    Operand<T> a(ragged<T>(19, 19, 3), {layouts.rows, layouts.rows});
    const Form form =
        layouts.rows == RowLayout::even(layouts.rows.context(), 19) ? Form::adjoint : Form::transposed;
    expect_refreshed(galerkin_product(a.matrix, p.matrix, form), {&a, &p},
                     [&] { return (*p).in_form(form) * (*a * *p); });
  });
}

/// The same matrix, whose ghosts descend.
SparseMatrix<double> with_reversed_ghosts(const SparseMatrix<double>& a) {
  HostMatrix<double> off_rank = host_copy(a.off_rank_block());
  for (LocalIndex& col : off_rank.columns) col = static_cast<LocalIndex>(off_rank.cols - 1 - col);
  const IndexVector ghosts(a.ghost_columns().rbegin(), a.ghost_columns().rend());
  return SparseMatrix<double>::from_blocks(a.row_layout(), a.column_layout(), a.local_block(),
                                           off_rank.on(a.context().local()), ghosts);
}

TEST(SplitDerived, TakesGhostsInAnyOrder) {
  const auto host = ragged<double>(19, 19, 1);
  const Reference whole(host);
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::even(context, 19);
    const SparseMatrix<double> a = with_reversed_ghosts(spread(host, {rows, rows}));
    const IndexVector order = strided(19, 7, 19);
    expect_own_rows(multiply(a, a), whole * whole);
    expect_own_rows(add(1, a, 1, transpose(a)), whole + whole.in_form(Form::transposed));
    expect_own_rows(permute(a, share_of(order, rows), share_of(order, rows)), whole.selected(order, order));
  });
}

TEST(SplitDerived, TakesMatricesWithNoCouplingOrNoRows) {
  on_every_group([](const Context& context) {
    for (const int size : {0, 1, 9}) {
      const RowLayout rows = RowLayout::even(context, size);
      std::vector<std::vector<LocalIndex>> lists(size);
      for (LocalIndex row = 0; row < size; ++row) lists[row] = {row};
      Operand<double> d(with_random_values<double>(from_rows(size, lists)), {rows, rows});
      expect_refreshed(galerkin_product(add(1, d.matrix, 2, d.matrix), d.matrix), {&d},
                       [&] { return Exact(3) * (*d * *d * *d); });
    }
  });
}

TEST(SplitDerived, ASolverFollowsAChangeOnOneRank) {
  on_every_group([](const Context& context) {
    const RowLayout rows = uneven_layout(context, 12);
    Operand<double> j(dominant_matrix<double>(stencil(4, 3), Symmetry::none), {rows, rows});
    const std::vector<double> b = random_values<double>(12, 2);
    Vector<double> x(rows);
    Solver<double> solver(add(2, transpose(j.matrix), 0, j.matrix),
                          "-ksp_type preonly -pc_type lu -mat_format csr");
    for (int round = 0; round < 2; ++round) {
      EXPECT_TRUE(solver.solve(spread(b, rows), x).converged());
      const Reference product = Exact(2) * (*j).in_form(Form::transposed) * Reference(12, 1, x.to_host());
      expect_values({12, 1, b}, product, 1e-10);
      j.change();
    }

    auto edited = transpose(j.matrix);
    if (is_last(context)) edited.local_block().scale(2);
    Solver<double> refusing(edited, "-ksp_type preonly -pc_type lu");
    j.change();
    expect_error("would undo a change made to it in place",
                 [&] { return refusing.solve(spread(b, rows), x); });
    edited.refresh();
    EXPECT_TRUE(refusing.solve(spread(b, rows), x).converged());
  });
}

TEST(SplitDerived, AnErrorOnOneRankIsThrownOnAll) {
  const auto host = ragged<double>(8, 8, 1);
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::even(context, 8);
    const auto a = spread(host, {rows, rows});
    const auto on_last = [&](const IndexVector& list) {
      return IndexList(context, is_last(context) ? list : IndexVector{});
    };
    const IndexList all = share_of(strided(8, 1, 8), rows);
    const IndexList repeats = share_of({0, 1, 2, 3, 4, 5, 6, 0}, rows);
    expect_error("entry 1 of the list of rows is 8", [&] { submatrix(a, on_last({0, 8}), all); });
    expect_error("entry 0 of the list of columns is 9", [&] { submatrix(a, all, on_last({9})); });
    expect_error("the column 0 is listed more than once", [&] { submatrix(a, all, repeats); });
    expect_error("the row 0 is listed more than once", [&] { permute(a, repeats, all); });
    expect_error("list of columns is 1, but must be 8", [&] { permute(a, all, on_last({0})); });
    expect_error("different contexts", [&] { add(1, host.on(context.local()), 1, a); });
    expect_error("different contexts", [&] { multiply(a, host.on(context.local())); });
    if (context.ranks() > 1) {
      const auto other = spread(host, {uneven_layout(context, 8), rows});
      expect_error("add: B has another layout", [&] { add(1, a, 1, other); });
      expect_error("multiply: B has another layout", [&] { multiply(a, other); });
      expect_error("P has another layout", [&] { galerkin_product(a, other); });
      expect_error("the transpose of A has another layout", [&] { galerkin_product(other, other); });
    }

    auto square = multiply(a, a);
    {
      Vector<double> values = a.local_block().values();
      const auto guard = is_last(context) ? std::optional(values.host_modify()) : std::nullopt;
      expect_error<AccessError>("a guard is still live", [&] { square.refresh(); });
    }
    square.refresh();
    expect_own_rows(square, Reference(host) * Reference(host));
  });
}

TEST(SplitDerived, AllRanksFailTogetherWhenOneHasNoMemory) {
  const auto host = ragged<double>(8, 8, 1);
  const Reference whole(host);
  const IndexVector order = strided(8, 3, 8);
  on_every_group([&](const Context& context) {
    if (context.ranks() != 2) return;
    const RowLayout rows = RowLayout::even(context, 8);
    const auto a = spread(host, {rows, rows});
    const IndexList listed = share_of(order, rows);
    std::optional<DerivedMatrix<double>> result;
    with_each_allocation_failing(context,
                                 [&] { result = multiply(transpose(a), permute(a, listed, listed)); });
    with_each_allocation_failing(context, [&] { result->refresh(); });
    expect_own_rows(*result, whole.in_form(Form::transposed) * whole.selected(order, order));
  });
}

}  // namespace
}  // namespace resolvent::testing
