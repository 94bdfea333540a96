// Fronts that span many blocks, tiles and windows, with pivots that fail in each way.

#include <gmock/gmock.h>

#include <random>

#include "direct_systems.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class LargeFronts : public ::testing::Test {};
using WideScalars = ::testing::Types<double, std::complex<double>>;
TYPED_TEST_SUITE(LargeFronts, WideScalars);

template <class T>
HostMatrix<T> as_numbered(const Entries<T>& entries) {
  return in_order(entries, natural_order(std::ssize(entries)), natural_order(std::ssize(entries)));
}

/// H D Hᴴ for a random reflection H, and eigenvalues of the given signs.
template <class T>
Entries<T> with_eigenvalues(const std::vector<double>& eigenvalues, unsigned seed) {
  const Index n = std::ssize(eigenvalues);
  const std::vector<T> v = random_values<T>(n, seed);
  double squares = 0;
  double weighted = 0;
  for (Index i = 0; i < n; ++i) {
    squares += std::norm(v[i]);
    weighted += std::norm(v[i]) * eigenvalues[i];
  }
  Entries<T> entries(n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      const double weight =
          4 * weighted / (squares * squares) - 2 * (eigenvalues[i] + eigenvalues[j]) / squares;
      entries[i][j] = v[i] * conjugate_if(true, v[j]) * weight + (i == j ? eigenvalues[i] : 0.0);
    }
  }
  return entries;
}

/// Dense random blocks on the diagonal, each coupled to the last, with nothing on the diagonal itself. An
/// entry within a block is `inner` times as large as one that couples.
template <class T>
Entries<T> hollow_blocks(Index blocks, Index size, double inner, std::optional<bool> is_hermitian) {
  const Index n = blocks * size;
  const std::vector<T> values = random_values<T>(n * n, 3);
  Entries<T> entries(n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) {
      const bool is_inner = i / size == j / size;
      if (!is_inner && i < n - size) continue;
      const double weight = is_inner && i < n - size && (i + j) % 16 != 1 ? inner : 1;
      entries[i][j] = weight * values[i * n + j];
      entries[j][i] = is_hermitian ? conjugate_if(*is_hermitian, entries[i][j]) : weight * values[j * n + i];
    }
  }
  return entries;
}

TYPED_TEST(LargeFronts, GiveTheInertiaOfKnownEigenvalues) {
  on_every_device([](const Context& context) {
    std::mt19937 random(1);
    for (const Index size : {45, 65, 97, 129, 301}) {
      for (const unsigned negative_in_ten : {0, 5, 10}) {
        std::vector<double> eigenvalues(size);
        Inertia inertia;
        double logarithm = 0;
        for (double& eigenvalue : eigenvalues) {
          eigenvalue = std::pow(10.0, -0.03 * static_cast<double>(random() % 100));
          logarithm += std::log(eigenvalue);
          if (random() % 10 < negative_in_ten) eigenvalue *= -1;
          ++(eigenvalue > 0 ? inertia.positive : inertia.negative);
        }
        const auto a = as_numbered(with_eigenvalues<TypeParam>(eigenvalues, size)).on(context);
        SparseFactorisation<TypeParam> factors(
            a, negative_in_ten == 5 ? Preconditioner::ldlt : Preconditioner::cholesky);
        expect_inverts(factors, a);
        EXPECT_EQ(factors.summary().value().inertia, inertia) << size;
        EXPECT_NEAR(factors.log_determinant().logarithm, logarithm, 1e-8) << size;
      }
    }
  });
}

TYPED_TEST(LargeFronts, PivotAndDelayWithNoDiagonal) {
  on_every_device([](const Context& context) {
    for (const double inner : {1.0, 1e-4}) {
      for (const std::optional<bool> is_hermitian : {std::optional<bool>(), {true}, {false}}) {
        SCOPED_TRACE(::testing::PrintToString(std::pair(inner, is_hermitian)));
        const auto a = as_numbered(hollow_blocks<TypeParam>(3, 139, inner, is_hermitian)).on(context);
        SparseFactorisation<TypeParam> factors(a, is_hermitian ? Preconditioner::ldlt : Preconditioner::lu,
                                               {.ordering = Ordering::natural});
        expect_inverts(factors, a, 1e-7);
      }
    }
  });
}

