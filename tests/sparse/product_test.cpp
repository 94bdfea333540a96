#include <gmock/gmock.h>

#include <cmath>

#include "backend/cpu/cpu_backend.hpp"
#include "core/internals.hpp"
#include "resolvent/sparse_operations.hpp"
#include "sparse/product/sparse_operator.hpp"
#include "sparse/sparse_storage.hpp"
#include "support/devices.hpp"
#include "support/host_matrix.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class Product : public ::testing::Test {};
TYPED_TEST_SUITE(Product, Scalars);

template <class T>
std::vector<T> product(const SparseMatrix<T>& a, const std::vector<T>& x) {
  Vector<T> y = poisoned<T>(a.context(), a.rows());
  a.multiply(Vector<T>(a.context(), x), y);
  return y.to_host();
}

/// Returns whether the matrix was packed.
template <class T>
bool check_both_forms(const Context& context, const HostPattern& pattern) {
  const auto host = with_random_values<T>(pattern);
  const auto x = random_values<T>(host.cols, 2);
  const SparseMatrix<T> a = host.on(context);
  const std::vector<T> from_csr = product(a, x);
  expect_product(host, x, from_csr);
  const bool packed = a.pack();
  EXPECT_TRUE(product(a, x) == from_csr) << "packing changed the bits";
  return packed;
}

TYPED_TEST(Product, MatchesNaiveCodeOnEveryPattern) {
  on_every_device([](const Context& context) {
    for (const auto& [name, pattern] : varied_patterns()) {
      SCOPED_TRACE(name);
      check_both_forms<TypeParam>(context, pattern);
    }
  });
}

// A GPU packs only where rows are enough to fill it with a lane each.
TYPED_TEST(Product, IsPackedWhereTheStructureSavesBytes) {
  on_every_device([](const Context& context) {
    const int rows = context.device() == Device::gpu ? 90'000 : 3000;
    EXPECT_TRUE(check_both_forms<TypeParam>(context, stencil(50, rows / 50)));
    EXPECT_TRUE(check_both_forms<TypeParam>(context, with_row_of_length(stencil(50, rows / 50), 77, 3000)));
    EXPECT_TRUE(check_both_forms<TypeParam>(context, scattered(rows, rows, 6, 9, 2000)));
    for (int size = 2; size <= 5; ++size) {
      SCOPED_TRACE(size);
      const int blocks = rows / size;
      EXPECT_TRUE(
          check_both_forms<TypeParam>(context, blocked(scattered(blocks, 99'000, 3, 3, 99'000), size, size)));
    }
  });
}

TEST(RowPlan, KeepsTheSlowestWarpShort) {
  const auto lanes_and_pieces = [](const HostPattern& pattern) {
    const auto a = with_random_values<double>(pattern).on(Context::simulated());
    const detail::RowPlan& plan = detail::Internals::implementation(a)->plan();
    return std::pair(plan.lanes_per_row, plan.pieces.size() > 0);
  };
  HostPattern grid = stencil(9, 9);
  EXPECT_EQ(lanes_and_pieces(grid), std::pair(1, false));
  EXPECT_EQ(lanes_and_pieces(with_row_of_length(grid, 5, 300)), std::pair(int{detail::warp_size}, false));
  EXPECT_EQ(lanes_and_pieces(with_row_of_length(grid, 5, 30'000)), std::pair(1, true));
  EXPECT_EQ(lanes_and_pieces(with_row_of_length(stencil(40, 40), 5, 300)), std::pair(1, true));
  HostPattern heavy = stencil(1, 40);
  for (Index row = 0; row < 40; ++row) heavy = with_row_of_length(heavy, row, 66'000);
  EXPECT_TRUE(lanes_and_pieces(heavy).second);
  for (Index row = 0; row < 8; ++row) grid = with_row_of_length(grid, row, 250);
  EXPECT_GE(lanes_and_pieces(grid).first, 4);
}

TEST(Packing, IsSkippedWhereItWouldNotPay) {
  on_every_device([](const Context& context) {
    EXPECT_FALSE(with_random_values<double>(scattered(3000, 900'000, 30, 32, 900'000)).on(context).pack());
    EXPECT_FALSE(with_random_values<double>(scattered(40, 999, 300, 600, 999)).on(context).pack());
  });
}

TYPED_TEST(Product, MatchesNaiveCodeInEveryFormat) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const auto& [name, pattern] : varied_patterns()) {
      SCOPED_TRACE(name);
      auto host = with_random_values<T>(pattern);
      const auto x = random_values<T>(host.cols, 2);
      SparseMatrix<T> a = host.on(context);
      for (const SparseFormat format : {SparseFormat::ell, SparseFormat::csr, SparseFormat::sell}) {
        a.set_format(format);
        EXPECT_EQ(a.pack(), format != SparseFormat::csr && host.entries() > 0);
        a.scale(2);
        for (T& value : host.values) value *= 2;
        expect_product(host, x, product(a, x));
      }
    }
  });
}

