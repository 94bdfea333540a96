// Views, users' memory, binding and the log.

#include <algorithm>
#include <thread>

#include "dense/reference.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "resolvent/error.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

using Matrix = DenseMatrix<double>;
using Values = std::vector<double>;

TEST(DenseViews, OverwritingAPartOnOneSideLosesNothingOnTheOther) {
  on_every_device([](const Context& context) {
    for (const Placement placement : placements) {
      for (const auto [row, col, rows, cols] :
           {std::array<Index, 4>{0, 2, 6, 1}, {0, 1, 6, 3}, {2, 1, 3, 3}}) {
        SCOPED_TRACE(to_string(placement));
        const Reference start =
            placement == Placement::fresh ? Reference{6, 5} : random_reference(6, 5, false, 1);
        Reference expected = start;
        auto by_device = matrix_of<double>(context, start, placement, 2);
        auto by_host = matrix_of<double>(context, start, placement, 2);
        by_device.view(row, col, rows, cols).set(9);
        {
          const auto part = by_host.view(row, col, rows, cols).host_overwrite();
          for (Index j = 0; j < cols; ++j) {
            for (Index i = 0; i < rows; ++i) expected(row + i, col + j) = part(i, j) = 9;
          }
        }
        EXPECT_TRUE(is_near(reference_of(by_device), expected, 0));
        EXPECT_TRUE(is_near(reference_of(by_host.duplicate()), expected, 0));
      }
    }
  });
}

TEST(DenseViews, AColumnMovesAlone) {
  on_accelerators([](const Context& context) {
    auto a = matrix_of<double>(context, random_reference(6, 5, false, 1));
    const Tally tally(context);
    a.column(3).scale(2);
    a.host_read();
    EXPECT_EQ(tally.uploaded_bytes(), 48);
    EXPECT_EQ(tally.downloaded_bytes(), 48);
  });
}

TEST(DenseViews, BlocksOfOneMatrixMayBeTheOperandsOfAProduct) {
  on_every_device([](const Context& context) {
    auto a = matrix_of<double>(context, from_rows({{1, 2, 3}, {4, 5, 6}, {7, 8, 10}}));
    a.view(1, 0, 2, 1).multiply(a.view(0, 1, 1, 2), a.view(1, 1, 2, 2), {.alpha = -1, .beta = 1});
    EXPECT_TRUE(is_near(reference_of(a), from_rows({{1, 2, 3}, {4, -3, -6}, {7, -6, -11}}), 0));
    EXPECT_THROW(std::as_const(a).view(0, 0, 1, 1).set(0), AccessError);
  });
}

TEST(DenseMemory, WrappedMemoryIsAlwaysCurrentAndItsPaddingIsUntouched) {
  on_every_device([](const Context& context) {
    Values memory{1, 2, -7, 3, 4};  // The last column has no padding.
    auto a = Matrix::wrap(context, memory.data(), 2, 2, 3, Memory::host);
    const Matrix b = a.duplicate();
    b.multiply(b, a);
    EXPECT_EQ(memory, (Values{7, 10, -7, 15, 22}));
    memory[4] = 1;
    a.values_changed();
    a.copy_from(a.duplicate(Form::transposed));
    EXPECT_EQ(memory, (Values{7, 15, -7, 10, 1}));
  });
}

TEST(DenseMemory, BothSidesAreRightAfterBorrowedMemoryIsHandedBack) {
  on_every_device([](const Context& context) {
    Values memory{1, 2, -7, 3, 4, -7};
    {
      auto a = matrix_of<double>(context, from_rows({{5, 6}, {7, 8}}), Placement::device, 1);
      {
        const Borrowed loan = a.borrow(memory.data(), Memory::host);
        a.shift(10);
      }
      EXPECT_EQ(a.norm_1(), 14);
      EXPECT_TRUE(is_near(reference_of(a), from_rows({{5, 6}, {7, 8}}), 0));
    }
    EXPECT_EQ(memory, (Values{11, 2, -7, 3, 14, -7}));
  });
}

