#include "distributed/solver/solving.hpp"

namespace resolvent::testing {
namespace {

const std::string small_levels = "-pc_type gamg -pc_gamg_coarse_eq_limit 20 -pc_gamg_process_eq_limit 40 ";

template <class T>
void expect_few_more_iterations(const HostMatrix<T>& a, const std::string& options = "", Index block = 1) {
  in_both_layouts(
      a.rows(),
      [&](const RowLayout& layout) {
        EXPECT_LE(10 * expect_solves(layout, a, small_levels + options).iterations,
                  13 * iterations_on_one_rank(layout.context(), a, small_levels + options));
      },
      block);
}

TEST(DistributedMultigrid, IterationsGrowByAtMostThirtyPerCent) {
  const Conductance jumps = [](int x, int y, int /*axis*/) { return (x / 8 + y / 8) % 2 == 0 ? 1 : 1e4; };
  const Conductance across_ranks = [](int /*x*/, int /*y*/, int axis) { return axis == 1 ? 1 : 1e-2; };
  expect_few_more_iterations(Diffusion{.width = 56}.matrix());
  expect_few_more_iterations(Diffusion{.width = 40, .conductance = jumps}.matrix());
  expect_few_more_iterations(Diffusion{.width = 40, .conductance = across_ranks}.matrix());
  expect_few_more_iterations(Diffusion{.width = 40, .wind = 3}.matrix());
}

TEST(DistributedMultigrid, TakesEveryScalarAndAnUnsmoothedProlongator) {
  const auto a = Diffusion{.width = 30}.matrix();
  expect_few_more_iterations(scaled_entries<Complex>(
      a, [](Index row, Index col) { return std::polar(1.0, 0.01 * static_cast<double>(row - col)); }));
  expect_few_more_iterations(dominant_matrix<float>(stencil(30, 30), Symmetry::hermitian));
  expect_few_more_iterations(a, "-pc_gamg_agg_nsmooths 0 -pc_gamg_precision full");
  expect_few_more_iterations(Truss{.width = 12, .height = 24}.matrix(), "-mat_block_size 2", 2);
}

TEST(DistributedMultigrid, FollowsStretchedCells) {
  expect_few_more_iterations(bilinear_diffusion(40, 1e-3));
}

TEST(DistributedMultigrid, KeepsADenseRowApart) {
  expect_few_more_iterations(with_mean_constraint(Diffusion{.width = 40}.matrix()));
}

TEST(DistributedMultigrid, FindsTheUnitsOfScaledUnknowns) {
  expect_few_more_iterations(in_units(Diffusion{.width = 40}.matrix(), scattered_unit));
}

TEST(DistributedMultigrid, TakesOutDirichletRows) {
  const auto a = with_identity_rows(Diffusion{.width = 30}.matrix(), 29);
  on_every_group([&](const Context& context) {
    EXPECT_EQ(expect_solves(uneven_layout(context, a.rows()), a, small_levels).method, Method::cg);
  });
}

TEST(DistributedMultigrid, FindsRigidBodyModesInTheMatrix) {
  const auto solid = Solid{.cells = {5, 5, 14}}.matrix();
  expect_few_more_iterations(solid, "", 3);
  expect_few_more_iterations(without_zeros(solid), "", 3);
  expect_few_more_iterations(Solid{.cells = {8, 48}}.matrix(), "", 2);
  const Solid layered{
      .cells = {8, 48}, .is_soft = [](int x, int /*y*/) { return x >= 4; }, .soft_poisson = 0.4};
  expect_few_more_iterations(layered.matrix(), "", 2);
}

TEST(DistributedMultigrid, SplitsOffTheConstraintsOfASolid) {
  const auto a = with_mean_motion_held({.cells = {20, 60}, .floats = true}, 1);
  on_every_group([&](const Context& context) {
    const Index share = a.rows() / 2 / context.ranks() * 2;
    const bool is_last = context.rank() == context.ranks() - 1;
    const auto layout =
        RowLayout::from_local_rows(context, is_last ? a.rows() - context.rank() * share : share);
    EXPECT_LE(expect_solves(layout, a, small_levels).iterations, 30);
  });
}

TEST(DistributedMultigrid, RemarksOnANodeThatTwoRanksShare) {
  const auto a = Solid{.cells = {5, 5, 30}}.matrix();
  on_every_group([&](const Context& context) {
    const Index share = a.rows() / 3 / context.ranks() * 3 + 1;
    const bool is_last = context.rank() == context.ranks() - 1;
    const auto layout =
        RowLayout::from_local_rows(context, is_last ? a.rows() - context.rank() * share : share);
    const std::string detail = expect_solves(layout, a, small_levels).detail;
    EXPECT_EQ(detail.find("a multiple of 3 rows") != std::string::npos, context.ranks() > 1) << detail;
  });
}

TEST(DistributedMultigrid, TurnsRigidBodyModesAboutOnePoint) {
  const Truss truss{.width = 24, .height = 16};
  const auto a = truss.matrix();
  const auto b = random_values<double>(a.rows(), 1);
  in_both_layouts(
      a.rows(),
      [&](const RowLayout& layout) {
        const Context local = layout.context().local();
        const DenseMatrix<double> places = truss.coordinates(local);
        Solver<double> alone(a.on(local), small_levels);
        alone.set_coordinates(places);
        Solver<double> solver(spread(a, {layout, layout}), small_levels);
        const Index nodes = layout.local_rows() / 2;
        solver.set_coordinates(
            DenseMatrix<double>::from_local(RowLayout::from_local_rows(layout.context(), nodes),
                                            places.view(layout.first_row() / 2, 0, nodes, 2)));
        const auto solution = solve(solver, {layout, layout}, b);
        expect_solved(a, b, solution);
        EXPECT_LE(10 * solution.report.iterations, 13 * solve(alone, local, b).report.iterations);
      },
      2);
}

TEST(DistributedMultigrid, GathersOnlyCoarseLevelsAndStaysHermitian) {
  const auto a = Diffusion{.width = 60}.matrix();
  const auto u = random_values<double>(a.rows(), 1);
  const auto v = random_values<double>(a.rows(), 2);
  on_every_group([&](const Context& context) {
    const RowLayout layout = RowLayout::even(context, a.rows());
    Solver<double> solver(spread(a, {layout, layout}), small_levels);
    const auto form = [&](const std::vector<double>& left, const std::vector<double>& right) {
      Vector<double> z(layout);
      solver.precondition(spread(right, layout), z);
      return dot(spread(left, layout), z);
    };
    EXPECT_NEAR(form(u, v) / form(v, u), 1, 1e-10);
    if (context.ranks() == 1) return;
    const std::string view = solver.view();
    const auto gathering = view.find("gathered from " + std::to_string(context.ranks()) + " ranks onto 1");
    EXPECT_NE(gathering, std::string::npos) << view;
    EXPECT_GT(gathering, view.find("\n      1 ")) << view;
  });
}

TEST(DistributedMultigrid, TakesLessMemoryOnEachOfMoreRanks) {
  const auto a = Diffusion{.width = 128}.matrix();
  const auto peak_on = [&](MPI_Comm group) {
    const Context context = mpi::context(group, {.device = Device::simulated});
    expect_solves(RowLayout::even(context, a.rows()), a, "-pc_type gamg");
    return context.counters().peak_bytes_in_use;
  };
  const Index shared = peak_on(MPI_COMM_WORLD);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  EXPECT_LT(shared * ranks, 2 * peak_on(MPI_COMM_SELF));
}

}  // namespace
}  // namespace resolvent::testing
