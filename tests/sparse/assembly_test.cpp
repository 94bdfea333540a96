#include "resolvent/sparse_assembly.hpp"
#include "sparse/reference.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using IntList = std::vector<int>;
using Values = std::vector<double>;

template <class T>
class Assembly : public ::testing::Test {};
TYPED_TEST_SUITE(Assembly, Scalars);

/// Adds the triangles of a strip, with `unknowns` at each node, by block or by entry.
template <class T>
Reference add_elements(SparseAssembler<T>& assembler, int nodes, int unknowns, bool by_block, unsigned seed) {
  Reference expected(Index{nodes} * unknowns, Index{nodes} * unknowns);
  for (int first = nodes - 3; first >= 0; --first) {
    const IntList corners{first + 1, first, first + 2};
    std::vector<Index> indices;
    for (const int corner : corners) {
      for (int k = 0; k < unknowns; ++k) indices.push_back(corner * unknowns + k);
    }
    const Index size = std::ssize(indices);
    const auto values = random_values<T>(size * size, seed + first);
    by_block ? assembler.add_blocks(corners, corners, values) : assembler.add(indices, indices, values);
    for (Index k = 0; k < size * size; ++k)
      expected.add(indices[k / size], indices[k % size], exact(values[k]));
  }
  return expected;
}

TYPED_TEST(Assembly, AddsElementsAndThenNewValues) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const AssemblyOptions& options : {AssemblyOptions{},
                                           {.block_size = 3, .entries_per_row = 15},
                                           {.entries_per_row = 2, .format = SparseFormat::ell}}) {
      SparseAssembler<T> assembler(context, 60, 60, options);
      Reference expected = add_elements(assembler, 20, 3, options.block_size == 3, 1);
      SparseMatrix<T> a = assembler.assemble();
      EXPECT_EQ(a.format(), options.format);
      EXPECT_TRUE(ascends(host_copy(a)));
      expect_matrix(a, expected);
      a.pack();

      assembler.freeze();
      assembler.set_zero();
      expected = add_elements(assembler, 20, 3, false, 100);
      assembler.update(a);
      const auto x = random_values<T>(60, 2);
      Vector<T> y = poisoned<T>(context, 60);
      a.multiply(Vector<T>(context, x), y);
      expect_values({60, 1, y.to_host()}, expected * Reference(60, 1, x), roundoff<T>);
    }
  });
}

TEST(Assembly, InsertsAndAddsInTheOrderOfTheCalls) {
  SparseAssembler<double> assembler(Context::cpu(), 2, 3, {.skip_negative_indices = true});
  assembler.add(1, 2, 5);
  assembler.insert(IntList{1, -1, 0}, IntList{2, -7}, Values{1, 9, 9, 9, 2, 9});
  assembler.add(1, 2, 10);
  assembler.insert(1, 0, 0);
  const auto found = host_copy(assembler.assemble());
  EXPECT_THAT(found.offsets, ElementsAre(0, 1, 3));
  EXPECT_THAT(found.columns, ElementsAre(2, 0, 2));
  EXPECT_THAT(found.values, ElementsAre(2, 0, 11));
}

TEST(Assembly, StoresWholeBlocks) {
  SparseAssembler<double> assembler(Context::cpu(), 2, 6, {.block_size = 2, .skip_negative_indices = true});
  assembler.insert(1, 4, 7);
  assembler.insert(-1, 2, 9);
  assembler.insert_blocks(IntList{0}, IntList{-1, 0}, Values{9, 9, 1, 2, 9, 9, 3, 4});
  const auto found = host_copy(assembler.assemble());
  EXPECT_THAT(found.columns, ElementsAre(0, 1, 4, 5, 0, 1, 4, 5));
  EXPECT_THAT(found.values, ElementsAre(1, 2, 0, 0, 3, 4, 7, 0));
}

