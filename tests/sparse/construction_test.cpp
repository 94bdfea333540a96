#include "sparse/reference.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using Indices = std::vector<int>;

template <class T>
class Construction : public ::testing::Test {};
TYPED_TEST_SUITE(Construction, Scalars);

/// Calls `use(first, columns, values, where)` with the arrays in both widths, on the host and on the device.
template <class T, class Use>
void in_every_form(const Context& context, const std::vector<Index>& first,
                   const std::vector<LocalIndex>& columns, const std::vector<T>& values, Use use) {
  const auto with_width = [&]<class Integer>(Integer) {
    const std::vector<Integer> host_first(first.begin(), first.end());
    const std::vector<Integer> host_columns(columns.begin(), columns.end());
    use(host_first, host_columns, values, Memory::host);
    const auto on_device = Vector<T>(context, values).device_read();
    use(Array<Integer>(context, host_first).device_read(),
        Array<Integer>(context, host_columns).device_read(), {on_device.data(), values.size()},
        Memory::device);
  };
  with_width(std::int32_t{});
  with_width(std::int64_t{});
}

TYPED_TEST(Construction, FromCsrKeepsTheEntriesInTheirOrder) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto host = with_random_values<T>(scattered(300, 170, 0, 12, 10));
    in_every_form(context, host.offsets, host.columns, host.values,
                  [&](IndexSpan offsets, IndexSpan columns, std::span<const T> values, Memory where) {
                    const auto a =
                        SparseMatrix<T>::from_csr(context, 300, 170, offsets, columns, values, where);
                    EXPECT_EQ(a.row_offsets().to_host(), host.offsets);
                    EXPECT_EQ(a.columns().to_host(), host.columns);
                    EXPECT_EQ(a.values().to_host(), host.values);
                  });
  });
}

TYPED_TEST(Construction, FromTripletsSortsAndAddsUpInTheOrderGiven) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto rows = scattered(1, 211, 5000, 5000, 211).columns;
    const auto cols = scattered(1, 67, 5000, 5000, 67).columns;
    const auto given = random_values<T>(5000, 1);
    std::map<std::pair<int, int>, T> sums;
    for (std::size_t k = 0; k < given.size(); ++k) sums[{rows[k], cols[4999 - k]}] += given[k];

    in_every_form(context, {rows.begin(), rows.end()}, {cols.rbegin(), cols.rend()}, given,
                  [&](IndexSpan i, IndexSpan j, std::span<const T> values, Memory where) {
                    const auto a = SparseMatrix<T>::from_triplets(context, 215, 67, i, j, values, where);
                    const HostMatrix<T> found = host_copy(a);
                    ASSERT_EQ(found.entries(), std::ssize(sums));
                    auto expected = sums.begin();
                    found.for_each_entry([&](Index row, Index k) {
                      EXPECT_EQ(std::pair(static_cast<int>(row), found.columns[k]), expected->first);
                      EXPECT_EQ(found.values[k], expected++->second);
                    });
                  });
  });
}

TEST(Construction, TakesNoTripletsAtAll) {
  on_every_device([](const Context& context) {
    const auto a = SparseMatrix<double>::from_triplets(context, 2, 3, Indices{}, Indices{}, {});
    EXPECT_THAT(a.row_offsets().to_host(), ElementsAre(0, 0, 0));
  });
}

TEST(Construction, WrappingSharesNarrowColumnsAndTheValues) {
  on_every_device([](const Context& context) {
    const auto host = with_random_values<double>(stencil(9, 9));
    const auto offsets = Array<Index>(context, host.offsets).device_read();
    const auto columns = Array<LocalIndex>(context, host.columns).device_read();
    const auto values = Vector<double>(context, host.values).device_modify();
    const Tally tally(context);
    const auto a = SparseMatrix<double>::wrap_csr(context, 81, 81, offsets, columns,
                                                  {values.data(), host.values.size()}, Memory::device);
    EXPECT_EQ(a.columns().device_read().data(), columns.data());
    EXPECT_EQ(a.values().device_read().data(), values.data());
    EXPECT_EQ(tally.uploads() + tally.downloads(), 0);
  });
}

TEST(Construction, NamesWhatIsWrong) {
  on_every_device([](const Context& context) {
    const std::vector<double> values{1, 2, 3};
    const auto csr = [&](Index rows, const Indices& offsets, const std::vector<Index>& columns) {
      return [=] { SparseMatrix<double>::from_csr(context, rows, 4, offsets, columns, values); };
    };
    const auto triplets = [&](const Indices& rows, const Indices& columns) {
      return [=] { SparseMatrix<double>::from_triplets(context, 2, 4, rows, columns, values); };
    };
    EXPECT_THAT(csr(2, {1, 2, 4}, {0, 1, 2}), says("row offset 0 is 1"));
    EXPECT_THAT(csr(3, {0, 2, 1, 3}, {0, 1, 2}), says("row offset 2 is 1"));
    EXPECT_THAT(csr(2, {0, 1, 2}, {0, 1, 2}), says("row offset 2 is 2"));
    EXPECT_THAT(csr(2, {0, 3}, {0, 1, 2}), says("number of row offsets is 2, but must be 3"));
    EXPECT_THAT(csr(2, {0, 1, 3}, {0, 1}), says("number of column indices is 2"));
    EXPECT_THAT(csr(2, {0, 1, 3}, {0, 4, -1}), says("entry 1 has the column 4"));
    EXPECT_THAT(csr(2, {0, 1, 3}, {0, 1, Index{1} << 32}), says("entry 2 has the column 4294967296"));
    EXPECT_THAT(csr(-1, {}, {}), says("cannot be -1 × 4"));
    EXPECT_THAT(triplets({0, 1, 2}, {0, 0, 0}), says("entry 2 has the row 2"));
    EXPECT_THAT(triplets({0, 1, 1}, {-1, 0, 0}), says("entry 0 has the column -1"));
  });
}

}  // namespace
}  // namespace resolvent::testing