TEST(Packing, PadsEllToTheLongestRowAndSlicedEllToTheLongestInASlice) {
  on_every_device([](const Context& context) {
    const auto host = with_random_values<double>(with_row_of_length(scattered(3200, 3200, 2, 2, 50), 9, 100));
    const auto values_per_row = [&](SparseFormat format) {
      auto a = host.on(context);
      const Index before = context.counters().bytes_in_use;
      a.set_format(format);
      return (context.counters().bytes_in_use - before) / a.rows() / Index{sizeof(double) + 2};
    };
    EXPECT_EQ(values_per_row(SparseFormat::csr), 0);
    const int padding = detail::warp_size * (100 - 2);  // In the one slice that has the long row.
    EXPECT_EQ(values_per_row(SparseFormat::sell), std::lround(2 + padding / 3200.0));
    EXPECT_EQ(values_per_row(SparseFormat::ell), 100);
  });
}

TYPED_TEST(Product, HasTheSameBitsWithEveryInstructionSet) {
  using detail::InstructionSet;
  for (const auto& [name, pattern] : varied_patterns()) {
    const auto host = with_random_values<TypeParam>(pattern);
    const auto x = random_values<TypeParam>(host.cols, 2);
    const auto expected = product(host.on(Context::cpu(1)), x);
    for (const InstructionSet set : {InstructionSet::baseline, InstructionSet::avx2}) {
      if (set > detail::best_instruction_set()) continue;
      const auto a = host.on(detail::Internals::context(std::make_shared<detail::CpuBackend>(3, set)));
      a.pack();
      EXPECT_TRUE(product(a, x) == expected) << name << ", " << to_string(set);
    }
  }
}

/// Every kind of slice, and rows of several lanes, with enough rows for the device to take columns in panels.
std::vector<NamedPattern> patterns_for_panels(const Context& context) {
  if (context.device() != Device::gpu) return varied_patterns();
  return {{"stencil with a long row", with_row_of_length(stencil(311, 299), 77, 3000)},
          {"uneven rows", scattered(70'001, 70'001, 0, 12, 2000)},
          {"32-bit offsets", scattered(70'001, 150'000, 5, 8, 150'000)},
          {"blocks of 3", blocked(scattered(24'001, 24'001, 3, 4, 500), 3, 3)},
          {"a long row in pieces, and several lanes",
           with_row_of_length(scattered(9001, 9001, 20, 70, 900), 5, 2700)},
          {"a warp for each row", with_row_of_length(scattered(9001, 9001, 20, 70, 900), 5, 700)}};
}

template <class T>
DenseMatrix<T> random_panel(const Context& context, Index rows, Index cols, unsigned seed) {
  DenseMatrix<T> panel(context, rows, cols, rows + seed);
  panel.set_random(seed);
  return panel;
}

template <class T>
void expect_columns_as_if_alone(const SparseMatrix<T>& a, Index columns, T alpha, T beta) {
  const auto x = random_panel<T>(a.context(), a.cols(), columns, 1);
  auto together = random_panel<T>(a.context(), a.rows(), columns, 2);
  auto alone = together.duplicate();
  a.multiply(x, together, {.alpha = alpha, .beta = beta});
  for (Index j = 0; j < columns; ++j) {
    Vector<T> y = alone.column(j);
    a.multiply(x.column(j), y, {.alpha = alpha, .beta = beta});
    ASSERT_TRUE(together.column(j).to_host() == y.to_host()) << "column " << j << " of " << columns;
  }
}

TYPED_TEST(Product, GivesEachColumnOfAPanelTheBitsOfASingleProduct) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const auto& [name, pattern] : patterns_for_panels(context)) {
      SCOPED_TRACE(name);
      SparseMatrix<T> a = with_random_values<T>(pattern).on(context);
      expect_columns_as_if_alone<T>(a, 4, 1, 1);
      expect_columns_as_if_alone<T>(a, 16, 1, 0);
      expect_columns_as_if_alone<T>(a, 3, 1, 0);
      a.set_format(SparseFormat::csr);
      expect_columns_as_if_alone<T>(a, 19, scalar<T>(2, 1), scalar<T>(-3, 2));
      a.set_format(SparseFormat::sell);
      expect_columns_as_if_alone<T>(a, 5, scalar<T>(2, 1), 0);
    }
  });
}

