// No success depends on the units of the equations or of the unknowns.

#include <fmt/core.h>

#include "hard_systems.hpp"

namespace resolvent::testing {
namespace {

enum class Scaling { none, rows, symmetric, rows_and_columns };

/// A well-conditioned system with penalty rows and rows of the identity, scaled over so many orders of
/// magnitude. Each unknown whose units change is judged in the units that it had.
struct ScaledSystem {
  KnownSystem natural = insulated_grid(12);
  KnownSystem scaled = natural;
  std::vector<long double> units = std::vector<long double>(natural.x.size(), 1);

  ScaledSystem(unsigned seed, Scaling scaling, double orders) {
    std::mt19937 random(seed);
    const auto draw = [&] { return static_cast<long double>(random()) / std::mt19937::max(); };
    const auto factor = [&] { return std::pow(10.0L, orders * (draw() - 0.5L)); };
    const Index n = std::ssize(natural.x);
    const long double coefficient = std::pow(10.0L, orders / 3 * (2 * draw() - 1));
    for (Index i = 0; i < n; ++i) {
      natural.connect(i, i, 0.2L * draw());
      natural.scale_row(i, coefficient);
      natural.x[i] += draw();
    }
    for (Index i = 0; i < 12; ++i) {
      natural.connect(i, i, coefficient * std::pow(10.0L, orders * 0.6));
      const auto fixed = static_cast<LocalIndex>(n - 1 - i);
      natural.rows[fixed] = {{fixed, 1}};
      if (scaling == Scaling::rows || scaling == Scaling::rows_and_columns) continue;
      for (Index row = 0; row < fixed; ++row) natural.rows[row].erase(fixed);
    }
    scaled = natural;
    for (Index i = 0; i < n && scaling != Scaling::none; ++i) {
      const long double own = factor();
      scaled.scale_row(i, own);
      units[i] = scaling == Scaling::symmetric ? own : scaling == Scaling::rows_and_columns ? factor() : 1;
    }
    scaled.scale_columns(units);
  }

  template <class T>
  double error_of(const std::vector<T>& x) const {
    std::vector<Exact> unscaled;
    for (std::size_t i = 0; i < x.size(); ++i) unscaled.push_back(exact(x[i]) * units[i]);
    long double worst = 0;
    for (std::size_t i = 0; i < x.size(); ++i) worst = std::max(worst, std::abs(unscaled[i] - natural.x[i]));
    return std::max(static_cast<double>(worst / std::ranges::max(natural.x)), scaled.error_of(x));
  }
};

template <class T>
constexpr double orders = std::is_same_v<Real<T>, float> ? 12 : 30;

constexpr std::array scalings{Scaling::none, Scaling::rows, Scaling::symmetric, Scaling::rows_and_columns};

/// `--gtest_random_seed=N` draws other systems.
unsigned first_seed() { return 1000 * static_cast<unsigned>(GTEST_FLAG_GET(random_seed)); }

template <class T>
class Units : public ::testing::Test {};
TYPED_TEST_SUITE(Units, Scalars);

TYPED_TEST(Units, TheAutomaticChoiceAlwaysSucceeds) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (unsigned seed = first_seed(); seed < first_seed() + 24; ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      const ScaledSystem system(seed, scalings.at(seed % 4), orders<T>);
      const auto [report, x] = solve<T>(context, system.scaled);
      EXPECT_EQ(report.reason, StopReason::converged) << report.detail;
      EXPECT_LE(system.error_of(x), allowed_error<T>) << report.options;
    }
  });
}

TYPED_TEST(Units, NoSuccessOfAnyMethodWithAnyPreconditionerIsWrong) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    unsigned seed = first_seed() + 100;
    int successes = 0;
    for (const char* method : {"cg", "fcg", "minres", "bcgs", "gmres", "gmres -ksp_pc_side left", "fgmres",
                               "lsqr", "chebyshev", "richardson", "preonly"}) {
      for (const char* preconditioner : {"none", "jacobi", "pbjacobi", "sor", "ilu", "icc", "lu", "cholesky",
                                         "ldlt", "gamg -pc_gamg_coarse_eq_limit 20", "bjacobi", "asm"}) {
        for (const Scaling scaling : scalings) {
          const bool is_hermitian = scaling == Scaling::none || scaling == Scaling::symmetric;
          const std::string_view kind = preconditioner;
          if ((kind == "cholesky" || kind == "ldlt") && !is_hermitian) continue;
          const std::string options =
              fmt::format("-ksp_type {} -pc_type {} -ksp_max_it 300", method, preconditioner);
          const ScaledSystem system(++seed, scaling, orders<T>);
          const auto [report, x] = solve<T>(context, system.scaled, options);
          if (!report.converged()) continue;
          ++successes;
          EXPECT_LE(system.error_of(x), allowed_error<T>)
              << options << ", seed " << seed << ", scaling " << static_cast<int>(scaling) << ": "
              << report.detail;
        }
      }
    }
    EXPECT_GT(successes, 200);
  });
}

// Each step gains little, so the solve stops at the first x that passes, with nothing to spare.
TEST(WeakRefinement, GoesOnUntilSmallUnknownsAreRight) {
  on_every_device([](const Context& context) {
    for (unsigned seed = first_seed(); seed < first_seed() + 20; ++seed) {
      const ScaledSystem system(seed, Scaling::rows_and_columns, orders<float>);
      for (const char* preconditioner : {"sor", "ilu", "icc"}) {
        const auto [report, x] =
            solve<float>(context, system.scaled,
                         fmt::format("-ksp_type preonly -pc_type {} -ksp_max_it 300", preconditioner));
        EXPECT_TRUE(!report.converged() || system.error_of(x) <= allowed_error<float>)
            << preconditioner << ", seed " << seed;
      }
    }
  });
}

// A method must steer by the equilibrated residual, or it would stop early or stall.
TYPED_TEST(Units, NamedMethodsSolveWhatSuitsThemInAnyUnits) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const char* options :
         {"-ksp_type cg -pc_type jacobi", "-ksp_type cg -pc_type jacobi -mat_format auto",
          "-ksp_type cg -pc_type icc", "-ksp_type cg -pc_type jacobi -ksp_cg_single_reduction",
          "-ksp_type fcg -pc_type sor", "-ksp_type minres -pc_type jacobi",
          "-ksp_type chebyshev -pc_type jacobi", "-ksp_type cg -pc_type gamg"}) {
      SCOPED_TRACE(options);
      const ScaledSystem system(1, Scaling::none, orders<T>);
      expect_right(system.scaled, solve<T>(context, system.scaled, options));
    }
    for (const char* options : {"-ksp_type gmres -pc_type jacobi", "-ksp_type gmres -pc_type none",
                                "-ksp_type bcgs -pc_type ilu", "-ksp_type fgmres -pc_type sor",
                                "-ksp_type richardson -pc_type ilu", "-ksp_type lsqr -pc_type none"}) {
      SCOPED_TRACE(options);
      const ScaledSystem system(2, Scaling::rows, orders<T>);
      expect_right(system.scaled, solve<T>(context, system.scaled, options));
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
