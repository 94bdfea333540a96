#include "distributed/sparse/spread.hpp"
#include "resolvent/sparse_assembly.hpp"

namespace resolvent::testing {
namespace {

using Matrix = SparseMatrix<double>;

/// A list with many repeats, of which each rank holds a part that has nothing to do with its rows.
struct SharedTriplets {
  explicit SharedTriplets(const Context& context) : given(uneven_layout(context, std::ssize(values))) {
    for (Index k = 0; k < given.rows(); ++k) {
      rows.push_back(k * 7 % 11 * 3);
      cols.push_back(static_cast<LocalIndex>(k * k % 23));
    }
  }

  template <class Value>
  std::span<const Value> own(const std::vector<Value>& all) const {
    return std::span(all).subspan(given.first_row(), given.local_rows());
  }
  Matrix whole() const { return Matrix::from_triplets(given.context().local(), 37, 23, rows, cols, values); }

  std::vector<double> values = random_values<double>(400, 1);
  RowLayout given;
  std::vector<Index> rows;
  std::vector<LocalIndex> cols;
};

TEST(SplitAssembly, AddsUpTripletsOfAnyRankToOneRanksBits) {
  in_every_layout(37, 23, [&](const Layouts& layouts) {
    const Context local = layouts.rows.context().local();
    SharedTriplets list(layouts.rows.context());
    expect_same_matrix(Matrix::from_triplets(layouts.rows, layouts.cols, list.own(list.rows),
                                             list.own(list.cols), list.own(list.values)),
                       list.whole());

    const Array<Index> rows(local, list.own(list.rows));
    const Array<LocalIndex> cols(local, list.own(list.cols));
    const TripletPattern pattern(layouts.rows, layouts.cols, rows.device_read(), cols.device_read(),
                                 Memory::device);
    Matrix a = pattern.assemble(Vector<double>(local, list.own(list.values)), SparseFormat::csr);
    EXPECT_EQ(a.format(), SparseFormat::csr);
    expect_same_matrix(a, list.whole());

    list.values = random_values<double>(400, 2);
    const Vector<double> values(local, list.own(list.values));
    pattern.update(a, values);
    pattern.add_to(a, values);
    Matrix twice = list.whole();
    twice.scale(2);
    expect_same_matrix(a, twice);

    const Vector<double> wrong(local, values.size() + (is_last(a.context()) ? 1 : 0));
    expect_error("the number of values", [&] { pattern.update(a, wrong); });
    expect_error("not assembled from this pattern", [&] { pattern.update(twice, values); });
    expect_same_matrix(a, twice);
  });
}

TEST(SplitAssembly, SkipsTripletsWithNegativeIndicesOnRequest) {
  in_every_layout(37, 23, [&](const Layouts& layouts) {
    const Context local = layouts.rows.context().local();
    SharedTriplets list(layouts.rows.context());
    SharedTriplets kept(layouts.rows.context());
    for (Index k = 399; k >= 0; k -= 3) {
      k % 2 == 0 ? void(list.rows[k] = -1) : void(list.cols[k] = -5);
      list.values[k] = NAN;
      kept.rows.erase(kept.rows.begin() + k);
      kept.cols.erase(kept.cols.begin() + k);
      kept.values.erase(kept.values.begin() + k);
    }
    const auto pattern = [&](bool skips) {
      return TripletPattern(layouts.rows, layouts.cols, list.own(list.rows), list.own(list.cols),
                            Memory::host, {.skip_negative_indices = skips});
    };
    const Matrix a = pattern(true).assemble(Vector<double>(local, list.own(list.values)));
    expect_same_matrix(a, kept.whole());
    EXPECT_EQ(a.entries(), kept.whole().entries());
    expect_error("has the row -1", [&] { pattern(false); });
  });
}

/// Blocks of 2 × 2 along a ring of 12 nodes. The elements are dealt to the ranks in turn.
void add_ring(SparseAssembler<double>& assembler, const Context& context, double scale) {
  for (Index element = context.rank(); element < 12; element += context.ranks()) {
    const std::array<Index, 3> nodes{element, -1, (element + 1) % 12};
    std::vector<double> values(36);
    for (Index k = 0; k < 36; ++k) values[k] = scale * static_cast<double>(element * 36 + k);
    assembler.add_blocks(nodes, nodes, values);
  }
}

TEST(SplitAssembly, TakesElementsInOtherRanksRows) {
  on_every_group([&](const Context& context) {
    const AssemblyOptions options{.block_size = 2, .entries_per_row = 6, .skip_negative_indices = true};
    SparseAssembler<double> split(uneven_layout(context, 24, 2), RowLayout::even(context, 24), options);
    SparseAssembler<double> whole(context.local(), 24, 24, options);
    add_ring(split, context, 1);
    add_ring(whole, context.local(), 1);
    Matrix a = split.assemble();
    expect_same_matrix(a, whole.assemble());

    split.freeze();
    add_ring(split, context, 5);
    split.set_zero();
    whole.set_zero();
    add_ring(split, context, -3);
    add_ring(whole, context.local(), -3);
    split.update(a);
    split.update(a);
    expect_same_matrix(a, whole.assemble());

    if (context.ranks() == 1) return;
    if (context.rank() == 0) split.add(22, 10, 7);
    expect_error("the entry (22, 10) is not in the frozen pattern", [&] { split.update(a); });
    split.freeze(false);
    expect_error("its pattern has grown", [&] { split.update(a); });
    expect_same_matrix(a, whole.assemble());
    whole.add(22, 10, 7);
    expect_same_matrix(split.assemble(), whole.assemble());
  });
}

TEST(SplitAssembly, AppliesTheOwnersCallsAndThenEachRanks) {
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::from_local_rows(context, 1);
    SparseAssembler<double> assembler(rows, rows);
    for (Index row = 0; row < rows.rows(); ++row) {
      assembler.insert(row, 0, 10 * context.rank());
      assembler.add(row, 0, 1);
    }
    const int last_writer = std::max(context.ranks() - (is_last(context) ? 2 : 1), 0);
    EXPECT_EQ(own_entries(assembler.assemble()).front(), 10 * last_writer + 1);
  });
}

