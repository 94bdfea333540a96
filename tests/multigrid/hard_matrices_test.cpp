// Matrices on which plain smoothed aggregation is slow.

#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

TEST(HardMatrices, StretchedCellsNeedNoThreshold) {
  on_every_device([](const Context& context) {
    for (const double across : {1e-1, 1e-2, 1e-4})
      expect_multigrid_solves(context, bilinear_diffusion(48, across), 20);
    expect_multigrid_solves(context, times(-1, bilinear_diffusion(48, 1e-4)), 20);
  });
}

TEST(HardMatrices, RotatedAnisotropyIsFollowed) {
  on_every_device([](const Context& context) {
    for (const double angle : {0.2, 0.7, 2.0})
      expect_multigrid_solves(context, bilinear_diffusion(48, 1e-3, angle), 42);
  });
}

TEST(HardMatrices, ADenseRowDoesNotJoinAllNodes) {
  on_every_device([](const Context& context) {
    expect_multigrid_solves(context, with_mean_constraint(Diffusion{64}.matrix()), 22);
  });
}

}  // namespace
}  // namespace resolvent::testing
