#include <gmock/gmock.h>

#include "backend/cpu/cpu_backend.hpp"
#include "core/internals.hpp"
#include "resolvent/sparse_operations.hpp"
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
      for (const SparseFormat format : {SparseFormat::ell, SparseFormat::csr, SparseFormat::sliced_ell}) {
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
    EXPECT_EQ(values_per_row(SparseFormat::sliced_ell), 3);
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