TEST(Assembly, NamesWhatIsWrongAndChangesNothing) {
  const Context context = Context::simulated();
  EXPECT_THAT([&] { SparseAssembler<double>(context, 4, 6, {.block_size = 3}); }, says("blocks of size 3"));
  EXPECT_THAT([&] { SparseAssembler<double>(context, 4, 6, {.block_size = 0}); }, says("blocks of size 0"));
  EXPECT_THAT([&] { SparseAssembler<double>(context, 4, 6, {.entries_per_row = -1}); }, says("is -1"));

  SparseAssembler<double> assembler(context, 4, 6);
  assembler.insert(2, 1, 5);
  EXPECT_THAT([&] { assembler.add(IntList{2, 4}, IntList{1}, Values{1, 1}); }, says("there is no row 4"));
  EXPECT_THAT([&] { assembler.add(0, -1, 1); }, says("there is no column -1"));
  EXPECT_THAT([&] { assembler.add_blocks(IntList{0}, IntList{6}, Values{1}); },
              says("there is no block column 6"));
  EXPECT_THAT([&] { assembler.add(IntList{0}, IntList{0, 1}, Values{1}); }, says("number of values is 1"));
  assembler.freeze();
  EXPECT_THAT(
      [&] {
        assembler.add(IntList{2}, IntList{1, 3}, Values{1, 1});
      },
      says("the entry (2, 3) is not in the frozen pattern"));
  auto a = assembler.assemble();
  EXPECT_THAT(a.values().to_host(), ElementsAre(5));

  assembler.freeze(false);
  assembler.add(2, 3, 1);
  EXPECT_THAT([&] { assembler.update(a); }, says("its pattern has grown"));
  EXPECT_THAT(assembler.assemble().values().to_host(), ElementsAre(5, 1));
  EXPECT_THAT(a.values().to_host(), ElementsAre(5));
}

TYPED_TEST(Assembly, TripletsTakeNewValuesWithNoWaitOrAllocation) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const IntList repeated = scattered(1, 30, 900, 900, 30).columns;
    for (const IntList& rows : {repeated, IntList{4, 29, 0}}) {
      const IntList cols(rows.rbegin(), rows.rend());
      const auto expected = [&](const Vector<T>& values) {
        Reference sums(30, 31);
        const auto host = values.host_read();
        for (Index k = 0; k < values.size(); ++k) sums.add(rows[k], cols[k], exact(host[k]));
        return sums;
      };
      const Vector<T> first(context, random_values<T>(std::ssize(rows), 1));
      const Vector<T> second(context, random_values<T>(std::ssize(rows), 2));
      const TripletPattern pattern(context, 30, 31, rows, cols);
      SparseMatrix<T> a = pattern.assemble(first);
      expect_matrix(a, expected(first));
      expect_matrix(pattern.assemble(second), expected(second));  // It shares a's pattern, and is destroyed.

      a.set_format(SparseFormat::sell);
      const Tally tally(context);
      pattern.update(a, second);
      pattern.add_to(a, first);
      EXPECT_EQ(tally.uploads() + tally.downloads() + tally.allocations() + tally.waits(), 0);
      expect_matrix(a, expected(first) + expected(second));
    }
  });
}

TEST(Assembly, TripletsSkipNegativeIndicesOnRequest) {
  on_every_device([](const Context& context) {
    const auto skipping = [&](const IntList& rows, const IntList& cols) {
      return TripletPattern(context, 2, 2, rows, cols, Memory::host, {.skip_negative_indices = true});
    };
    const Vector<double> values(context, std::vector<double>{NAN, 1, NAN, 2, 4, NAN});
    const IntList rows{-1, 1, 1, 0, 1, -7};
    const TripletPattern pattern = skipping(rows, {0, 1, -1, 1, 1, -7});
    SparseMatrix<double> a = pattern.assemble(values);
    pattern.add_to(a, values);
    EXPECT_THAT(a.row_offsets().to_host(), ElementsAre(0, 1, 2));
    EXPECT_THAT(a.columns().to_host(), ElementsAre(1, 1));
    EXPECT_THAT(a.values().to_host(), ElementsAre(4, 10));
    EXPECT_THAT(skipping(rows, {0, 1, -1, 1, 0, 0}).assemble(values).values().to_host(),
                ElementsAre(2, 4, 1));
    EXPECT_EQ(skipping(rows, IntList(6, -1)).assemble(values).entries(), 0);
    EXPECT_THAT([&] { skipping({-1}, {2}); }, says("entry 0 has the column 2"));
    EXPECT_THAT([&] { TripletPattern(context, 2, 2, rows, rows); }, says("entry 0 has the row -1"));
  });
}

TEST(Assembly, TripletsRefuseAnotherMatrixOrCount) {
  const Context context = Context::simulated();
  const TripletPattern pattern(context, 2, 2, IntList{0, 1}, IntList{0, 1});
  const Vector<double> values(context, 2);
  auto other = SparseMatrix<double>::from_diagonal(values);
  EXPECT_THAT([&] { pattern.update(other, values); }, says("not assembled from this pattern"));
  EXPECT_THAT([&] { pattern.assemble(Vector<double>(context, 3)); }, says("number of values is 3"));
}

}  // namespace
}  // namespace resolvent::testing