// No pivot lies within a block: each unknown is coupled strongly only to one that is far from it.
TYPED_TEST(LargeFronts, FindPivotsBeyondTheirBlocks) {
  constexpr Index half = 150;
  const std::vector<TypeParam> values = random_values<TypeParam>(4 * half * half, 4);
  Entries<TypeParam> entries(2 * half);
  for (Index i = 0; i < 2 * half; ++i) {
    for (Index j = 0; j < i; ++j)
      entries[i][j] = entries[j][i] = i == j + half ? 1 : 1e-5 * values[2 * half * i + j];
  }
  on_every_device([&](const Context& context) {
    const auto a = as_numbered(entries).on(context);
    for (const Preconditioner kind : {Preconditioner::ldlt, Preconditioner::lu}) {
      SparseFactorisation<TypeParam> factors(a, kind, {.ordering = Ordering::natural});
      expect_inverts(factors, a);
    }
  });
}

// Each pivot on the diagonal is good enough by itself, and multiplies the last column by nine.
TYPED_TEST(LargeFronts, TightenTheirPivotsWhereOneColumnGrows) {
  on_every_device([](const Context& context) {
    for (const Index before : {0, 100}) {
      const Index size = before + 28;
      Entries<TypeParam> entries(size);
      for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j < size; ++j) entries[i][j] = i == j ? 0.125 : j >= before && j < i ? -1 : 0;
        if (i >= before) entries[i][size - 1] = 1;
      }
      const auto a = as_numbered(entries).on(context);
      SparseFactorisation<TypeParam> factors(a, Preconditioner::lu, {.ordering = Ordering::natural});
      expect_inverts(factors, a);
    }
  });
}

TYPED_TEST(LargeFronts, NameWhereTheyFailAndThenTakeNewValues) {
  using Failure = FactorisationError::Cause;
  constexpr Index size = 150;
  constexpr Index bad = 101;
  const Entries<TypeParam> good = with_eigenvalues<TypeParam>(std::vector<double>(size, 1), 2);
  on_every_device([&](const Context& context) {
    const auto expect = [&](Preconditioner kind, const Entries<TypeParam>& entries, Failure cause) {
      auto a = as_numbered(entries).on(context);
      SparseFactorisation<TypeParam> factors(a, kind, {.ordering = Ordering::natural});
      EXPECT_THAT([&] { factors.factor(); },
                  ::testing::Throws<FactorisationError>(::testing::AllOf(
                      ::testing::Property(&FactorisationError::cause, cause),
                      ::testing::Property(&FactorisationError::column, ::testing::AnyOf(bad - 1, bad)))));
      std::ranges::copy(as_numbered(good).values, a.values().host_modify().begin());
      expect_inverts(factors, a);
    };
    Entries<TypeParam> entries = good;
    entries[bad][bad] = -1;
    expect(Preconditioner::cholesky, entries, Failure::not_positive_definite);
    for (Index i = 0; i < size; ++i) {
      for (const Index twin : {bad - 1, bad})
        entries[i][twin] = entries[twin][i] = i == bad - 1 || i == bad ? 1 : 0;
    }
    for (const Preconditioner kind : {Preconditioner::cholesky, Preconditioner::ldlt, Preconditioner::lu})
      expect(kind, entries, Failure::zero_pivot);
  });
}

// [D G; Gᵀ 0] for a grid's gradient G, and barrier weights D that spread over 24 orders.
TEST(InteriorPoint, LateStepsKeepTheirInertiaAndTheirDigits) {
  constexpr Index side = 24;
  constexpr Index cells = side * side;
  std::mt19937 random(7);
  Entries<double> entries(3 * cells);
  for (Index edge = 0; edge < 2 * cells; ++edge) {
    entries[edge][edge] = std::pow(10.0, static_cast<double>(random() % 2401) / 100 - 12);
    const Index cell = edge % cells;
    const bool is_across = edge < cells;
    entries[edge][2 * cells + cell] = entries[2 * cells + cell][edge] = 1;
    const Index next = cell + (is_across ? 1 : side);
    if (is_across ? next % side != 0 : next < cells)
      entries[edge][2 * cells + next] = entries[2 * cells + next][edge] = -1;
  }
  const auto host = in_order(entries, shuffled_order(3 * cells), shuffled_order(3 * cells));
  const std::vector<double> b = random_values<double>(host.rows(), 1);
  const auto solution_on = [&](const Context& context, Preconditioner kind) {
    SparseFactorisation<double> factors(host.on(context), kind);
    if (kind == Preconditioner::ldlt) {
      EXPECT_EQ(factors.summary().value().inertia, (Inertia{2 * cells, cells}));
    }
    EXPECT_EQ(factors.log_determinant().sign, 1);
    Vector<double> x(context, host.rows());
    factors.solve(Vector<double>(context, b), x);
    return x.to_host();
  };
  const std::vector<double> expected = solution_on(Context::cpu(), Preconditioner::lu);
  const double size = std::abs(std::ranges::max(expected, {}, [](double value) { return std::abs(value); }));
  on_every_device([&](const Context& context) {
    for (const Preconditioner kind : {Preconditioner::ldlt, Preconditioner::lu}) {
      const std::vector<double> found = solution_on(context, kind);
      for (Index i = 0; i < host.rows(); ++i) ASSERT_NEAR(found[i], expected[i], 1e-9 * size);
    }
  });
}

