#include "resolvent/exchange.hpp"

#include <numeric>

#include "distributed/vector/comparison.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class Exchange : public ::testing::Test {};
TYPED_TEST_SUITE(Exchange, RealAndComplex);

TYPED_TEST(Exchange, GhostsGoBothWays) {
  on_every_context([](const Context& context) {
    const RowLayout rows = uneven_layout(context, 50);
    const std::vector<Index> ghosts = descending_ghosts(rows, context.rank());
    GhostedVector<TypeParam> x(rows, ghosts);
    x.set_random(1);
    x.update_ghosts();
    const std::vector<TypeParam> values = x.to_host();
    std::vector<TypeParam> expected(values.begin() + rows.first_row(),
                                    values.begin() + rows.first_row() + rows.local_rows());
    for (const Index ghost : ghosts) expected.push_back(values[ghost]);
    EXPECT_EQ(x.with_ghosts().to_host(), expected);

    GhostedVector<TypeParam> y = x.duplicate();
    EXPECT_EQ(y.with_ghosts().to_host(), expected);
    y.bind_to_cpu(context.rank() == 0);
    y.with_ghosts().scale(static_cast<Real<TypeParam>>(context.rank() + 1));
    y.copy_from(x);
    y.add_ghosts_to_owners();
    expected = values;
    for (int rank = 0; rank < context.ranks(); ++rank) {
      for (const Index ghost : descending_ghosts(rows, rank))
        expected[ghost] += values[ghost] * static_cast<Real<TypeParam>>(rank + 1);
    }
    EXPECT_EQ(y.to_host(), expected);
    EXPECT_EQ(x.to_host(), values);
  });
}

TEST(Ghosts, MoveOnlyTheHalo) {
  on_every_group([](const Context& context) {
    const RowLayout rows = RowLayout::even(context, 4000);
    std::vector<Index> ghosts;
    if (rows.first_row() > 0) ghosts.push_back(rows.first_row() - 1);
    if (context.rank() + 1 < context.ranks()) ghosts.push_back(rows.first_row() + rows.local_rows());
    GhostedVector<double> x(rows, ghosts);
    x.set(1);
    EXPECT_EQ(x.with_ghosts().device_read().data(), x.device_read().data());
    const Tally tally(context);
    x.update_ghosts();
    x.add_ghosts_to_owners();
    EXPECT_EQ(context.counters().halo_messages.count, 2 * std::ssize(ghosts));
    EXPECT_EQ(context.counters().halo_messages.bytes, 2 * std::ssize(ghosts) * Index{sizeof(double)});
    EXPECT_EQ(tally.uploads() + tally.downloads() + tally.allocations(), 0);
    EXPECT_EQ(x.sum(), 4000 + 2 * (context.ranks() - 1));
  });
}

TEST(Ghosts, AreNotLostInSilence) {
  on_every_context([](const Context& context) {
    const RowLayout rows = RowLayout::even(context, 9);
    GhostedVector<double> x(rows, {});
    GhostedVector<double> y = std::move(x);
    EXPECT_REFUSED(x.update_ghosts(), InputError, "moved from");  // NOLINT(*-use-after-move)
    static_cast<Vector<double>&>(y) = Vector<double>(rows);
    EXPECT_REFUSED(y.update_ghosts(), InputError, "a plain vector was assigned");
  });
}

struct Pairs {
  std::vector<Index> from;
  std::vector<Index> to;

  /// Each rank lists one stretch of them, which has nothing to do with the rows that it owns.
  template <class T>
  Scatter<T> scatter(const RowLayout& x_rows, const RowLayout& y_rows) const {
    const RowLayout listers = RowLayout::even(x_rows.context(), std::ssize(from));
    const auto own = [&](std::span<const Index> all) {
      return all.subspan(listers.first_row(), listers.local_rows());
    };
    return {x_rows, own(from), y_rows, own(to)};
  }
};

