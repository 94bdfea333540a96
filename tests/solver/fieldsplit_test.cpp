#include "solver/solving.hpp"
#include "solver/split_checks.hpp"

namespace resolvent::testing {
namespace {

void on_each_layout(void (*check)(const RowLayout&)) {
  on_every_device([&](const Context& context) { check(RowLayout::even(context, SaddlePoint({}).size())); });
}

TEST(FieldSplit, IsChosenForASaddlePointWhateverItsBlockSize) {
  const Context context = Context::cpu(1);
  const SaddlePoint system({.side = 48, .is_interleaved = true});
  const auto matrix = system.matrix<double>(RowLayout::even(context, system.size()));
  Vector<double> b = matrix.output_vector(), x = matrix.input_vector();
  matrix.multiply(Vector<double>(context, system.solution()), b);
  const Report plain = Solver<double>(matrix, "-ksp_type fgmres").solve(b, x);
  const Report in_nodes = Solver<double>(matrix, "-ksp_type fgmres -mat_block_size 3").solve(b, x);
  EXPECT_EQ(in_nodes.preconditioner, Preconditioner::fieldsplit);
  EXPECT_LE(in_nodes.iterations, plain.iterations + 2);
  EXPECT_THAT(x.to_host(), ::testing::Pointwise(::testing::DoubleNear(1e-4), system.solution()));
}

TEST(FieldSplit, DefaultsSuitSaddlePointsInEachScalarType) {
  on_each_layout(expect_defaults_to_suit<double>);
  on_each_layout(expect_defaults_to_suit<float>);
  on_each_layout(expect_defaults_to_suit<std::complex<double>>);
  on_each_layout(expect_defaults_to_suit<std::complex<float>>);
}

TEST(FieldSplit, ExactFactorsTakeOneToThreeIterations) { on_each_layout(expect_exact_factors); }
TEST(FieldSplit, SuitsInteriorPointSteps) { on_each_layout(expect_interior_point_steps); }
TEST(FieldSplit, Nests) { on_each_layout(expect_splits_within_splits); }
TEST(FieldSplit, PassesOnANullSpace) { on_each_layout(expect_declared_null_space_to_reach_complement); }
TEST(FieldSplit, TakesBlocksAndASchurMatrix) { on_each_layout(expect_blocks_and_schur_matrix); }

/// Steady flow, a time step, and porous flow.
TEST(FieldSplit, TakesFewIterationsOnAFineMesh) {
  for (const Flow& flow : {Flow{.side = 64}, Flow{.side = 64, .resistance = 1e3},
                           Flow{.side = 64, .viscosity = 0, .resistance = 1}}) {
    const SaddlePoint system(flow);
    const auto a = system.matrix<double>(RowLayout::even(contexts().front(), system.size()));
    Solver<double> solver(a, "-pc_type fieldsplit");
    expect_finds(solver, a, system.solution(), 50);
  }
}

TEST(FieldSplit, FindsAFreeConstantThroughTheRoundingOfAssembly) {
  on_each_layout([](const RowLayout& layout) {
    const SaddlePoint system({.is_enclosed = true});
    for (const auto& [noise, is_free] : {std::pair{1e-14, true}, {1e-6, false}}) {
      SparseMatrix<double> a = system.matrix<double>(layout);
      for (int k = 0; double& value : a.values().host_modify()) value *= 1 + noise * std::sin(++k);
      Solver<double> solver(a, "-pc_type fieldsplit");
      solver.set_up();
      EXPECT_EQ(solver.view().find("(detected)") != std::string::npos, is_free) << solver.view();
      if (is_free) expect_finds(solver, a, system.solution(), 45);
    }
  });
}

TEST(FieldSplit, TakesOutDirichletRows) {
  on_each_layout([](const RowLayout& layout) {
    const SaddlePoint system({});
    SparseMatrix<double> a = system.matrix<double>(layout);
    a.zero_rows(IndexList(layout.context(), std::vector<Index>{3, 20, 70}), 1);
    Solver<double> solver(a, "-pc_type fieldsplit");
    for (const Form form : {Form::plain, Form::transposed})
      expect_finds(solver, a, system.solution(), 45, form);
    EXPECT_THAT(solver.view(), ::testing::HasSubstr("Dirichlet rows are taken out"));
  });
}

TEST(FieldSplit, FindsAFreeConstantBehindAnyWalls) {
  on_each_layout(expect_any_walls_to_enclose<double>);
  on_each_layout(expect_any_walls_to_enclose<std::complex<double>>);
}

TEST(FieldSplit, AMildPenaltyFixesTheConstant) {
  on_each_layout([](const RowLayout& layout) {
    const SaddlePoint system({.is_enclosed = true, .wall_penalty = 1e4});
    const SparseMatrix<double> a = system.matrix<double>(layout);
    Solver<double> solver(a, "-pc_type fieldsplit");
    std::vector<double> known = system.solution();
    for (Index cell = 0; cell < system.size() / 3; ++cell) known[system.unknown(cell, 2)] += 1;
    expect_finds(solver, a, known, 120);
    EXPECT_THAT(solver.view(), ::testing::Not(::testing::HasSubstr("(detected)")));
  });
}

/// ⟨M⁻¹u, v⟩ = ⟨u, M⁻ᴴv⟩, for panels, which also need more room than the set-up's probes did.
TEST(FieldSplit, HasAnAdjoint) {
  using T = std::complex<double>;
  const std::string three = "-mat_block_size 3 -pc_fieldsplit_type ";
  const SaddlePoint system({.viscosity = 0.1, .wind = 1, .stabilisation = 5, .is_interleaved = true});
  on_every_device([&](const Context& context) {
    const auto a = system.matrix<T>(RowLayout::even(context, system.size()), 0.1);
    for (const std::string& options : std::vector<std::string>{
             "-pc_type fieldsplit", three + "additive", three + "multiplicative",
             three + "symmetric_multiplicative",
             "-pc_fieldsplit_schur_fact_type lower -pc_fieldsplit_schur_precondition a11",
             "-pc_fieldsplit_schur_precondition self",
             "-fieldsplit_1_ksp_type richardson -fieldsplit_1_ksp_rtol 0 -fieldsplit_1_ksp_max_it 2"}) {
      SCOPED_TRACE(options);
      Solver<T> solver(a, options);
      DenseMatrix<T> u(context, system.size(), 2);
      DenseMatrix<T> forward(context, system.size(), 2);
      DenseMatrix<T> backward(context, system.size(), 2);
      std::ranges::copy(random_values<T>(2 * system.size(), 1), u.host_overwrite().data());
      solver.precondition(u, forward);
      solver.precondition(u, backward, Form::adjoint);
      EXPECT_LE(std::abs(dot(forward.column(0), u.column(1)) - dot(u.column(0), backward.column(1))),
                1e-10 * forward.column(0).norm() * u.column(1).norm());
    }
  });
}

TEST(FieldSplit, NamesWhatIsWrong) {
  const SaddlePoint system({.is_interleaved = true});
  const RowLayout layout = RowLayout::even(contexts().front(), system.size());
  const auto a = system.matrix<double>(layout);
  const auto refuses = [&](const std::string& options, const char* message,
                           const std::vector<Field>& fields = {}) {
    expect_refusal(
        [&] {
          Solver<double> solver(a, options);
          solver.set_fields(fields);
          solver.set_up();
        },
        message);
  };
  refuses("-pc_fieldsplit_type additive -pc_fieldsplit_schur_fact_type full",
          "no effect with -pc_fieldsplit_type");
  refuses("-pc_fieldsplit_schur_scale 2", "without -pc_fieldsplit_schur_fact_type diag");
  refuses("-pc_type ilu -fieldsplit_0_pc_type lu", "no effect");
  refuses("-fieldsplit_p_pc_type lu", "the fields have -fieldsplit_0_, -fieldsplit_1_");
  refuses("-pc_fieldsplit_schur_precondition user", "needs set_schur_matrix");
  refuses("-pc_fieldsplit_schur_precondition a11", "zeros on its diagonal");
  refuses("-pc_fieldsplit_type additive", "field 1 has a zero diagonal");
  refuses("-pc_fieldsplit_type schur -pc_fieldsplit_block_size 3", "needs 2 fields, but there are 3");
  refuses("-pc_fieldsplit_block_size 5", "does not divide");
  refuses("-pc_fieldsplit_block_size 3 -pc_fieldsplit_0_fields 0 -pc_fieldsplit_1_fields 2", "leave out 1");
  refuses("-pc_fieldsplit_1_fields 2", "needs -pc_fieldsplit_0_fields");
  refuses("-pc_type lsc", "is for a Schur complement");
  const Field u = system.field("u", {0, 1}, layout);
  refuses("-pc_type fieldsplit", "the unknown 2 is in no field", {u});
  refuses("-pc_type fieldsplit", "in field u, and again in field p", {u, {"p", {0}}});
  refuses("-pc_type fieldsplit", "lists the unknown 999", {u, {"p", {999}}});
  refuses("-pc_type fieldsplit", "only letters and digits", {u, system.field("p_0", {2}, layout)});

  const auto plain = dominant_matrix<double>(stencil(6, 5), Symmetry::none).on(layout.context());
  expect_refusal([&] { Solver<double>(plain, "-pc_type fieldsplit").set_up(); },
                 "no saddle point and no blocks");
  expect_refusal([&] { block_matrix<double>({{&a, &plain}, {&a, &a}}); }, "block (0, 1) is 30 × 30");
}

}  // namespace
}  // namespace resolvent::testing
