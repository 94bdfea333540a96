// Block Jacobi, additive Schwarz, and factorisations on several ranks.

#include "distributed/solver/solving.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

/// Σ Rᵢᵀ Aᵢ⁻¹ Rᵢ r, with each subdomain found and solved on its own.
std::vector<double> naive_schwarz(const RowLayout& layout, const HostMatrix<double>& a,
                                  const std::vector<double>& r, int overlap, bool is_restricted) {
  std::vector<double> z(a.rows());
  for (int rank = 0; rank < layout.context().ranks(); ++rank) {
    std::vector<bool> inside(a.rows());
    for (Index row = layout.first_row_of(rank); row < layout.first_row_of(rank + 1); ++row)
      inside[row] = true;
    for (int step = 0; step < overlap; ++step) {
      a.for_each_entry([&, before = inside](Index row, Index k) {
        if (before[row]) inside[a.columns[k]] = true;
      });
    }
    auto decoupled = a;
    a.for_each_entry([&](Index row, Index k) {
      if (a.columns[k] != row && !(inside[row] && inside[a.columns[k]])) decoupled.values[k] = 0;
    });
    const auto x = solve(Context::cpu(), decoupled, r, parse_options("-pc_type lu")).x;
    for (Index row = 0; row < a.rows(); ++row)
      z[row] += (is_restricted ? layout.owner(row) == rank : inside[row]) ? x[row] : 0;
  }
  return z;
}

TEST(Subdomains, ApplyTheTextbookFormula) {
  const auto a = dominant_matrix<double>(stencil(7, 12), Symmetry::none);
  const auto r = random_values<double>(a.rows(), 1);
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    const auto applied = [&](const std::string& options) {
      Vector<double> z(layout);
      Solver<double>(spread(a, {layout, layout}), options + " -sub_pc_type lu")
          .precondition(spread(r, layout), z);
      return z.to_host();
    };
    expect_near(applied("-pc_type bjacobi"), naive_schwarz(layout, a, r, 0, true));
    expect_near(applied("-pc_type asm"), naive_schwarz(layout, a, r, 1, true));
    expect_near(applied("-pc_asm_overlap 3 -pc_asm_type basic"), naive_schwarz(layout, a, r, 3, false));
  });
}

TEST(Subdomains, TakeTheirOwnOptionsAndSuitTheMethod) {
  const auto a = Diffusion{.width = 24}.matrix();
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    const Report blocks =
        expect_solves(layout, a, "-pc_type bjacobi -sub_pc_factor_mat_ordering_type natural");
    EXPECT_EQ(blocks.method, Method::cg);
    EXPECT_LT(blocks.iterations, iterations_on_one_rank(layout.context(), a, "-pc_type jacobi"));
    EXPECT_LT(
        expect_solves(layout, a,
                      "-pc_type bjacobi -sub_pc_factor_levels 3 -sub_pc_factor_mat_ordering_type natural")
            .iterations,
        blocks.iterations);
    EXPECT_EQ(expect_solves(layout, a, "-pc_type asm -sub_pc_type gamg").method, Method::cg);
    EXPECT_EQ(expect_solves(layout, a, "-pc_asm_type restrict").method, Method::gmres);
    EXPECT_EQ(expect_solves(layout, a, "-sub_ksp_type cg -sub_ksp_rtol 1e-2").method, Method::fcg);
  });
}

TEST(Subdomains, AreHermitianForAnotherLibrarysCgAndTakeTheHints) {
  const auto a = Truss{.width = 12, .height = 12}.matrix();
  const auto u = random_values<double>(a.rows(), 1);
  const auto v = random_values<double>(a.rows(), 2);
  on_every_group([&](const Context& context) {
    const RowLayout layout = RowLayout::even(context, a.rows());
    Solver<double> solver(spread(a, {layout, layout}),
                          "-ksp_type cg -pc_type asm -sub_pc_type gamg -sub_pc_gamg_coarse_eq_limit 20 "
                          "-sub_pc_gamg_precision full");
    DenseMatrix<double> vectors(layout, 5);
    vectors.set_random(1);
    solver.set_near_null_space(vectors);
    const auto form = [&](const std::vector<double>& left, const std::vector<double>& right) {
      Vector<double> z(layout);
      solver.precondition(spread(right, layout), z);
      return dot(spread(left, layout), z);
    };
    EXPECT_NEAR(form(u, v) / form(v, u), 1, 1e-8);
    EXPECT_THAT(solver.view(), HasSubstr("     5  "));  // The coarse block.
  });
}

TEST(Subdomains, ServeForFactorisations) {
  const auto a = dominant_matrix<Complex>(stencil(12, 11), Symmetry::none);
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    const Report complete = expect_solves(layout, a, "-pc_type lu");
    const Report incomplete = expect_solves(layout, a, "-pc_type ilu");
    EXPECT_EQ(complete.iterations, 1);
    if (layout.context().ranks() == 1) return;
    EXPECT_THAT(complete.detail, HasSubstr("gathered on one rank"));
    EXPECT_THAT(incomplete.detail, HasSubstr("its own block"));
  });
}

TEST(Subdomains, ReportOneRanksLostPivotOnAll) {
  auto a = Diffusion{.width = 8}.matrix();
  a.for_each_entry([&](Index row, Index k) { a.values[k] *= row == 63 ? 0 : 1; });
  in_both_layouts(a.rows(), [&](const RowLayout& layout) {
    const int ranks = layout.context().ranks();
    const auto b = a.times(std::vector(64, 1.0));
    std::vector<double> rhs(64);
    for (int row = 0; row < 64; ++row) rhs[row] = static_cast<double>(b[row].real());
    const Report blocks = solve({layout, layout}, a, rhs, "-ksp_type gmres -sub_pc_type lu").report;
    EXPECT_EQ(blocks.reason, StopReason::preconditioner_failed);
    if (ranks > 1) {
      EXPECT_THAT(blocks.detail, HasSubstr("in rank " + std::to_string(ranks - 1) + "'s subdomain"));
    }
    EXPECT_THAT(solve({layout, layout}, a, rhs, "-pc_type pbjacobi").report.detail, HasSubstr("row 63,"));
  });
}

TEST(Subdomains, RefuseOptionsThatWouldHaveNoEffect) {
  const auto refuses = [](const char* options, const char* message) {
    expect_refusal([&] { parse_options(options); }, message);
  };
  refuses("-pc_type jacobi -sub_pc_type ilu", "the prefix -sub_ would have no effect");
  refuses("-pc_type bjacobi -pc_asm_overlap 2", "-pc_asm_overlap would have no effect");

  refuses("-sub_ksp_rtol 0.1", "without -sub_ksp_type");
  refuses("-sub_pc_type jacobi -sub_pc_factor_levels 1", "-sub_pc_factor_levels would have no effect");
  refuses("-pc_asm_overlap -1", "from 0 to 100");
  refuses("-ksp_type gmres -ksp_cg_single_reduction", "only with -ksp_type cg");
}

}  // namespace
}  // namespace resolvent::testing