TYPED_TEST(Exchange, ScattersInsertAndAddInTheOrderListed) {
  on_every_context([](const Context& context) {
    Pairs pairs;
    for (Index k = 0; k < 35; ++k) {
      pairs.from.push_back(k * k % 13);
      pairs.to.push_back(k * 17 % 41);
    }
    auto x = random_vectors<TypeParam>(RowLayout::even(context, 14), 1);
    auto y = random_vectors<TypeParam>(uneven_layout(context, 41), 2);
    const auto scatter = pairs.scatter<TypeParam>(x.split.row_layout(), y.split.row_layout());
    std::vector<TypeParam> xs = x.whole.to_host();
    std::vector<TypeParam> ys = y.whole.to_host();

    scatter.forward(x.split, y.split, ScatterMode::add);
    for (int k = 0; k < 35; ++k) ys[pairs.to[k]] += xs[pairs.from[k]];
    scatter.reverse(y.split, x.split, ScatterMode::add);
    for (int k = 0; k < 35; ++k) xs[pairs.from[k]] += ys[pairs.to[k]];
    scatter.forward(x.split, y.split);
    for (int k = 0; k < 35; ++k) ys[pairs.to[k]] = xs[pairs.from[k]];
    EXPECT_REFUSED(scatter.reverse(y.split, x.split), InputError, "the index 12 is the target of several");
    EXPECT_EQ(x.split.to_host(), xs);
    EXPECT_EQ(y.split.to_host(), ys);
  });
}

TEST(Scatters, SendOnlyWhatChangesRankAndStayOnTheDevice) {
  on_every_context([](const Context& context) {
    const RowLayout rows = RowLayout::even(context, 1200);
    Pairs rotation{std::vector<Index>(1200), {}};
    std::iota(rotation.from.begin(), rotation.from.end(), 0);
    for (const Index i : rotation.from) rotation.to.push_back((i + 5) % 1200);
    const auto scatter = rotation.scatter<double>(rows, rows);
    auto x = random_vectors<double>(rows, 1);
    Vector<double> y(rows);
    const Tally tally(context);
    scatter.forward(x.split, y);
    EXPECT_EQ(context.counters().halo_messages.bytes, context.ranks() > 1 ? 5 * Index{sizeof(double)} : 0);
    x.split.set(0);
    scatter.reverse(y, x.split);
    EXPECT_EQ(tally.uploads() + tally.downloads(), 0);
    EXPECT_TRUE(agree(x));
    EXPECT_EQ(y.to_host()[0], x.whole.to_host()[1195]);
    EXPECT_THROW(scatter.forward(y, y), AccessError);
    EXPECT_REFUSED(scatter.forward(y, Vector<double>(context, 7)), InputError, "the output has 7 rows");
  });
}

TYPED_TEST(Exchange, RowsMoveToAnotherLayoutOrToOneRank) {
  on_every_context([](const Context& context) {
    const RowLayout uneven = uneven_layout(context, 23);
    const auto a = random_matrices<TypeParam>(RowLayout::even(context, 23), 3, 1);
    const DenseMatrix<TypeParam> moved = redistribute(a.split, uneven);
    EXPECT_EQ(moved.row_layout(), uneven);
    EXPECT_TRUE(is_part_of(moved, a.whole));
    EXPECT_TRUE(is_part_of(redistribute(a.whole.column(1), uneven), a.whole.column(1)));

    const int root = context.ranks() / 2;
    const Index rows = context.rank() == root ? 23 : 0;
    const DenseMatrix<TypeParam> collected = collect(moved, root);
    EXPECT_EQ(collected.context(), context.local());
    EXPECT_TRUE(is_part_of(collected, a.whole.view(0, 0, rows, 3)));
    EXPECT_TRUE(is_part_of(collect(moved.column(2), root), a.whole.column(2).view(0, rows)));
    EXPECT_REFUSED(collect(moved, context.ranks()), InputError, "there is no rank");
    EXPECT_REFUSED(redistribute(moved, RowLayout::even(context, 22)), InputError, "is 22, but must be 23");
  });
}

}  // namespace
}  // namespace resolvent::testing
