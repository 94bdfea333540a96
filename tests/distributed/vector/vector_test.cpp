#include "core/internals.hpp"
#include "core/ranks/communicator.hpp"
#include "distributed/vector/comparison.hpp"
#include "resolvent/device_scalar.hpp"
#include "resolvent/exchange.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class DistributedVector : public ::testing::Test {};
TYPED_TEST_SUITE(DistributedVector, RealAndComplex);

TYPED_TEST(DistributedVector, UpdatesGiveTheBitsOfOneRank) {
  using V = Vector<TypeParam>;
  on_every_group([](const Context& context) {
    const RowLayout rows = uneven_layout(context, 301);
    auto w = random_vectors<TypeParam>(rows, 1);
    auto x = random_vectors<TypeParam>(rows, 2);
    auto y = random_vectors<TypeParam>(rows, 3);
    EXPECT_TRUE(agree(w));
    const auto a = scalar<TypeParam>(0.5, -2);
    const auto b = scalar<TypeParam>(-3, 1);
    const auto all_updates = [&](V& out, V& u, V& v) {
      out.scale(a);
      out.axpy(a, u);
      out.aypx(b, v);
      out.axpby(a, u, b);
      u.waxpy(a, out, v);
      out.axpbypcz(a, u, b, v, a);
      std::vector<V> terms;
      terms.push_back(u.duplicate());
      terms.push_back(v.view(0, v.size()));
      out.multi_axpy(std::array{a, b}, terms);
      out.pointwise_multiply(out, v);
      out.shift(b);
      v.abs();
      v.reciprocal();
      out.pointwise_divide(out, v);
      out.conjugate();
      v.set_random(4, scalar<TypeParam>(1, -1), scalar<TypeParam>(2, 3));
      v.log();
      v.sqrt();
      v.pow(a);
      v.exp();
      out.pointwise_min(out, v);
      out.pointwise_max(out, u);
      u.pointwise_max_abs(u, v);
      out.swap_values(u);
      v.copy_from(out);
      out.set(a);
    };
    w.each(all_updates, x, y);
    EXPECT_TRUE(agree(w));
    EXPECT_TRUE(agree(x));
    EXPECT_EQ(y.split.to_host(), y.whole.to_host());
  });
}

template <class T>
void expect_sums_of_one_rank(const Twins<Vector<T>>& x, const Twins<Vector<T>>& y) {
  EXPECT_TRUE(is_near(x.split.sum(), x.whole.sum()));
  EXPECT_TRUE(is_near(x.split.norm(), x.whole.norm()));
  EXPECT_TRUE(is_near(x.split.norm_1(), x.whole.norm_1()));
  EXPECT_EQ(x.split.norm_infinity(), x.whole.norm_infinity());
  EXPECT_TRUE(is_near(x.split.norms_1_and_2().two, x.whole.norm()));
  EXPECT_TRUE(is_near(dot(x.split, y.split), dot(x.whole, y.whole)));
  EXPECT_TRUE(is_near(dot_unconjugated(x.split, y.split), dot_unconjugated(x.whole, y.whole)));
  const auto [cross, norm] = dot_and_norm(x.split, y.split);
  EXPECT_TRUE(is_near(cross, dot(x.whole, y.whole)));
  EXPECT_TRUE(is_near(norm, y.whole.norm()));
  std::vector<Vector<T>> xs;
  xs.reserve(17);
  for (int j = 0; j < 17; ++j) xs.push_back((j % 2 == 0 ? x : y).split.view(0, x.split.size()));
  const std::vector<T> dots = multi_dot(xs, y.split);
  for (int j = 0; j < 17; ++j) EXPECT_TRUE(is_near(dots.at(j), dot((j % 2 == 0 ? x : y).whole, y.whole)));
}

