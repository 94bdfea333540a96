// LU, Cholesky and LDLᵀ, on matrices whose solution, inertia or determinant is known beforehand.

#include <gmock/gmock.h>

#include "direct_systems.hpp"
#include "resolvent/solver.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class CompleteFactors : public ::testing::Test {};
TYPED_TEST_SUITE(CompleteFactors, Scalars);

TYPED_TEST(CompleteFactors, SolveSaddlePointsAndGiveTheirInertia) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const double epsilon : {1.0, 1e-6}) {
      for (const bool is_hermitian : {true, false}) {
        const auto a = saddle_point<T>(12, epsilon, is_hermitian).on(context);
        for (const std::optional<Ordering> ordering : {std::optional<Ordering>(), {Ordering::natural}}) {
          SparseFactorisation<T> ldlt(a, Preconditioner::ldlt, {.ordering = ordering});
          SparseFactorisation<T> lu(a, Preconditioner::lu, {.ordering = ordering});
          expect_inverts(ldlt, a);
          expect_inverts(lu, a);
          const bool has_inertia = is_hermitian || std::is_floating_point_v<T>;
          EXPECT_EQ(ldlt.summary().value().inertia,
                    has_inertia ? std::optional(Inertia{144, 144}) : std::nullopt);
          EXPECT_NEAR(ldlt.log_determinant().logarithm, lu.log_determinant().logarithm, 1e-6);
          EXPECT_LE(std::abs(ldlt.log_determinant().sign - lu.log_determinant().sign), 1e-5);
        }
      }
    }
  });
}

TYPED_TEST(CompleteFactors, CountTheEigenvaluesOfAGridBelowAShift) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    constexpr int side = 14;
    const HostPattern grid = stencil(side, side);
    const double angle = std::acos(-1.0) / (side + 1);
    for (const double shift : {-0.5, 0.25, 2.125, 3.875, 6.5, 8.25}) {
      HostMatrix<T> a{grid};
      grid.for_each_entry([&](Index row, Index k) {
        a.values.push_back(scalar<T>(grid.columns[k] == row ? 4 - shift : -1));
      });
      Inertia inertia;
      double logarithm = 0;
      for (int i = 1; i <= side; ++i) {
        for (int j = 1; j <= side; ++j) {
          const double eigenvalue = 4 - shift - 2 * std::cos(i * angle) - 2 * std::cos(j * angle);
          ++(eigenvalue > 0 ? inertia.positive : inertia.negative);
          logarithm += std::log(std::abs(eigenvalue));
        }
      }
      const bool is_definite = inertia.positive == 0 || inertia.negative == 0;
      SparseFactorisation<T> factors(a.on(context),
                                     is_definite ? Preconditioner::cholesky : Preconditioner::ldlt);
      EXPECT_EQ(factors.summary().value().inertia, inertia);
      EXPECT_NEAR(factors.log_determinant().logarithm, logarithm, 1e-8);
      EXPECT_LE(std::abs(factors.log_determinant().sign - scalar<T>(inertia.negative % 2 == 0 ? 1 : -1)),
                1e-6);
    }
  });
}

TYPED_TEST(CompleteFactors, HaveTrianglesWhoseProductIsTheMatrix) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = saddle_point<T>(7, 1e-5, true);
    const auto x = random_values<T>(a.rows(), 2);
    const std::vector<Exact> expected = a.times(x);
    for (const Preconditioner kind : {Preconditioner::lu, Preconditioner::ldlt}) {
      const auto [lower, upper, rows, columns] = SparseFactorisation<T>(a.on(context), kind).triangles();
      std::vector<T> moved(a.rows());
      for (Index i = 0; i < a.rows(); ++i) moved[columns[i]] = x[i];
      Vector<T> half(context, a.rows()), whole(context, a.rows());
      upper.multiply(Vector<T>(context, moved), half);
      lower.multiply(half, whole);
      const std::vector<T> found = whole.to_host();
      for (Index i = 0; i < a.rows(); ++i)
        ASSERT_LE(std::abs(exact(found[rows[i]]) - expected[i]), 1e5 * roundoff<T>);
    }
  });
}