TEST(SplitAssembly, TakesColumnsBeyond32Bits) {
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::from_local_rows(context, 1);
    const RowLayout cols = RowLayout::from_local_rows(context, std::numeric_limits<LocalIndex>::max());
    const std::array<Index, 1> first{0};
    const std::array last{cols.rows() - 1};
    const auto a = Matrix::from_triplets(rows, cols, first, last, std::array{1.0});
    EXPECT_EQ(a.norm(), context.ranks());
    if (context.rank() == 0 && context.ranks() > 1) {
      EXPECT_THAT(a.ghost_columns(), ::testing::ElementsAre(last[0]));
    }
  });
}

TEST(SplitAssembly, SharesOneRanksFailure) {
  on_every_group([&](const Context& context) {
    const RowLayout rows = RowLayout::from_local_rows(context, 1);
    const std::array<Index, 2> offsets{0, 1};
    const std::array<Index, 1> good{0};
    const std::array<Index, 1> bad{is_last(context) ? 9 : 0};
    const std::array values{1.0};
    const std::string rank = context.ranks() > 1 ? "rank " + std::to_string(context.ranks() - 1) + ": " : "";
    expect_error(rank + "entry 0 has the column 9",
                 [&] { Matrix::from_csr(rows, rows, offsets, bad, values); });
    expect_error(rank + "row offset 0 is 9", [&] {
      Matrix::from_csr(rows, rows, std::array<Index, 2>{bad[0], 1}, good, values);
    });
    expect_error(rank + "entry 0 has the row 9",
                 [&] { Matrix::from_triplets(rows, rows, bad, good, values); });
    expect_error(rank + "entry 0 has the column 9", [&] { TripletPattern(rows, rows, good, bad); });
    with_each_allocation_failing(context, [&] { Matrix::from_triplets(rows, rows, good, good, values); });

    SparseAssembler<double> assembler(rows, rows);
    assembler.add(context.ranks() - 1, 0, 1);
    with_each_allocation_failing(context, [&] { assembler.assemble(); });
    EXPECT_EQ(assembler.assemble().norm(), context.ranks());
    if (context.ranks() == 2)
      expect_error("within a block of size 2",
                   [&] { SparseAssembler<double>(rows, rows, {.block_size = 2}); });
  });
}

TEST(SplitAssembly, NeedsLayoutsOnSeveralRanksAndTakesThemOnOne) {
  on_every_group([&](const Context& context) {
    const std::array<Index, 2> offsets{0, 1};
    const std::array<Index, 1> zero{0};
    std::array values{3.0};
    expect_error("RowLayout", [&] { Matrix::from_csr(context, 1, 1, offsets, zero, values); });
    expect_error("RowLayout", [&] { Matrix::wrap_csr(context, 1, 1, offsets, zero, values); });
    expect_error("RowLayout", [&] { Matrix::from_triplets(context, 1, 1, zero, zero, values); });
    expect_error("RowLayout", [&] { TripletPattern(context, 1, 1, zero, zero); });
    expect_error("RowLayout", [&] { SparseAssembler<double>(context, 1, 1); });

    const RowLayout one = RowLayout::even(context.local(), 1);
    EXPECT_EQ(Matrix::from_csr(one, one, offsets, zero, values).values().sum(), 3);
    EXPECT_EQ(Matrix::from_triplets(one, one, zero, zero, values).values().sum(), 3);
    EXPECT_EQ(
        TripletPattern(one, one, zero, zero).assemble(Vector<double>(context.local(), values)).values().sum(),
        3);
    SparseAssembler<double> assembler(one, one);
    assembler.add(0, 0, 3);
    EXPECT_EQ(assembler.assemble().values().sum(), 3);
  });
}

}  // namespace
}  // namespace resolvent::testing