/// A cube's second differences.
Entries<double> cube(Index side) {
  Entries<double> entries(side * side * side);
  for (Index own = 0; own < std::ssize(entries); ++own) {
    entries[own][own] = 6;
    for (const Index step : {Index{1}, side, side * side}) {
      if (own / step % side > 0) entries[own][own - step] = entries[own - step][own] = -1;
    }
  }
  return entries;
}

// The optimal control of diffusion. The states' diagonal is too small for a pivot, but not negligible, so
// balancing alone would have half of the pivots delayed.
TEST(InteriorPoint, FillDoesNotSwellWithSmallWeights) {
  const Entries<double> diffusion = cube(12);
  const Index cells = std::ssize(diffusion);
  Entries<double> entries(3 * cells);
  for (Index cell = 0; cell < cells; ++cell) {
    entries[cell][cell] = 0.01;
    entries[cells + cell][cells + cell] = std::pow(10.0, cell * 7 % 5 + 1);
    entries[cells + cell][2 * cells + cell] = entries[2 * cells + cell][cells + cell] = -1;
    for (const auto& [other, value] : diffusion[cell])
      entries[2 * cells + cell][other] = entries[other][2 * cells + cell] = value;
  }
  const auto host = as_numbered(entries);
  const Index on_cpu = SparseFactorisation<double>(host.on(Context::cpu()), Preconditioner::ldlt).entries();
  on_accelerators([&](const Context& context) {
    auto a = host.on(context);
    SparseFactorisation<double> factors(a, Preconditioner::ldlt);
    expect_inverts(factors, a, 1e-6);
    EXPECT_LE(factors.entries(), 1.2 * on_cpu);
    EXPECT_EQ(factors.summary().value().inertia, (Inertia{2 * cells, cells}));
    a.scale(2);
    const Tally tally(context);
    factors.factor();
    EXPECT_EQ(tally.allocations(), 0);
  });
}

TEST(FrontMemory, PeaksBelowHalfAsMuchAgainAsTheFactorsAndTheMatrix) {
  const auto host = as_numbered(cube(32));
  on_accelerators([&](const Context& shared) {
    const Context context = shared.device() == Device::gpu ? Context::gpu() : Context::simulated();
    const auto a = host.on(context);
    SparseFactorisation<double> factors(a, Preconditioner::cholesky);
    const Vector<double> known(context, random_values<double>(a.rows(), 1));
    Vector<double> b(context, a.rows());
    Vector<double> x(context, a.rows());
    a.multiply(known, b);
    factors.solve(b, x);
    EXPECT_LE(context.counters().peak_bytes_in_use,
              1.5 * (8 * factors.summary().value().entries + 12 * a.entries()));
    x.axpy(-1, known);
    EXPECT_LE(x.norm_infinity(), 1e-11);
  });
}

TEST(Refactoring, RepeatsItsBitsAndAllocatesNothing) {
  on_accelerators([](const Context& context) {
    for (const Preconditioner kind : {Preconditioner::cholesky, Preconditioner::ldlt, Preconditioner::lu}) {
      auto a =
          (kind == Preconditioner::cholesky ? dominant_matrix<double>(stencil(60, 60), Symmetry::hermitian)
                                            : saddle_point<double>(40, 1e-3, true))
              .on(context);
      const Vector<double> b(context, random_values<double>(a.rows(), 1));
      Vector<double> x(context, a.rows());
      SparseFactorisation<double> factors(a, kind);
      factors.solve(b, x);
      const std::vector<double> first = x.to_host();
      a.scale(0.25);
      const Tally tally(context);
      factors.solve(b, x);
      EXPECT_EQ(tally.allocations(), 0) << to_string(kind);
      x.scale(0.25);
      EXPECT_EQ(x.to_host(), first) << to_string(kind);
    }
  });
}

TEST(Refactoring, FindsNewPivotsWhenTheOldOnesHaveGoneBad) {
  on_every_device([](const Context& context) {
    for (const Preconditioner kind : {Preconditioner::ldlt, Preconditioner::lu}) {
      auto a = saddle_point<double>(30, 1, true).on(context);
      SparseFactorisation<double> factors(a, kind);
      for (const double epsilon : {1.0, 1e-12, 1e3, 1e-5}) {
        std::ranges::copy(saddle_point<double>(30, epsilon, true).values, a.values().host_modify().begin());
        expect_inverts(factors, a, epsilon > 1 ? 1e-6 : 1e-7);  // The condition grows as ε².
      }
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
