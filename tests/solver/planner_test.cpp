// The choice for systems too large to solve in a test, and the evidence that it rests on.

#include "solver/automatic/planner.hpp"

#include <numeric>
#include <random>

#include "core/internals.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "solver/automatic/growth.hpp"
#include "solving.hpp"
#include "sparse/derived/derived.hpp"

namespace resolvent::testing {
namespace {

using detail::Candidate;
using detail::DeviceRates;
using detail::FactorSize;
using detail::Growth;
using ::testing::HasSubstr;

constexpr DeviceRates fast_gpu{3e12, 3.3e13, 3e-6, true};
constexpr DeviceRates gpu_with_slow_doubles{0.9e12, 1.3e12, 3e-6, true};

/// A million rows of seven entries, by default those of a Laplacian in three dimensions.
struct StatedMatrix final : detail::Evidence {
  detail::MatrixTraits stated{
      .is_hermitian = true, .looks_definite = true, .squared_lengths = 49e6, .rows = {1, 1.0 / 6}};
  Growth graph{3, 3e4};
  int cells = 1;
  detail::Constraints constraints{
      .max_iterations = 10'000, .size = {1'000'000, 7'000'000}, .cols = 1'000'000, .rates = fast_gpu};

  const detail::MatrixTraits& traits() override { return stated; }
  const detail::MatrixTraits* other_traits() override { return nullptr; }
  Growth growth() override { return graph; }
  int cell_size() override { return cells; }

  std::string first_choice(const detail::Workload& workload = {}) {
    return std::string(to_string(detail::Planner(constraints).first(*this, workload).preconditioner));
  }

  /// What is set up, if everything is too slow.
  std::string whole_search(const FactorSize& factors) {
    detail::Planner planner(constraints);
    std::string names;
    for (std::optional<Candidate> candidate = planner.first(*this, {}); candidate;) {
      if (candidate->most_seconds) planner.note_size(factors);
      if (candidate->most_seconds && !planner.admits(factors)) {
        candidate = planner.put_off();
        continue;
      }
      names += std::string(to_string(candidate->preconditioner)) + " ";
      candidate = planner.next({StopReason::too_slow, std::min<Index>(candidate->budget, 500), 0.5});
    }
    return names;
  }
};

StatedMatrix changed(const std::function<void(StatedMatrix&)>& change) {
  StatedMatrix matrix;
  change(matrix);
  return matrix;
}

TEST(Planner, GoesStraightToWhatTheStructureSuggests) {
  const auto choice = [](const std::function<void(StatedMatrix&)>& change) {
    return changed(change).first_choice();
  };
  const auto loses_symmetry = [](StatedMatrix& a) {
    a.stated.is_hermitian = a.stated.looks_definite = false;
  };
  EXPECT_EQ(StatedMatrix().first_choice(), "gamg");
  EXPECT_EQ(choice([](StatedMatrix& a) { a.stated.rows.smooth_eigenvalue = 0.2; }), "jacobi");
  EXPECT_EQ(choice([](StatedMatrix& a) { a.graph = {Growth::expander, 1e5}; }), "jacobi");
  EXPECT_EQ(choice([](StatedMatrix& a) {
              a.constraints.has_edge_mesh = true;
              a.stated.rows = {.off_diagonal_sum = 2, .off_diagonal_squares = 0.5, .lacks_constants = true};
            }),
            "ams");
  EXPECT_EQ(choice([](StatedMatrix& a) {
              a.graph = {2, 3e3};
              a.stated.rows = {.off_diagonal_sum = 2, .off_diagonal_squares = 0.6, .lacks_constants = true};
            }),
            "cholesky");
  EXPECT_EQ(choice([](StatedMatrix& a) {
              a.stated.looks_definite = false;
              a.stated.zero_diagonals = 200'000;
            }),
            "fieldsplit");
  EXPECT_EQ(choice([&](StatedMatrix& a) {
              loses_symmetry(a);
              a.stated.rows.negative_shift = 0.05;
            }),
            "ilu");
  for (const int cells : {1, 2}) {
    EXPECT_EQ(choice([&](StatedMatrix& a) {
                loses_symmetry(a);
                a.stated.weak_share = 0.6;
                a.stated.rows.off_diagonal_sum = 8;
                a.cells = cells;
              }),
              cells > 1 ? "cpr" : "lu");
  }
}

TEST(Planner, WeighsTheDeviceAndTheColumns) {
  StatedMatrix rubber;
  rubber.constraints.size = {400'000, 32'000'000};
  rubber.constraints.cols = 400'000;
  rubber.stated.rows = {8, 2};
  EXPECT_EQ(rubber.first_choice(), "cholesky");
  rubber.constraints.rates = gpu_with_slow_doubles;
  EXPECT_EQ(rubber.first_choice(), "gamg");

  StatedMatrix plane;
  plane.graph = {2, 3e3};
  EXPECT_EQ(plane.first_choice(), "gamg");
  EXPECT_EQ(plane.first_choice({.columns = 500, .panel = 16}), "cholesky");
  plane.constraints.method = Method::cg;
  EXPECT_EQ(plane.first_choice({.columns = 500, .panel = 16}), "gamg");
}

TEST(Planner, FactorsALargeSystemAfterMultigridAndOnlyIfTheFillFits) {
  EXPECT_THAT(StatedMatrix().whole_search({6e7, 2e10}), ::testing::StartsWith("gamg cholesky"));
  for (const FactorSize& too_large : {FactorSize{6e9, 2e10}, FactorSize{6e7, 2e15}})
    EXPECT_THAT(StatedMatrix().whole_search(too_large), ::testing::Not(HasSubstr("cholesky")));
}

TEST(Planner, GoesOnFromTheBestXAndFinishesWhatIsNearItsEnd) {
  StatedMatrix matrix;
  matrix.stated.rows.smooth_eigenvalue = 0.2;
  const auto after_jacobi_left = [&](double residual) {
    detail::Planner planner(matrix.constraints);
    planner.first(matrix, {});
    const Candidate next = planner.next({StopReason::too_slow, 100, residual}).value();
    EXPECT_TRUE(next.resumes);
    return next.preconditioner;
  };
  EXPECT_EQ(after_jacobi_left(0.1), Preconditioner::gamg);
  EXPECT_EQ(after_jacobi_left(1e-6), Preconditioner::jacobi);
}

TEST(Planner, MovesToACostlierSetUpOnceItWouldHavePaid) {
  StatedMatrix matrix;
  matrix.stated.rows.smooth_eigenvalue = 0.2;
  const auto solves_with_jacobi = [&](Index iterations) {
    detail::Planner planner(matrix.constraints);
    int solves = 0;
    for (; solves < 100 && planner.first(matrix, {}).preconditioner == Preconditioner::jacobi; ++solves)
      planner.note_success(1, iterations);
    return solves;
  };
  EXPECT_EQ(solves_with_jacobi(20), 100);
  EXPECT_THAT(solves_with_jacobi(150), ::testing::AllOf(::testing::Gt(1), ::testing::Lt(20)));
  EXPECT_EQ(solves_with_jacobi(1000), 1);
}

TEST(Planner, FactorsTheNormalEquationsAfterACostlyLuLostAPivot) {
  StatedMatrix matrix;
  matrix.stated = {.weak_share = 1, .squared_lengths = 1e5};
  detail::Planner planner(
      {.max_iterations = 10'000, .size = {6000, 25'000}, .cols = 6000, .rates = detail::rates_of_host(2)});
  Candidate candidate = planner.first(matrix, {});
  while (candidate.method != Method::lsqr) {
    const bool loses_pivot = candidate.method == Method::preonly;
    if (loses_pivot) planner.note_size({1.5e7, 2e10});
    candidate =
        planner.next({loses_pivot ? StopReason::singular : StopReason::breakdown, 1, 1, loses_pivot}).value();
  }
  EXPECT_EQ(candidate.preconditioner, Preconditioner::cholesky);
}

/// The nearest neighbours in a grid with these sides, in a random order.
HostMatrix<double> shuffled_grid(const std::vector<int>& sides) {
  const int rows = std::accumulate(sides.begin(), sides.end(), 1, std::multiplies());
  std::vector<LocalIndex> names(rows);
  std::iota(names.begin(), names.end(), 0);
  std::ranges::shuffle(names, std::mt19937(1));  // NOLINT(cert-msc*)
  std::vector<std::vector<LocalIndex>> lists(rows);
  for (int row = 0; row < rows; ++row) {
    lists[names[row]].push_back(names[row]);
    for (int stride = 1; const int side : sides) {
      if (row / stride % side > 0) {
        lists[names[row]].push_back(names[row - stride]);
        lists[names[row - stride]].push_back(names[row]);
      }
      stride *= side;
    }
  }
  for (auto& list : lists) std::ranges::sort(list);
  return dominant_matrix<double>(from_rows(rows, lists), Symmetry::hermitian);
}

TEST(Growth, ShowsTheDimensionAndSoTheSizeOfTheFactors) {
  const std::vector<std::pair<std::vector<int>, int>> grids{
      {{3000}, 1},      {{3, 1500}, 1},    {{90, 90}, 2},
      {{2, 70, 70}, 2}, {{22, 22, 22}, 3}, {std::vector(13, 2), Growth::expander}};
  on_every_device([&](const Context& context) {
    for (const auto& [sides, dimension] : grids) {
      SCOPED_TRACE(sides.back());
      const SparseMatrix<double> a = shuffled_grid(sides).on(context);
      const auto& storage = detail::storage_of(a);
      const Growth growth = measure_growth(detail::backend_of(context), storage->csr(storage->read_values()));
      EXPECT_EQ(growth.dimension, dimension);
      if (dimension == 1 || dimension == Growth::expander) continue;
      const double likely =
          detail::CostModel({a.rows(), a.entries()}, fast_gpu).likely_factors(growth, false).operations;
      const double found =
          SparseFactorisation<double>(a, Preconditioner::cholesky).summary().value().operations;
      EXPECT_LT(std::max(likely / found, found / likely), 4);
    }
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