/// The whole vectors' numbers come by way of the host.
template <class T>
void expect_device_scalars_of_one_rank(const Twins<Vector<T>>& x, const Twins<Vector<T>>& y) {
  const Context& context = x.split.context();
  DeviceScalar<T> a(context);
  DeviceScalar<T> b(context);
  x.split.norm_1(a);
  x.split.norm_infinity(b);
  EXPECT_TRUE(is_near<T>(a.value(), x.whole.norm_1()));
  EXPECT_EQ(b.value(), T{x.whole.norm_infinity()});
  x.split.sum(a);
  dot_unconjugated(x.split, y.split, b);
  EXPECT_TRUE(is_near(a.value(), x.whole.sum()));
  EXPECT_TRUE(is_near(b.value(), dot_unconjugated(x.whole, y.whole)));
  dot_and_norm(x.split, y.split, a, b);
  EXPECT_TRUE(is_near<T>(b.value(), y.whole.norm()));
  for (const T other : detail::ranks_of(context).all_gather(a.value())) EXPECT_EQ(other, a.value());

  Twins<Vector<T>> z{y.split.duplicate(), y.whole.duplicate()};
  dot(x.split, y.split, a);
  x.split.norm(b);
  z.split.axpy(a / b, x.split);
  z.whole.axpy(dot(x.whole, y.whole) / x.whole.norm(), x.whole);
  std::vector<Vector<T>> parts;
  std::vector<Vector<T>> wholes;
  parts.reserve(18);
  wholes.reserve(18);
  for (int j = 0; j < 18; ++j) {
    parts.push_back((j % 2 == 0 ? x : y).split.view(0, x.split.size()));
    wholes.push_back((j % 2 == 0 ? x : y).whole.view(0, x.whole.size()));
  }
  Vector<T> dots(context.local(), 18);
  multi_dot(parts, z.split, dots);
  z.split.multi_axpy(dots, parts);
  z.whole.multi_axpy(multi_dot(wholes, z.whole), wholes);
  EXPECT_TRUE(agree(z, 64));
}

TYPED_TEST(DistributedVector, DeviceScalarsMatchOneRank) {
  on_every_group([](const Context& context) {
    for (const RowLayout& rows : {uneven_layout(context, 1500), RowLayout::even(context, 0)})
      expect_device_scalars_of_one_rank(random_vectors<TypeParam>(rows, 1),
                                        random_vectors<TypeParam>(rows, 2));
    Vector<TypeParam> x(context, 1);
    EXPECT_REFUSED(multi_dot(std::span(&x, 1), x, x.duplicate()), InputError, "to its local()");
    EXPECT_REFUSED(DeviceScalar<TypeParam>(x.duplicate()), InputError, "not distributed");
  });
}

TYPED_TEST(DistributedVector, SumsMatchOneRank) {
  on_every_group([](const Context& context) {
    for (const RowLayout& rows : {uneven_layout(context, 1500), RowLayout::even(context, 0)})
      expect_sums_of_one_rank(random_vectors<TypeParam>(rows, 1), random_vectors<TypeParam>(rows, 2));
  });
}

/// The staged transport, with the manners of one that works on the stream and has memory of its own.
class StreamOrderedStandIn final : public detail::Transport {
 public:
  explicit StreamOrderedStandIn(const Context& context)
      : backend_(detail::backend_of(context)), staged_(detail::ranks_of(context).staged()) {}

  std::string_view name() const override { return "stand-in"; }
  bool is_stream_ordered() const override { return true; }
  std::unique_ptr<detail::Channel> open(const detail::Route& route, Index item_bytes) override {
    return staged_.open(route, item_bytes);
  }
  std::unique_ptr<detail::Adder> make_adder(Index capacity) override { return staged_.make_adder(capacity); }
  std::shared_ptr<void> allocate(Index bytes) override {
    if (bytes == 0) return nullptr;
    std::shared_ptr<void> memory(backend_.allocate(bytes),
                                 [this, bytes](void* data) { backend_.deallocate(data, bytes); });
    backend_.zero(memory.get(), {.bytes = bytes});
    return memory;
  }

 private:
  detail::Backend& backend_;
  detail::Transport& staged_;
};

TYPED_TEST(DistributedVector, SumsGoThroughATransportThatWorksOnTheStream) {
  on_every_group([](const Context& context) {
    auto& ranks = const_cast<detail::Communicator&>(detail::ranks_of(context));
    if (!ranks.transport().is_stream_ordered())
      ranks.set_transport(std::make_unique<StreamOrderedStandIn>(context));
    const RowLayout rows = uneven_layout(context, 1500);
    auto x = random_vectors<TypeParam>(rows, 1);
    x.split.bind_to_cpu(context.rank() == 2);
    expect_sums_of_one_rank(x, random_vectors<TypeParam>(rows, 2));
    expect_device_scalars_of_one_rank(x, random_vectors<TypeParam>(rows, 2));
    const Index before = context.counters().reductions;
    x.split.norm();
    EXPECT_EQ(context.counters().reductions, before + 1);
  });
}