TEST(CompleteFill, FindShuffledRowsWithNoMoreFillWhateverTheirUnits) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(30, 30), Symmetry::none);
    const Index plain = SparseFactorisation<double>(a.on(context), Preconditioner::lu).entries();
    auto shuffled = in_order(entries_of(a), shuffled_order(900), natural_order(900));
    const auto on_device = shuffled.on(context);
    SparseFactorisation<double> factors(on_device, Preconditioner::lu);
    expect_inverts(factors, on_device);
    EXPECT_LE(
        SparseFactorisation<double>(on_device, Preconditioner::lu, {.ordering = Ordering::amd}).entries(),
        1.2 * plain);
    shuffled.for_each_entry([&](Index row, Index k) {
      shuffled.values[k] *= std::pow(10.0, row * 7 % 31 - shuffled.columns[k] * 11 % 29);
    });
    EXPECT_LE(SparseFactorisation<double>(shuffled.on(context), Preconditioner::lu).summary().value().entries,
              1.2 * factors.summary().value().entries);
  });
}

TEST(CompleteFill, KeepTheirFillUnderAConstraintOnAllUnknowns) {
  on_every_device([](const Context& context) {
    const HostPattern grid = stencil(40, 40);
    Entries<double> entries(1601);
    grid.for_each_entry([&](Index row, Index k) {
      entries[row][grid.columns[k]] -= 1;
      entries[row][row] += 1;
      entries[row][1600] = entries[1600][row] = 1;
    });
    const auto a = in_order(entries, shuffled_order(1601), shuffled_order(1601)).on(context);
    const Index unconstrained =
        SparseFactorisation<double>(dominant_matrix<double>(grid, Symmetry::none).on(context),
                                    Preconditioner::lu)
            .entries();
    for (const Preconditioner kind : {Preconditioner::lu, Preconditioner::ldlt}) {
      SparseFactorisation<double> factors(a, kind);
      expect_inverts(factors, a);
      EXPECT_LE(factors.entries(), 1.3 * unconstrained);
    }
  });
}

// The entries 1 + ε and 1 − ε have different exponents, which must not add up across the grid.
TEST(CompleteFill, CentralDifferencesStayStable) {
  on_every_device([](const Context& context) {
    const HostPattern grid = stencil(70, 70);
    for (const double diffusion : {0.03, 1e-3}) {
      HostMatrix<double> a{grid};
      grid.for_each_entry([&](Index row, Index k) {
        const Index column = grid.columns[k];
        a.values.push_back(column == row ? 4 * diffusion : (column > row ? 1 : -1) - diffusion);
      });
      const auto own = a.on(context);
      SparseFactorisation<double> factors(own, Preconditioner::lu);
      expect_inverts(factors, own);
    }
  });
}

// Pivots from a Laplacian's neighbours, each good enough by itself, would march across the grid and grow.
TEST(CompleteFill, PivotsTightenWhereEntriesGrow) {
  on_every_device([](const Context& context) {
    const HostPattern grid = stencil(60, 60);
    const Index n = grid.rows();
    Entries<double> entries(3 * n);
    grid.for_each_entry([&](Index row, Index k) {
      entries[row][2 * n + grid.columns[k]] = entries[2 * n + row][grid.columns[k]] =
          grid.columns[k] == row ? 4 : -1;
      entries[row][row] = 1;
      entries[n + row][n + row] = 100;
      entries[n + row][2 * n + row] = entries[2 * n + row][n + row] = -1;
    });
    const auto a = in_order(entries, natural_order(3 * n), natural_order(3 * n)).on(context);
    SparseFactorisation<double> factors(a, Preconditioner::lu);
    expect_inverts(factors, a);
  });
}

TEST(CompleteFill, DenseRowsHideNoAsymmetry) {
  on_every_device([](const Context& context) {
    constexpr Index size = 4000;
    Entries<float> entries(size);
    for (Index i = 0; i < size; ++i) entries[i][i] = entries[i][0] = entries[0][i] = 1;
    entries[0][7] = 1.01F;
    SparseFactorisation<float> factors(
        in_order(entries, natural_order(size), natural_order(size)).on(context), Preconditioner::ldlt);
    EXPECT_THROW(factors.factor(), InputError);
  });
}