TYPED_TEST(Product, ReadsTheMatrixOnceForAPanel) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a =
        with_random_values<T>(stencil(50, context.device() == Device::gpu ? 4000 : 40)).on(context);
    ASSERT_TRUE(a.pack());
    const auto matrix_bytes = [&](Index columns) {
      const auto x = random_panel<T>(context, a.cols(), columns, 1);
      auto y = random_panel<T>(context, a.rows(), columns, 2);
      context.start_log();
      a.multiply(x, y);
      return context.stop_log().total.bytes - 2.0 * static_cast<double>(a.rows() * columns) * sizeof(T);
    };
    const double once = matrix_bytes(1);
    EXPECT_GT(once, 0);
    EXPECT_EQ(matrix_bytes(2), once);
    EXPECT_EQ(matrix_bytes(16), once);
    EXPECT_EQ(matrix_bytes(17), 2 * once);
  });
}

/// Bit j of `stops` says that column j has stopped.
template <class T>
void check_stops_and_dots(const Context& context, const HostPattern& pattern, int columns, unsigned stops) {
  using V = detail::Native<T>;
  using Dots = detail::Dots<V>;
  const auto a = with_random_values<T>(pattern).on(context);
  const auto x = random_panel<T>(context, a.cols(), columns, 1);
  const auto u = random_panel<T>(context, a.rows(), columns, 2);
  auto y = random_panel<T>(context, a.rows(), columns, 3);
  const auto before = y.duplicate();

  detail::Backend& backend = detail::backend_of(context);
  const detail::Mailbox<int> stopped(backend, columns);
  for (int j = 0; j < columns; ++j) stopped[j] = static_cast<int>(stops >> j & 1);
  const detail::Mailbox<Dots> room(backend, Index{backend.max_teams()} * columns);
  int teams = 0;
  {
    auto& storage = *detail::Internals::implementation(a);
    const auto values = storage.read_values();
    const auto csr = storage.csr(values);
    const detail::SparseOperator<V> matrix(backend, csr, storage.plan(), storage.packed(csr), columns);
    const auto x_guard = x.device_read();
    const auto u_guard = u.device_read();
    const auto y_guard = y.device_modify();
    teams =
        matrix
            .apply_with_dots(
                {reinterpret_cast<const V*>(x_guard.data()), x.leading_dimension(), columns},
                {reinterpret_cast<V*>(y_guard.data()), y.leading_dimension(), columns},
                {{reinterpret_cast<const V*>(u_guard.data()), u.leading_dimension(), columns}, room.data()},
                {stopped.data(), 1})
            .count;
    backend.wait();
  }

  for (int j = 0; j < columns; ++j) {
    SCOPED_TRACE(j);
    const std::vector<T> found = y.column(j).to_host();
    ASSERT_TRUE(found == (stopped[j] != 0 ? before.column(j).to_host() : product(a, x.column(j).to_host())));
    if (stopped[j] != 0) continue;
    const std::vector<T> partner = u.column(j).to_host();
    Exact cross = 0;
    long double square = 0;
    for (Index row = 0; row < a.rows(); ++row) {
      cross += std::conj(exact(partner[row])) * exact(found[row]);
      square += std::norm(exact(found[row]));
    }
    const Dots dots = detail::cpu::Team::total(room.data() + j * teams, teams);
    using WideScalar = std::conditional_t<is_complex<T>, std::complex<double>, double>;
    EXPECT_LE(std::abs(exact(std::bit_cast<WideScalar>(dots.cross)) - cross), 1e-12 * square);
    EXPECT_LE(std::abs(dots.square - square), 1e-12 * square);
  }
}

