#include "distributed/sparse/spread.hpp"

namespace resolvent::testing {
namespace {

constexpr std::array all_forms{Form::plain, Form::transposed, Form::adjoint, Form::conjugated};

template <class T>
void expect_same_product(const SparseMatrix<T>& a, const SparseMatrix<T>& whole,
                         const VectorProduct<T>& product) {
  const RowLayout from = a.input_vector(product.form).row_layout();
  const RowLayout to = a.output_vector(product.form).row_layout();
  const std::vector<T> x = random_values<T>(from.rows(), 2);
  const std::vector<T> y =
      product.beta == T{0} ? std::vector<T>(to.rows(), not_a_number<T>()) : random_values<T>(to.rows(), 3);
  Vector<T> expected(whole.context(), y);
  whole.multiply(Vector<T>(whole.context(), x), expected, product);
  Vector<T> result = spread(y, to);
  a.multiply(spread(x, from), result, product);
  expect_near(result.to_host(), expected.to_host());
}

template <class T>
class SplitProduct : public ::testing::Test {};
TYPED_TEST_SUITE(SplitProduct, RealAndComplex);

TYPED_TEST(SplitProduct, MatchesOneRankInEveryForm) {
  using T = TypeParam;
  for (const HostPattern& pattern : {stencil(5, 14), scattered(37, 23, 0, 6, 40), scattered(2, 3, 1, 3, 3),
                                     from_rows(4, {{3}, {}, {}, {0}}), from_rows(3, {{}, {}})}) {
    const HostMatrix<T> host = with_random_values<T>(pattern);
    in_every_layout(host.rows(), host.cols, [&](const Layouts& layouts) {
      const SparseMatrix<T> a = spread(host, layouts);
      const SparseMatrix<T> whole = host.on(a.context().local());
      EXPECT_EQ(a.entries(), host.entries());
      expect_same_matrix(a, whole);
      EXPECT_NEAR(a.norm(), whole.norm(), 64 * roundoff<T>);
      for (const Form form : all_forms) expect_same_product(a, whole, {.form = form});
      expect_same_product(a, whole, {.alpha = scalar<T>(-2, 1), .beta = 0.5});
      expect_same_product(a, whole, {.form = Form::adjoint, .alpha = scalar<T>(-2, 1), .beta = 1});
      expect_same_product(a, whole, {.alpha = 0, .beta = 2});
    });
  }
}

TYPED_TEST(SplitProduct, TakesMoreColumnsThanAPanel) {
  using T = TypeParam;
  const HostMatrix<T> host = with_random_values<T>(scattered(37, 23, 0, 6, 40));
  in_every_layout(host.rows(), host.cols, [&](const Layouts& layouts) {
    const SparseMatrix<T> a = spread(host, layouts);
    for (const Form form : {Form::plain, Form::adjoint}) {
      DenseMatrix<T> b(a.input_vector(form).row_layout(), 19);
      DenseMatrix<T> c(a.output_vector(form).row_layout(), 19);
      b.local().set_random(1 + a.context().rank());
      Vector<T> alone = a.output_vector(form);
      a.multiply(b.column(0), alone, {.form = form});
      a.multiply(b, c, {.left = form});
      for (const Index col : {0, 15, 18}) {
        a.multiply(b.column(col), alone, {.form = form});
        EXPECT_EQ(c.column(col).to_host(), alone.to_host());
      }
    }
  });
}

TEST(SplitProduct, SendsOnlyTheHalo) {
  constexpr Index width = 5;
  const auto host = with_random_values<double>(stencil(width, 24));
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::even(context, host.rows());
    const auto a = spread(host, {rows, rows});
    const Index neighbours = (context.rank() > 0 ? 1 : 0) + (is_last(context) ? 0 : 1);
    const Vector<double> x(rows);
    Vector<double> y(rows);
    for (const Form form : {Form::plain, Form::transposed}) {
      a.multiply(x, y, {.form = form});
      const Copies before = context.counters().halo_messages;
      const Tally tally(context);
      a.multiply(x, y, {.form = form});
      EXPECT_EQ(context.counters().halo_messages.count - before.count, neighbours);
      EXPECT_EQ(context.counters().halo_messages.bytes - before.bytes, neighbours * width * 8);
      EXPECT_EQ(tally.allocations() + tally.uploads() + tally.downloads(), 0);
    }
  });
}

TEST(SplitProduct, FollowsNewValuesWhenPacked) {
  const auto host = with_random_values<double>(stencil(16, 40));
  on_every_group([&](const Context& context) {
    const RowLayout rows = uneven_layout(context, host.rows());
    auto a = spread(host, {rows, rows});
    auto whole = host.on(context.local());
    for (int products = 0; products < 12; ++products) {
      if (products == 10) {
        for (SparseMatrix<double>* matrix : {&a, &whole}) {
          matrix->local_block().scale(-2);
          matrix->off_rank_block().scale(-2);
        }
      }
      for (const Form form : {Form::plain, Form::transposed}) expect_same_product(a, whole, {.form = form});
    }
  });
}

TEST(SplitProduct, SharesOneRanksFailure) {
  const auto host = with_random_values<double>(scattered(37, 37, 1, 6, 40));
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::even(context, host.rows());
    std::optional<SparseMatrix<double>> a;
    with_each_allocation_failing(context, [&] { a = spread(host, {rows, rows}); });
    Vector<double> x(rows);
    Vector<double> y(rows);
    for (const Form form : {Form::plain, Form::transposed}) {
      with_each_allocation_failing(context, [&] { a->multiply(x, y, {.form = form}); });
      expect_same_product(*a, host.on(context.local()), {.form = form});
    }
    {
      std::optional<HostAccess<double>> guard;
      if (is_last(context)) guard.emplace(x.host_modify());
      EXPECT_THROW(a->multiply(x, y), AccessError);
    }
    EXPECT_THROW(a->multiply(x, x), AccessError);
    expect_error("different contexts", [&] { a->multiply(Vector<double>(context.local(), 37), y); });
    if (context.ranks() > 1)
      expect_error("x has another layout",
                   [&] { a->multiply(Vector<double>(uneven_layout(context, 37)), y); });
    expect_same_product(*a, host.on(context.local()), {});
  });
}

}  // namespace
}  // namespace resolvent::testing
