// Complete factors in single precision, whose refined solves are as accurate as those in double.

#include <gmock/gmock.h>

#include "backend/simulated/simulated_backend.hpp"
#include "core/internals.hpp"
#include "direct_systems.hpp"
#include "resolvent/solver.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

template <class T>
class SingleFactors : public ::testing::Test {};
TYPED_TEST_SUITE(SingleFactors, Scalars);

/// A chain that is held only weakly, with a condition of about 4 / hold.
HostMatrix<double> weakly_held_chain(Index size, double hold) {
  Entries<double> entries(size);
  for (Index i = 0; i < size; ++i) {
    entries[i][i] += hold;
    if (i == 0) continue;
    const double spring = 1 + 0.1 * static_cast<double>(i % 7);
    entries[i][i] += spring;
    entries[i - 1][i - 1] += spring;
    entries[i][i - 1] = entries[i - 1][i] = -spring;
  }
  return in_order(entries, natural_order(size), natural_order(size));
}

TYPED_TEST(SingleFactors, InvertToTheMatrixsOwnPrecision) {
  using T = TypeParam;
  const double allowed = std::is_same_v<Real<T>, float> ? 1e-4 : 1e-12;
  on_every_device([&](const Context& context) {
    const auto expect = [&](const HostMatrix<T>& host, Preconditioner kind, std::optional<Inertia> inertia) {
      const auto a = host.on(context);
      SparseFactorisation<T> factors(a, kind, {.precision = Precision::single});
      expect_inverts(factors, a, allowed);
      EXPECT_EQ(factors.summary().value().inertia, inertia);
      EXPECT_NEAR(factors.log_determinant().logarithm,
                  SparseFactorisation<T>(a, kind).log_determinant().logarithm, 1e-2);
    };
    expect(dominant_matrix<T>(stencil(40, 40), Symmetry::hermitian), Preconditioner::cholesky,
           Inertia{1600, 0});
    expect(dominant_matrix<T>(stencil(40, 40), Symmetry::none), Preconditioner::lu, std::nullopt);
    expect(saddle_point<T>(22, 1e-6, true), Preconditioner::ldlt, Inertia{484, 484});
  });
}

TEST(SinglePrecision, TakesValuesBeyondItsOwnRange) {
  on_every_device([](const Context& context) {
    for (const double unit : {1e-100, 1e100}) {
      auto a = dominant_matrix<double>(stencil(12, 12), Symmetry::hermitian).on(context);
      a.scale(unit);
      SparseFactorisation<double> factors(a, Preconditioner::cholesky, {.precision = Precision::single});
      expect_inverts(factors, a, 1e-12);
    }
  });
}

TEST(SinglePrecision, GivesNoWrongSuccessWhereItIsTooLittle) {
  const HostMatrix<double> a = weakly_held_chain(200, 1e-10);
  on_every_device([&](const Context& context) {
    const Vector<double> b(context, std::vector<double>(a.rows(), 1e-10));
    Vector<double> x(context, a.rows());
    const Report report =
        Solver<double>(a.on(context), "-pc_type lu -pc_factor_precision single").solve(b, x);
    x.shift(-1);
    EXPECT_TRUE(!report.converged() || x.norm_infinity() <= 1e-4) << report.detail;
    EXPECT_THAT(report.detail, ::testing::AnyOf(HasSubstr("inexact for this matrix"), HasSubstr("no pivot")));
  });
}

// A part in large units must not hide one that refinement cannot correct.
TEST(SinglePrecision, GivesNoWrongInertiaInMixedUnits) {
  on_every_device([](const Context& context) {
    for (const double hold : {3e-9, 1e-9, 3e-10, 1e-10}) {
      Entries<double> entries = entries_of(weakly_held_chain(300, hold));
      for (Index i = 300; i < 310; ++i) entries.push_back({{i, 1.1e-40}});
      const auto a = in_order(entries, natural_order(310), natural_order(310)).on(context);
      SparseFactorisation<double> factors(a, Preconditioner::ldlt, {.precision = Precision::single});
      try {
        EXPECT_EQ(factors.summary().value().inertia, std::nullopt) << hold;
        EXPECT_THROW(factors.log_determinant(), InputError);
      } catch (const FactorisationError& error) {
        EXPECT_THAT(error.what(), HasSubstr("in single precision"));
      }
    }
  });
}

/// `visit(report, x)` for each solve, or `refused(message)`, as one allocation after another fails.
template <class Visit, class Refused>
void fail_each_allocation(const HostMatrix<double>& a, const std::vector<double>& rhs, Visit visit,
                          Refused refused) {
  const Context context = Context::simulated();
  auto& backend = static_cast<detail::SimulatedBackend&>(detail::backend_of(context));
  const Vector<double> b(context, rhs);
  bool was_reached = true;
  for (Index successes = 0; was_reached; ++successes) {
    Solver<double> solver(a.on(context), "-pc_type cholesky");
    Vector<double> x(context, a.rows());
    const Tally tally(context);
    backend.fail_allocation_after(successes);
    try {
      const Report report = solver.solve(b, x);
      backend.fail_allocation_after(-1);
      visit(report, x);
    } catch (const OutOfMemoryError& error) {
      refused(std::string(error.what()));
    }
    was_reached = tally.allocations() >= successes;
    backend.fail_allocation_after(-1);
  }
}

TEST(SinglePrecision, StandsInForFactorsThatDoNotFit) {
  int stood_in = 0;
  fail_each_allocation(
      weakly_held_chain(40, 1e-2), std::vector<double>(40, 1e-2),
      [&](const Report& report, Vector<double>& x) {
        EXPECT_TRUE(report.converged());
        x.shift(-1);
        EXPECT_LE(x.norm_infinity(), 1e-12);
        stood_in += report.detail.find("single precision") != std::string::npos ? 1 : 0;
      },
      [](const std::string&) {});
  EXPECT_EQ(stood_in, 1);
}

TEST(SinglePrecision, LeavesTheSizeOfTheFactorsWhereItCannotStandIn) {
  std::vector<std::string> messages;
  fail_each_allocation(
      weakly_held_chain(40, 1e-10), std::vector<double>(40, 1e-10),
      [](const Report& report, Vector<double>&) {
        EXPECT_THAT(report.detail, ::testing::Not(HasSubstr("single")));
      },
      [&](const std::string& message) { messages.push_back(message); });
  EXPECT_THAT(messages, ::testing::Contains(
                            ::testing::AllOf(HasSubstr("for its factors"), HasSubstr("single precision"))));
}

}  // namespace
}  // namespace resolvent::testing