TYPED_TEST(Product, LeavesStoppedColumnsAloneAndGivesTheOthersTheirDots) {
  on_every_device([](const Context& context) {
    const int scale = context.device() == Device::gpu ? 60 : 1;
    for (const HostPattern& pattern :
         {with_row_of_length(stencil(37, 41 * scale), 77, 700), scattered(151 * scale, 900, 20, 70, 900)}) {
      check_stops_and_dots<TypeParam>(context, pattern, 4, 0b0001);
      check_stops_and_dots<TypeParam>(context, pattern, 16, 0b0000'1000'0100'0010);
      check_stops_and_dots<TypeParam>(context, pattern, 19, 0b000'0001'0011'1111'1111);  // All of one panel.
    }
  });
}

// The plan gives each row a warp. A panel's product keeps to that, and a single one gives short rows a lane.
TYPED_TEST(Product, GivesShortRowsAmongWideOnesTheBitsOfAWholeWarp) {
  using T = TypeParam;
  on_accelerators([](const Context& context) {
    const int rows = context.device() == Device::gpu ? 9000 : 150;
    const HostPattern pattern = with_row_of_length(scattered(rows, 400, 0, 10, 400), 4, 300);
    SparseMatrix<T> a = with_random_values<T>(pattern).on(context);
    ASSERT_EQ(detail::Internals::implementation(a)->plan().lanes_per_row, detail::warp_size);
    check_both_forms<T>(context, pattern);
    expect_columns_as_if_alone<T>(a, 16, scalar<T>(2, 1), scalar<T>(-3, 2));
    check_stops_and_dots<T>(context, pattern, 1, 0);
  });
}

TEST(Product, KeepsANaNToTheRowsAndTheColumnThatUseIt) {
  on_every_device([](const Context& context) {
    const auto a = with_random_values<double>(stencil(40, 2000)).on(context);
    ASSERT_TRUE(a.pack());
    auto x = random_panel<double>(context, a.cols(), 16, 1);
    x.host_modify()(79, 3) = not_a_number<double>();  // Row 80 has padding where it would use this entry.
    DenseMatrix<double> y(context, a.rows(), 16);
    a.multiply(x, y);
    for (int j = 0; j < 16; ++j) {
      EXPECT_EQ(std::ranges::count_if(y.column(j).to_host(), [](double entry) { return std::isnan(entry); }),
                j == 3 ? 4 : 0);
    }
  });
}

TYPED_TEST(Product, SeesEveryKindOfChangeToTheValues) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    auto host = with_random_values<T>(stencil(30, 30));
    const auto x = random_values<T>(host.cols, 2);
    std::vector<T> users = host.values;
    auto a = SparseMatrix<T>::wrap_csr(context, host.rows(), host.cols, host.offsets, host.columns, users);
    const auto check = [&] {
      expect_product(host, x, product(a, x));
      ASSERT_TRUE(a.pack());
      expect_product(host, x, product(a, x));
    };
    check();

    a.values().host_modify()[7] = host.values[7] = scalar<T>(100, -3);
    check();

    a.values().scale(2);
    for (T& value : host.values) value *= 2;
    check();
    EXPECT_TRUE(users == host.values);

    users[11] = host.values[11] = scalar<T>(-50, 1);
    a.values_changed();
    check();
  });
}

TEST(Product, OfATemporaryResultRefreshesThatToo) {
  on_every_device([](const Context& context) {
    auto a = with_random_values<double>(stencil(5, 5)).on(context);
    auto gram = multiply(a, transpose(a));
    const double before = gram.norm();
    a.scale(2);
    gram.refresh();
    EXPECT_EQ(gram.norm(), 4 * before);
  });
}

TEST(Product, LeavesOutEntriesOfXThatARowDoesNotUse) {
  on_every_device([](const Context& context) {
    const auto host = with_random_values<double>(stencil(40, 40));
    auto x = random_values<double>(host.cols, 2);
    x[79] = not_a_number<double>();  // Row 80 starts a line of the grid, so it lacks this neighbour.
    const auto a = host.on(context);
    ASSERT_TRUE(a.pack());
    EXPECT_EQ(std::ranges::count_if(product(a, x), [](double y) { return std::isnan(y); }), 4);
  });
}

TEST(Product, CopiesAndAllocatesNothingOnceWarm) {
  on_accelerators([](const Context& context) {
    const auto a = with_random_values<double>(stencil(30, 30)).on(context);
    const Vector<double> x(context, random_values<double>(a.cols(), 2));
    Vector<double> y(context, a.rows());
    for (int call = 0; call < 20; ++call) a.multiply(x, y);
    const Tally tally(context);
    a.multiply(x, y);
    EXPECT_EQ(tally.uploads() + tally.downloads() + tally.allocations() + tally.waits(), 0);
  });
}

TEST(Product, RefusesOperandsThatDoNotFit) {
  const Context context = Context::simulated();
  const auto a = with_random_values<double>(stencil(3, 3)).on(context);
  Vector<double> x(context, 9);
  Vector<double> shorter(context, 8);
  Vector<double> foreign(Context::cpu(), 9);
  EXPECT_THROW(a.multiply(shorter, x), InputError);
  EXPECT_THROW(a.multiply(x, shorter), InputError);
  EXPECT_THROW(a.multiply(foreign, x), InputError);
  EXPECT_THROW(a.multiply(x, x), AccessError);
  EXPECT_THROW(a.multiply(x, a.output_vector(), {.columns = ColumnRange{0, 1}}), InputError);
}

TYPED_TEST(Product, DiagonalAddsUpRepeatedEntries) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const auto& named : varied_patterns()) {
      const auto host = with_random_values<T>(named.pattern);
      std::vector<Exact> expected(std::min(host.rows(), host.cols));
      host.for_each_entry([&](Index row, Index k) {
        if (host.columns[k] == row) expected[row] += exact(host.values[k]);
      });
      const std::vector<T> found = host.on(context).diagonal().to_host();
      ASSERT_EQ(found.size(), expected.size()) << named.name;
      for (std::size_t i = 0; i < found.size(); ++i) {
        ASSERT_LE(std::abs(exact(found[i]) - expected[i]), 64 * roundoff<T>) << named.name << ", row " << i;
      }
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
