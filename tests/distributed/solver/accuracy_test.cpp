// A success is as accurate on several ranks as on one.

#include "distributed/solver/solving.hpp"
#include "solver/hard_systems.hpp"

namespace resolvent::testing {
namespace {

TEST(DistributedAccuracy, HoldsOnSystemsWhoseResidualsMislead) {
  for (const KnownSystem& system : {penalised_grid(14, 1e30L), layers(15, 0x1p-30L), two_fields(9, 1e15L)}) {
    in_both_layouts(std::ssize(system.x), [&](const RowLayout& layout) {
      for (const char* options : {"", "-ksp_type cg -pc_type jacobi",
                                  "-ksp_type gmres -pc_type bjacobi -ksp_gmres_restart 200", "-pc_type lu"}) {
        SCOPED_TRACE(options);
        expect_right(system, solve({layout, layout}, system.matrix(), system.rhs(), options));
      }
    });
  }
}

TEST(DistributedAccuracy, ACouplingOneWayJoinsNoFields) {
  for (const KnownSystem& system : {driven_field(90), carried_field(10)}) {
    in_both_layouts(std::ssize(system.x), [&](const RowLayout& layout) {
      expect_right(system,
                   solve({layout, layout}, system.matrix(), system.rhs(), "-ksp_type gmres -pc_type jacobi"));
    });
  }
}

TEST(DistributedAccuracy, ATailOnAnotherRankIsNoFieldOfItsOwn) {
  KnownSystem system = insulated_grid(24);
  for (Index i = 0; i < 576; ++i) system.connect(i, i, 4);
  std::vector<double> b(576);
  b[0] = 1;
  in_both_layouts(576, [&](const RowLayout& layout) {
    const auto iterations = [&](const char* options) {
      return solve({layout, layout}, system.matrix(), b, options).report.iterations;
    };
    EXPECT_EQ(iterations("-pc_type jacobi"), iterations("-pc_type jacobi -ksp_norm_type unpreconditioned"));
  });
}

TEST(DistributedAccuracy, AWideSystemGetsTheXOfLeastNorm) {
  const KnownSystem wide = wide_system();
  in_both_layouts(std::ssize(wide.rows), [&](const RowLayout& rows) {
    const Layouts layouts{rows, RowLayout::even(rows.context(), std::ssize(wide.x))};
    for (const char* options : {"", "-pc_type none", "-pc_type icc", "-pc_type cholesky", "-pc_type gamg"}) {
      SCOPED_TRACE(options);
      expect_right(wide, solve(layouts, wide.matrix(), wide.rhs(), options));
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