TEST(CompleteFill, AreTheSameOnAnyNumberOfThreadsAndRightOnEveryDevice) {
  const auto a = saddle_point<double>(50, 1e-4, true);
  for (const Preconditioner kind : {Preconditioner::lu, Preconditioner::ldlt}) {
    const Index entries = SparseFactorisation<double>(a.on(Context::cpu(1)), kind).entries();
    const auto check = [&](const Context& context) {
      const auto own = a.on(context);
      SparseFactorisation<double> factors(own, kind);
      expect_inverts(factors, own);
      if (context.device() == Device::cpu) {
        EXPECT_EQ(factors.entries(), entries);
      } else {
        EXPECT_LE(factors.entries(), 1.3 * entries);
      }
    };
    check(Context::cpu(5));
    on_every_device(check);
  }
}

TYPED_TEST(CompleteFactors, NameWhereTheyFail) {
  on_every_device([](const Context& context) {
    using Failure = FactorisationError::Cause;
    const auto expect = [&](Preconditioner kind, const std::vector<std::vector<double>>& rows, Failure cause,
                            Index index) {
      SparseFactorisation<TypeParam> factors(small_matrix<TypeParam>(rows).on(context), kind,
                                             {.ordering = Ordering::natural});
      EXPECT_THAT([&] { factors.factor(); }, ::testing::Throws<FactorisationError>(::testing::AllOf(
                                                 ::testing::Property(&FactorisationError::cause, cause),
                                                 ::testing::Property(&FactorisationError::column, index))));
    };
    expect(Preconditioner::lu, {{1, 0, 1}, {1, 0, 0}, {0, 0, 1}}, Failure::zero_pivot, 1);
    expect(Preconditioner::lu, {{1, 1, 1}, {0, 0, 0}, {0, 1, 1}}, Failure::zero_pivot, 1);
    expect(Preconditioner::lu, {{2, 4}, {1, 2}}, Failure::zero_pivot, 1);
    expect(Preconditioner::ldlt, {{1, 1, 1}, {1, 0, 0}, {1, 0, 0}}, Failure::zero_pivot, 2);
    expect(Preconditioner::ldlt, {{1, 1}, {1, 1}}, Failure::zero_pivot, 1);
    expect(Preconditioner::cholesky, {{1, 1}, {1, 1}}, Failure::zero_pivot, 1);
    expect(Preconditioner::cholesky, {{1, 2}, {2, 1}}, Failure::not_positive_definite, 1);
    expect(Preconditioner::lu, {{1, 0}, {INFINITY, 1}}, Failure::not_finite, 1);
  });
}

TEST(CompleteFill, PreonlySolvesASingularSystemOnlyIfItIsCompatible) {
  on_every_device([](const Context& context) {
    Solver<double> solver(small_matrix<double>({{1, -1}, {-1, 1}}).on(context), "-ksp_type preonly");
    Vector<double> x(context, 2);
    const Report refusal = solver.solve(Vector<double>(context, std::vector<double>{1, 0}), x);
    EXPECT_EQ(refusal.reason, StopReason::singular) << refusal.detail;
    ASSERT_TRUE(solver.solve(Vector<double>(context, std::vector<double>{1, -1}), x).converged());
    EXPECT_NEAR(x.to_host()[0] - x.to_host()[1], 1, 1e-8);
  });
}

TYPED_TEST(CompleteFactors, AreChosenToSuitTheMatrixUnderPreonly) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto expect = [&](const HostMatrix<T>& a, Preconditioner kind) {
      const auto b = random_values<T>(a.rows(), 3);
      Vector<T> x = poisoned<T>(context, a.rows());
      const Report report = Solver<T>(a.on(context), "-ksp_type preonly").solve(Vector<T>(context, b), x);
      EXPECT_TRUE(report.converged());
      EXPECT_EQ(report.preconditioner, kind);
      EXPECT_GE(report.factors.value().entries, a.rows());
      EXPECT_LE(a.relative_residual(b, x.to_host()), 1000 * roundoff<T>);
    };
    expect(dominant_matrix<T>(stencil(6, 6), Symmetry::hermitian), Preconditioner::cholesky);
    expect(dominant_matrix<T>(stencil(6, 6), Symmetry::none), Preconditioner::lu);
    expect(saddle_point<T>(5, 1, false), Preconditioner::ldlt);
    // It looks definite, and is not.
    expect(small_matrix<T>({{1, -0.75, -0.75}, {-0.75, 1, -0.75}, {-0.75, -0.75, 1}}), Preconditioner::ldlt);
  });
}

}  // namespace
}  // namespace resolvent::testing