TEST(DistributedExtremes, HaveGlobalIndicesAndKeepNormsInRange) {
  on_every_group([](const Context& context) {
    Vector<double> x(uneven_layout(context, 60));
    const auto set = [&](std::vector<Index> indices, std::vector<double> values) {
      if (context.rank() != 0) indices.clear();
      x.set_values(IndexList(context, indices), std::span(values).first(indices.size()));
    };
    set({57, 3, 58, 31}, {-3e300, 4e300, 4e300, -3e300});
    EXPECT_EQ(x.max().index, 3);
    EXPECT_EQ(x.min().index, 31);
    EXPECT_EQ(x.min().value, -3e300);
    EXPECT_DOUBLE_EQ(x.norm(), std::sqrt(50.0) * 1e300);
    set({57, 3, 58, 31}, {3e-300, 4e-300, 0, 0});
    EXPECT_DOUBLE_EQ(x.norm(), 5e-300);
    set({59, 40}, {not_a_number<double>(), not_a_number<double>()});
    EXPECT_EQ(x.max().index, 40);
    EXPECT_TRUE(std::isnan(x.norm_infinity()));
    EXPECT_EQ(Vector<double>(context, 0).min().index, -1);
  });
}

TYPED_TEST(DistributedVector, ListedValuesAreGlobal) {
  on_every_group([](const Context& context) {
    auto x = random_vectors<TypeParam>(uneven_layout(context, 40), 1);
    const IndexList asked(context, std::vector<Index>{39, context.rank(), 20, 39});
    EXPECT_EQ(x.split.get_values(asked), x.whole.get_values(asked));

    const auto list_of = [&](int rank) { return IndexList(context, std::vector<Index>{39 - rank, rank}); };
    x.split.set_values(list_of(context.rank()), random_values<TypeParam>(2, context.rank()));
    for (int rank = 0; rank < context.ranks(); ++rank)
      x.whole.set_values(list_of(rank), random_values<TypeParam>(2, rank));
    EXPECT_TRUE(agree(x));

    if (context.ranks() > 1) {
      EXPECT_REFUSED(x.split.set_values(list_of(0), random_values<TypeParam>(2, 0)), InputError,
                     "the index 0 is listed by several ranks");
    }
    EXPECT_REFUSED(x.whole.view(0, 4).gather(x.split, asked), InputError, "use a Scatter");
    EXPECT_REFUSED(x.split.scatter_add(x.whole, asked), InputError, "use a Scatter");
  });
}

TEST(DistributedMemory, IsReplacedByEachRankAndDuplicatedWithoutValues) {
  on_every_context([](const Context& context) {
    const RowLayout rows = uneven_layout(context, 24);
    const std::vector<Index> ghosts = descending_ghosts(rows, context.rank());
    std::vector<double> memory(rows.local_rows(), 2);
    std::vector<double> padded(rows.local_rows() + ghosts.size(), 3);
    Vector<double> x(rows);
    x.replace_memory(memory.data(), Memory::host);
    EXPECT_EQ(x.sum(), 48);
    GhostedVector<double> y(rows, ghosts);
    y.with_ghosts().replace_memory(padded.data(), Memory::host);
    y.axpy(1, x);
    y.update_ghosts();
    EXPECT_THAT(padded, ::testing::Each(5));

    EXPECT_EQ(x.duplicate(without_values).row_layout(), rows);
    EXPECT_EQ(x.duplicate(without_values).norm(), 0);
    EXPECT_EQ(y.duplicate(without_values).with_ghosts().to_host(), std::vector<double>(padded.size()));
    EXPECT_EQ(DenseMatrix<double>(rows, 2).duplicate(without_values).row_layout(), rows);
  });
}

TEST(DistributedMemory, LocalPartsAreSharedAndNotCopied) {
  on_every_context([](const Context& context) {
    const RowLayout rows = uneven_layout(context, 24);
    std::vector<double> memory(rows.local_rows(), 2);
    auto x = Vector<double>::from_local(
        rows, Vector<double>::wrap(context.local(), memory.data(), rows.local_rows(), Memory::host));
    EXPECT_EQ(x.size(), 24);
    EXPECT_EQ(x.sum(), 48);
    x.scale(3);
    x.local().shift(1);
    EXPECT_THAT(memory, ::testing::Each(7));
    EXPECT_EQ(std::as_const(x).local().host_read().data(), memory.data());
    EXPECT_THROW(std::as_const(x).view(0, 24).set(0), AccessError);
  });
}

}  // namespace
}  // namespace resolvent::testing
