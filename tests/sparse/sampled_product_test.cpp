#include "resolvent/sampled_product.hpp"

#include "sparse/reference.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class SampledProduct : public ::testing::Test {};
TYPED_TEST_SUITE(SampledProduct, Scalars);

template <class T>
std::vector<T> entries_by_column(const DenseMatrix<T>& a) {
  std::vector<T> entries;
  for (Index col = 0; col < a.cols(); ++col) {
    const std::vector<T> column = a.column(col).to_host();
    entries.insert(entries.end(), column.begin(), column.end());
  }
  return entries;
}

TYPED_TEST(SampledProduct, GivesEachGroupsProductAtEveryPattern) {
  using T = TypeParam;
  constexpr Index groups = 2;
  constexpr Index terms = 3;
  on_every_device([](const Context& context) {
    for (const auto& [name, pattern] : small_patterns()) {
      SCOPED_TRACE(name);
      const HostMatrix<T> host = with_random_values<T>(pattern);
      const SparseMatrix<T> a = host.on(context);
      DenseMatrix<T> left(context, a.rows(), groups * terms);
      DenseMatrix<T> right(context, a.cols(), groups * terms);
      left.set_random(1);
      right.set_random(2);
      std::vector<Index> rows;
      host.for_each_entry([&](Index row, Index /*k*/) { rows.push_back(row); });

      DenseMatrix<T> at_pattern(context, a.entries(), groups);
      DenseMatrix<T> at_triplets(context, a.entries(), groups);
      sampled_product(a, left, right, at_pattern);
      sampled_product(rows, host.columns, left, right, at_triplets);
      const std::vector<T> found = entries_by_column(at_pattern);
      EXPECT_EQ(found, entries_by_column(at_triplets));

      const std::vector<T> u = entries_by_column(left);
      const std::vector<T> w = entries_by_column(right);
      for (Index place = 0; place < a.entries() * groups; ++place) {
        const Index k = place % a.entries();
        const Index first = place / a.entries() * terms;
        Exact sum = 0;
        for (Index c = first; c < first + terms; ++c)
          sum += exact(u[rows[k] + c * a.rows()]) * exact(w[host.columns[k] + c * a.cols()]);
        ASSERT_LE(std::abs(exact(found[place]) - sum), 8 * terms * roundoff<T>);
      }
    }
  });
}

TEST(SampledProductInput, IsChecked) {
  on_every_device([](const Context& context) {
    const DenseMatrix<double> columns(context, 3, 3);
    DenseMatrix<double> values(context, 2, 1);
    DenseMatrix<double> two_groups(context, 2, 2);
    const std::vector<Index> inside{0, 2};
    const std::vector<Index> outside{0, 3};
    const std::vector<Index> too_few{0};
    EXPECT_THAT([&] { sampled_product(inside, outside, columns, columns, values); },
                says("the column of entry 1 is outside [0, 3)"));
    EXPECT_THAT([&] { sampled_product(too_few, too_few, columns, columns, values); }, says("rows of values"));
    EXPECT_THAT([&] { sampled_product(inside, inside, columns, columns, two_groups); }, says("equal groups"));
  });
}

}  // namespace
}  // namespace resolvent::testing