TEST(DenseMemory, AdoptedMemoryIsFreedOnceWhenTheLastViewIsGone) {
  on_every_device([](const Context& context) {
    Values memory{3, 4, 5, 12};
    std::vector<double*> freed;
    {
      const Vector<double> column =
          Matrix::adopt(context, memory.data(), 2, 2, 2, Memory::host, [&](double* data) {
            freed.push_back(data);
          }).column(1);
      EXPECT_EQ(column.norm(), 13);
      EXPECT_TRUE(freed.empty());
    }
    EXPECT_EQ(freed, std::vector{memory.data()});
    EXPECT_THROW(Matrix::adopt(context, memory.data(), 2, 2, 2, Memory::host, nullptr), InputError);
  });
}

TEST(DenseMemory, APinnedMatrixWorksOnBothSides) {
  on_every_device([](const Context& context) {
    auto a = Matrix::pinned(context, 2, 2);
    a.host_modify()(1, 0) = 3;
    a.shift(1);
    EXPECT_TRUE(is_near(reference_of(a), from_rows({{1, 0}, {3, 1}}), 0));
  });
}

TEST(DenseBinding, ABoundMatrixAndWhatIsMadeFromItStayOnTheHost) {
  on_accelerators([](const Context& context) {
    auto a = matrix_of<double>(context, from_rows({{2, 1}, {4, 4}}));
    auto x = placed(context, Values{1, 2}, Placement::device);
    Vector<double> y(context, 2);
    a.bind_to_cpu();
    const Tally tally(context);
    a.multiply(x, y);
    EXPECT_EQ(y.to_host(), (Values{4, 12}));
    const DenseLu<double> lu(a.duplicate());
    lu.solve(y, y);
    EXPECT_EQ(y.to_host(), (Values{1, 2}));
    EXPECT_EQ(lu.inverse().diagonal().to_host(), (Values{1, 0.5}));
    EXPECT_EQ(tally.uploads(), 0);
    EXPECT_EQ(tally.downloads(), 1);
    EXPECT_EQ(tally.allocations(), 0);
  });
}

TEST(DenseBinding, FactorsFromTheDeviceSolveForABoundVector) {
  on_accelerators([](const Context& context) {
    const auto a = matrix_of<double>(context, from_rows({{0, 2}, {2, 1}}));
    for (const auto& factors :
         std::vector<DenseFactorisation<double>>{DenseLu(a), DenseLdlt(a), DenseQr(a)}) {
      Vector<double> x(context, Values{4, 4});
      x.bind_to_cpu();
      const Tally tally(context);
      factors.solve(x, x);
      EXPECT_TRUE(is_near(reference_of(as_matrix(x)), from_rows({{1}, {2}}), 1e-14));
      EXPECT_EQ(tally.uploads(), 0);
    }
  });
}

TEST(DenseThreads, ContextsWithDifferentNumbersOfThreadsWorkAtOnceAndKeepTheirBits) {
  const auto invert = [](int threads) {
    Matrix a(Context::cpu(threads), 150, 150);
    a.set_random(1);
    return reference_of(DenseLu(a).inverse());
  };
  const std::array alone{invert(1), invert(2)};
  const auto repeat = [&](int threads) {
    for (int round = 0; round < 5; ++round) EXPECT_TRUE(invert(threads) == alone[threads - 1]);
  };
  const std::jthread other(repeat, 1);
  repeat(2);
}

TEST(DenseLog, GivesEachOperationItsFlopsAndBytes) {
  on_every_device([](const Context& context) {
    Matrix a(context, 6, 6);
    Matrix b(context, 6, 2);
    Matrix c(context, 6, 2);
    context.start_log();
    a.shift(1);
    a.multiply(b, c);
    DenseLu(a).solve(b, c);
    const Log log = context.stop_log();
    const auto cost = [&](const char* name) {
      const auto entry = std::ranges::find(log.entries, name, &LogEntry::operation);
      return entry == log.entries.end() ? Values{} : Values{entry->flops, entry->bytes};
    };
    EXPECT_EQ(cost("dense shift"), (Values{6, 96}));
    EXPECT_EQ(cost("dense times dense"), (Values{144, 480}));
    EXPECT_EQ(cost("dense LU"), (Values{144, 576}));
    EXPECT_EQ(cost("dense LU solve"), (Values{144, 480}));
  });
}

}  // namespace
}  // namespace resolvent::testing
