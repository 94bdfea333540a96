// The choice for systems too large to solve in a test, and the forecast that it rests on.

#include "solver/automatic/planner.hpp"

#include "core/internals.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "solving.hpp"
#include "sparse/derived/derived.hpp"

namespace resolvent::testing {
namespace {

using detail::Candidate;
using detail::Forecast;

struct StatedEvidence final : detail::Evidence {
  detail::MatrixTraits stated;
  Forecast factors;
  int forecasts = 0;

  const detail::MatrixTraits& traits() override { return stated; }
  const detail::MatrixTraits* other_traits() override { return nullptr; }
  const Forecast& forecast(detail::Factoring /*what*/) override {
    ++forecasts;
    return factors;
  }
};

/// For a million rows of seven entries, where everything is too slow. The first candidate must need no
/// forecast.
std::string whole_search(StatedEvidence& evidence) {
  detail::Planner planner({.max_iterations = 10'000,
                           .rows = 1'000'000,
                           .cols = 1'000'000,
                           .entries = 7'000'000,
                           .on_accelerator = true});
  std::string names;
  for (std::optional<Candidate> candidate = planner.first(evidence); candidate;
       candidate = planner.next({StopReason::too_slow, std::min<Index>(candidate->budget, 500), 0.5})) {
    EXPECT_TRUE(evidence.forecasts == 0 || !names.empty());
    names += std::string(to_string(candidate->preconditioner)) + " ";
  }
  return names;
}

TEST(Planner, FactorsALargeSystemAfterMultigridAndOnlyIfTheFillFits) {
  using ::testing::HasSubstr;
  StatedEvidence evidence;
  evidence.stated = {.is_hermitian = true, .looks_definite = true, .squared_lengths = 49e6};
  evidence.factors = {.entries = 6e7, .flops = 2e10};
  EXPECT_THAT(whole_search(evidence), ::testing::StartsWith("jacobi gamg cholesky"));

  for (const Forecast& too_large : {Forecast{6e9, 2e10}, Forecast{6e7, 2e15}}) {
    evidence.factors = too_large;
    evidence.forecasts = 0;
    EXPECT_THAT(whole_search(evidence), ::testing::Not(HasSubstr("cholesky")));
  }
}

TEST(Planner, FactorsTheNormalEquationsAfterACostlyLuLostAPivot) {
  StatedEvidence evidence;
  evidence.stated = {.weak_share = 1, .squared_lengths = 1e5};
  evidence.factors = {.entries = 1.5e7, .flops = 2e10};
  detail::Planner planner({.max_iterations = 10'000, .rows = 6000, .cols = 6000, .entries = 25'000});
  Candidate candidate = planner.first(evidence);
  while (candidate.method != Method::lsqr) {
    const bool loses_pivot = candidate.method == Method::preonly;
    candidate =
        planner.next({loses_pivot ? StopReason::singular : StopReason::breakdown, 1, 1, loses_pivot}).value();
  }
  EXPECT_EQ(candidate.preconditioner, Preconditioner::cholesky);
}

TEST(Forecast, CountsTheEntriesOfTheFactors) {
  on_every_device([](const Context& context) {
    const auto expect_forecast = [&](const HostMatrix<double>& host, Preconditioner kind, double slack) {
      const SparseMatrix<double> a = host.on(context);
      const auto& storage = detail::storage_of(a);
      const auto values = storage->read_values();
      const double forecast =
          detail::forecast_factors(detail::backend_of(context), storage->csr(values), kind).entries;
      const auto entries =
          static_cast<double>(SparseFactorisation<double>(a, kind).summary().value().entries);
      EXPECT_NEAR(forecast, entries, (slack - 1) * entries);
    };
    auto a = dominant_matrix<double>(stencil(15, 15), Symmetry::hermitian);
    expect_forecast(a, Preconditioner::cholesky, 1);
    expect_forecast(a, Preconditioner::lu, 1);
    a = with_random_values<double>(stencil(15, 15));
    expect_forecast(a, Preconditioner::lu, 1.2);
  });
}

// With the rows shuffled, zeros on the diagonal would join distant unknowns.
TEST(Fill, IsNotRaisedByTheOrderOfTheRows) {
  const auto grid = with_random_values<double>(stencil(20, 20));
  HostMatrix<double> shuffled{{400}};
  for (Index row = 0; row < 400; ++row) {
    const Index from = (40 * row + 151) * row % 400;  // One to one.
    for (Index k = grid.offsets[from]; k < grid.offsets[from + 1]; ++k) {
      shuffled.columns.push_back(grid.columns[k]);
      shuffled.values.push_back(grid.values[k]);
    }
    shuffled.offsets.push_back(shuffled.entries());
  }
  const auto fill_of = [](const HostMatrix<double>& a) {
    return SparseFactorisation<double>(a.on(Context::cpu()), Preconditioner::lu).entries();
  };
  EXPECT_LT(fill_of(shuffled), 3 * fill_of(grid) / 2);
}

}  // namespace
}  // namespace resolvent::testing
