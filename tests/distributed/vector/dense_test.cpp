#include "distributed/vector/comparison.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "resolvent/direct_solve.hpp"

namespace resolvent::testing {
namespace {

constexpr std::array every_form{Form::plain, Form::transposed, Form::adjoint, Form::conjugated};

bool turns(Form form) { return form == Form::transposed || form == Form::adjoint; }

template <class T>
class DistributedDense : public ::testing::Test {};
TYPED_TEST_SUITE(DistributedDense, RealAndComplex);

TYPED_TEST(DistributedDense, UpdatesAndNormsMatchOneRank) {
  using M = DenseMatrix<TypeParam>;
  on_every_group([](const Context& context) {
    const RowLayout rows = uneven_layout(context, 400);
    auto a = random_matrices<TypeParam>(rows, 5, 1);
    auto b = random_matrices<TypeParam>(rows, 5, 2);
    const auto all_updates = [](M& out, M& x) {
      out.scale(scalar<TypeParam>(2, -1));
      out.axpy(scalar<TypeParam>(-1, 3), x);
      out.conjugate();
      out.scale_rows(x.column(1));
      out.column(4).axpy(2, x.column(0));
      out.view(0, 1, 400, 2).copy_from(x.view(0, 3, 400, 2).duplicate(), Form::conjugated);
      x.set(3);
    };
    a.each(all_updates, b);
    EXPECT_TRUE(agree(a));
    EXPECT_TRUE(agree(b));
    EXPECT_TRUE(is_near(a.split.norm(), a.whole.norm()));
    EXPECT_TRUE(is_near(a.split.norm_1(), a.whole.norm_1()));
    EXPECT_TRUE(is_near(a.split.norm_infinity(), a.whole.norm_infinity()));
    EXPECT_EQ(a.split.column_norms().context(), context.local());
    EXPECT_TRUE(is_part_of(a.split.column_norms(), a.whole.column_norms(), 64));
  });
}

TYPED_TEST(DistributedDense, DiagonalsAndTransposesOfTallAndWideMatrices) {
  on_every_group([](const Context& context) {
    for (const Index cols : {7, 19}) {
      auto a = random_matrices<TypeParam>(uneven_layout(context, 13), cols, 1);
      auto d = random_vectors<TypeParam>(RowLayout::even(context, std::min<Index>(13, cols)), 2);
      auto scales = random_vectors<TypeParam>(RowLayout::even(context, cols), 3);
      EXPECT_TRUE(is_part_of(a.split.diagonal(), a.whole.diagonal()));
      a.each([](auto& m, auto& v) { m.set_diagonal(v); }, d);
      a.each([](auto& m, auto& v) { m.scale_columns(v); }, scales);
      a.each([&](auto& m) { m.scale_columns(scales.whole); });
      a.each([](auto& m) { m.shift(2); });
      EXPECT_TRUE(agree(a));
      a.each([&](auto& m) { m.set_diagonal(d.whole); });
      EXPECT_TRUE(is_part_of(a.split.duplicate(Form::adjoint), a.whole.duplicate(Form::adjoint)));
    }
  });
}

TYPED_TEST(DistributedDense, ProductsWithVectorsTakeAnyShortSide) {
  on_every_group([](const Context& context) {
    const auto a = random_matrices<TypeParam>(uneven_layout(context, 30), 9, 1);
    auto tall = random_vectors<TypeParam>(a.split.row_layout(), 2);
    auto low = random_vectors<TypeParam>(RowLayout::even(context, 9), 3);
    for (const Form form : every_form) {
      SCOPED_TRACE(static_cast<int>(form));
      VectorProduct<TypeParam> product{form, scalar<TypeParam>(0.25, 0.125), scalar<TypeParam>(0.5, -0.5)};
      if (form == Form::transposed || form == Form::conjugated) product.columns = ColumnRange{2, 5};
      auto& x = turns(form) ? tall : low;
      auto& y = turns(form) ? low : tall;
      Vector<TypeParam> other = turns(form) ? y.whole.duplicate() : y.split.duplicate();
      a.split.multiply(turns(form) ? x.split : x.whole, other, product);
      a.split.multiply(x.split, y.split, product);
      a.whole.multiply(x.whole, y.whole, product);
      EXPECT_TRUE(agree(y, 64));
      EXPECT_TRUE(is_part_of(other, y.whole, 64));
    }
  });
}

/// With the short side distributed, or whole on every rank.
template <class T>
void expect_product_of_one_rank(const Twins<DenseMatrix<T>>& a, Index width, MatrixProduct<T> product,
                                bool is_short_side_whole) {
  const Context& context = a.split.context();
  const RowLayout inner = turns(product.left) ? a.split.row_layout() : uneven_layout(context, a.split.cols());
  const RowLayout outer =
      turns(product.left) ? RowLayout::even(context, a.split.cols()) : a.split.row_layout();
  const auto b = turns(product.right) ? random_matrices<T>(RowLayout::even(context, width), inner.rows(), 2)
                                      : random_matrices<T>(inner, width, 2);
  auto c = random_matrices<T>(outer, width, 3);
  if (product.beta == T{0}) c.split.set(not_a_number<T>());
  if (is_short_side_whole && turns(product.left)) c.split = c.whole.duplicate();
  a.split.multiply(is_short_side_whole ? b.whole : b.split, c.split, product);
  a.whole.multiply(b.whole, c.whole, product);
  EXPECT_TRUE(agree(c, 64));
}

TEST(DistributedProducts, OfMatricesInEveryForm) {
  using T = std::complex<float>;
  on_every_group([](const Context& context) {
    const auto a = random_matrices<T>(uneven_layout(context, 14), 6, 1);
    for (int left = 0; left < 4; ++left) {
      for (int right = 0; right < 4; ++right) {
        SCOPED_TRACE(::testing::Message() << "forms " << left << " and " << right);
        const T beta = left < 2 ? T{} : T{0.5, 1};
        expect_product_of_one_rank<T>(a, 3, {every_form[left], every_form[right], T{2, -1}, beta},
                                      (left / 2 + right / 2 + context.ranks()) % 2 == 0);
      }
    }
  });
}

TEST(DistributedProducts, InSeveralBatchesOrWithNoTerms) {
  on_every_group([](const Context& context) {
    const auto wide = random_matrices<double>(uneven_layout(context, 6), 300, 1);
    auto unread = random_matrices<double>(uneven_layout(context, 6), 4, 1);
    unread.split.set(not_a_number<double>());
    const auto no_columns = random_matrices<double>(uneven_layout(context, 6), 0, 1);
    for (const Form form : {Form::plain, Form::transposed}) {
      expect_product_of_one_rank<double>(wide, 230, {.left = form, .beta = 2}, false);
      expect_product_of_one_rank<double>(unread, 2, {.left = form, .alpha = 0, .beta = 2}, false);
      expect_product_of_one_rank<double>(no_columns, 2, {.left = form}, false);
    }
  });
}

TEST(DistributedMatrices, UseTheUsersMemoryAndLeaveItsPadding) {
  on_every_context([](const Context& context) {
    const RowLayout rows = uneven_layout(context, 12);
    const Index own = rows.local_rows();
    std::vector<double> memory(2 * (own + 1), -1);
    auto a = DenseMatrix<double>::from_local(
        rows, DenseMatrix<double>::wrap(context.local(), memory.data(), own, 2, own + 1, Memory::host));
    a.set(2);
    EXPECT_EQ(a.norm_1(), 24);
    EXPECT_EQ(std::ranges::count(memory, 2), 2 * own);
    EXPECT_EQ(memory[own], -1);
  });
}

TEST(DistributedMatrices, RefuseWhatNeedsOneRankOrOverlaps) {
  on_every_group([](const Context& context) {
    auto a = random_matrices<double>(RowLayout::even(context, 8), 8, 1);
    auto x = random_vectors<double>(a.split.row_layout(), 2);
    EXPECT_REFUSED(DenseLu{a.split}, InputError, "use collect()");
    EXPECT_REFUSED(DenseQr{a.split}, InputError, "use collect()");
    EXPECT_REFUSED(DenseLu(a.whole).solve(x.whole, x.split), InputError, "use collect()");
    EXPECT_REFUSED(direct_solve(a.split, a.split.column(0), x.split), InputError, "use collect()");
    EXPECT_REFUSED(a.whole.multiply(x.split, x.whole), InputError, "the matrix that multiplies is not");
    EXPECT_REFUSED(a.split.multiply(x.split, x.whole), InputError, "different contexts");
    EXPECT_REFUSED(a.whole.scale_columns(x.split), InputError, "different contexts");
    EXPECT_REFUSED(a.split.view(0, 0, 4, 8), InputError, "a view of local()");
    EXPECT_REFUSED(a.split.multiply(x.split, x.split), AccessError, "overlaps");
    EXPECT_REFUSED(a.split.multiply(x.split, a.split.column(1), {Form::adjoint}), AccessError, "overlaps");
    EXPECT_REFUSED(a.split.copy_from(a.split, Form::transposed), AccessError, "overlaps");
    EXPECT_TRUE(agree(a));
    EXPECT_TRUE(agree(x));
  });
}

}  // namespace
}  // namespace resolvent::testing
