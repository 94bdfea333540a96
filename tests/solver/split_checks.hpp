#pragma once

// Checks of field split that hold on any number of ranks. Each judges x by its distance from a known
// solution.

#include <gmock/gmock.h>

#include "resolvent/block_matrix.hpp"
#include "resolvent/solver.hpp"
#include "support/saddle_points.hpp"

namespace resolvent::testing {

template <class T>
Vector<T> own_part(const std::vector<double>& whole, const RowLayout& layout) {
  Vector<T> part(layout);
  const auto entries = part.host_overwrite();
  for (Index i = 0; i < layout.local_rows(); ++i)
    entries[i] = static_cast<Real<T>>(whole[layout.first_row() + i]);
  return part;
}

/// Returns the iterations.
template <class T>
Index expect_finds(Solver<T>& solver, const SparseMatrix<T>& a, const std::vector<double>& known,
                   Index most_iterations, Form form = Form::plain) {
  const Vector<T> right = own_part<T>(known, a.row_layout());
  Vector<T> b = a.output_vector();
  Vector<T> x = a.input_vector();
  a.multiply(right, b, {.form = form});
  const Report report = solver.solve(b, x, form);
  EXPECT_TRUE(report.converged()) << to_string(report);
  EXPECT_LE(report.iterations, most_iterations) << solver.view();
  x.axpy(-1, right);
  EXPECT_LE(x.norm(), (std::is_same_v<Real<T>, float> ? 1e-2 : 1e-5) * right.norm());
  return report.iterations;
}

template <class T>
void copy_values(const SparseMatrix<T>& from, SparseMatrix<T>& to) {
  to.local_block().values().copy_from(from.local_block().values());
  if (to.context().is_distributed()) to.off_rank_block().values().copy_from(from.off_rank_block().values());
}

/// Solves in each form, and again with new values, for which an old set-up must do as well as a new one.
template <class T>
void expect_splits(const RowLayout& layout, Flow flow, const std::string& options, Index most_iterations,
                   const std::string& in_view = "") {
  SCOPED_TRACE(options + ", " + in_view);
  const double twist = flow.is_enclosed ? 0 : 0.05;
  const SaddlePoint system(flow);
  SparseMatrix<T> a = system.matrix<T>(layout, twist);
  Solver<T> solver(a, "-pc_type fieldsplit " + options);
  for (const Form form : {Form::plain, Form::adjoint})
    expect_finds(solver, a, system.solution(), most_iterations, form);
  EXPECT_THAT(solver.view(), ::testing::HasSubstr(in_view));

  flow.viscosity *= 3;
  flow.resistance *= 3;
  copy_values(SaddlePoint(flow).matrix<T>(layout, twist), a);
  Solver<T> fresh(a, "-pc_type fieldsplit " + options);
  const Index anew = expect_finds(fresh, a, system.solution(), most_iterations);
  expect_finds(solver, a, system.solution(), anew + 3);
  expect_finds(solver, a, system.solution(), most_iterations, Form::transposed);
}

/// For a layout with the rows of a Flow of the default side.
template <class T>
void expect_defaults_to_suit(const RowLayout& layout) {
  expect_splits<T>(layout, {}, "", 45, "zeros on the diagonal");
  expect_splits<T>(layout, {.constraint_sign = -1, .is_interleaved = true}, "", 45);
  expect_splits<T>(layout, {.stabilisation = 0.25}, "", 45, "the sign of the diagonal");
  expect_splits<T>(layout, {.stabilisation = 0.25, .constraint_sign = -1, .is_interleaved = true}, "", 45,
                   "1 (64 unknowns), detected by skew couplings");
  expect_splits<T>(layout, {.viscosity = 0.02, .wind = 1}, "", 90);
  expect_splits<T>(layout, {.viscosity = 1e-3, .resistance = 64}, "", 30, "(-fieldsplit_0_): jacobi");
  expect_splits<T>(layout, {.is_enclosed = true}, "", 45, "null space of dimension 1 (detected)");
  expect_splits<T>(layout, {}, "-ksp_type minres", 90, "schur, diag");
}

/// Walls that are cleared rows or penalties cost about as much as walls that are eliminated.
template <class T>
void expect_any_walls_to_enclose(const RowLayout& layout) {
  for (const auto& [wind, method] : {std::pair{0.0, ""}, {0.0, "-ksp_type fgmres"}, {2.0, ""}}) {
    const auto iterations = [&, wind = wind, method = method](Flow flow, Index most, Form form) {
      SCOPED_TRACE(::testing::Message()
                   << wind << ", " << method << ", " << flow.wall_penalty << ", " << static_cast<int>(form));
      flow.is_enclosed = true;
      flow.wind = wind;
      const SaddlePoint system(flow);
      const SparseMatrix<T> a = system.matrix<T>(layout);
      Solver<T> solver(a, std::string("-pc_type fieldsplit ") + method);
      const Index count = expect_finds(solver, a, system.solution(), most, form);
      EXPECT_THAT(solver.view(), ::testing::HasSubstr("(detected)"));
      return count;
    };
    for (const Form form : {Form::plain, Form::adjoint}) {
      const Index most = 4 * iterations({}, 60, form) / 3;
      iterations({.keeps_wall_columns = true}, most, form);
      iterations({.wall_penalty = 1e30}, most, form);
    }
  }
}

/// With exact solves, M⁻¹A has a minimal polynomial of degree 1, 2 or 3.
inline void expect_exact_factors(const RowLayout& layout) {
  const std::string exact =
      "-ksp_type fgmres -ksp_norm_type unpreconditioned -fieldsplit_0_pc_type lu -fieldsplit_1_ksp_type "
      "gmres "
      "-fieldsplit_1_ksp_rtol 1e-12 -fieldsplit_1_ksp_gmres_restart 64 -pc_fieldsplit_schur_fact_type ";
  for (const auto& [factors, degree] : {std::pair{"full", 1}, {"lower", 2}, {"upper", 2}, {"diag", 3}})
    expect_splits<std::complex<double>>(layout, {.wind = 4, .is_interleaved = true}, exact + factors, degree);
  expect_splits<double>(layout, {.wind = 4}, exact + "full -fieldsplit_1_pc_type lsc", 1,
                        "(-fieldsplit_1_lsc_): gamg");
}

inline void expect_splits_within_splits(const RowLayout& layout) {
  const std::string inner = " -fieldsplit_0_pc_type fieldsplit -fieldsplit_0_fieldsplit_";
  expect_splits<double>(
      layout, {.is_interleaved = true},
      "-mat_block_size 3 -pc_fieldsplit_0_fields 0,1 -pc_fieldsplit_1_fields 2" + inner + "1_pc_type lu", 45,
      "(-fieldsplit_0_fieldsplit_1_): lu");

  const SaddlePoint system({});
  const SparseMatrix<double> a = system.matrix<double>(layout);
  Solver<double> solver(
      a, "-pc_fieldsplit_0_fields u,v -pc_fieldsplit_1_fields p -fieldsplit_p_pc_type jacobi" + inner +
             "v_pc_type lu");
  solver.set_fields(
      {system.field("p", {2}, layout), system.field("u", {0}, layout), system.field("v", {1}, layout)});
  expect_finds(solver, a, system.solution(), 45);
  EXPECT_THAT(solver.view(), ::testing::HasSubstr("fields u (64 unknowns), v (64 unknowns)"));
}

inline void expect_declared_null_space_to_reach_complement(const RowLayout& layout) {
  const SaddlePoint system({.is_enclosed = true, .is_interleaved = true});
  const SparseMatrix<double> a = system.matrix<double>(layout);
  std::vector<double> pressures(system.size());
  for (Index cell = 0; cell < system.size() / 3; ++cell) pressures[system.unknown(cell, 2)] = 1;
  for (const char* options :
       {"-pc_type fieldsplit", "-fieldsplit_1_pc_type lu",
        "-fieldsplit_1_ksp_type cg -fieldsplit_1_ksp_max_it 5", "-fieldsplit_1_pc_type lsc"}) {
    SCOPED_TRACE(options);
    Solver<double> solver(a, options);
    solver.set_null_space(own_part<double>(pressures, layout));
    expect_finds(solver, a, system.solution(), 60);
    EXPECT_THAT(solver.view(), ::testing::HasSubstr("complement has a null space of dimension 1\n"));
  }
}

/// Each constraint ties four unknowns far apart, and the Hessian's diagonal spans so many decades each way.
inline SparseMatrix<double> interior_point_step(const RowLayout& layout, Index variables, double decades) {
  std::vector<Index> rows;
  std::vector<Index> cols;
  std::vector<double> values;
  const auto add = [&](Index row, Index col, double value) {
    rows.push_back(row);
    cols.push_back(col);
    values.push_back(value);
  };
  for (Index row = layout.first_row(); row < layout.first_row() + layout.local_rows(); ++row) {
    if (row < variables) add(row, row, std::pow(10, decades * std::sin(row * row)));
    for (Index k = 0; row >= variables && k < 4; ++k) {
      const Index own = row - variables;
      const Index col = k == 0 ? own : (own * own * (2 * k + 1) + 131 * k * own + k) % variables;
      const double value = k == 0 ? 1 : 0.6 + 0.4 * std::cos(row + k);
      add(row, col, value);
      add(col, row, value);
    }
  }
  return SparseMatrix<double>::from_triplets(layout, layout, rows, cols, values);
}

/// Multigrid serves the first steps, and factors the last.
inline void expect_interior_point_steps(const RowLayout& any) {
  constexpr Index variables = 1511;
  const RowLayout layout = RowLayout::even(any.context(), variables + 600);
  std::vector<double> known(layout.rows());
  for (Index i = 0; i < layout.rows(); ++i) known[i] = std::sin(i);
  SparseMatrix<double> a = interior_point_step(layout, variables, 0.2);
  Solver<double> solver(a, "-pc_type fieldsplit");
  expect_finds(solver, a, known, 40);
  EXPECT_THAT(solver.view(), ::testing::HasSubstr("(-fieldsplit_1_): gamg"));
  for (const double decades : {4.0, 4.5}) {
    copy_values(interior_point_step(layout, variables, decades), a);
    expect_finds(solver, a, known, 3);
  }
}

/// The solver follows the values of the blocks, and of the user's Schur matrix.
inline void expect_blocks_and_schur_matrix(const RowLayout& layout) {
  const SaddlePoint system({.is_interleaved = true});
  const SparseMatrix<double> whole = system.matrix<double>(layout);
  const IndexList u(layout.context(), system.field("", {0, 1}, layout).unknowns);
  const IndexList p(layout.context(), system.field("", {2}, layout).unknowns);
  SparseMatrix<double> a = submatrix(whole, u, u);
  const SparseMatrix<double> b = submatrix(whole, p, u);
  const SparseMatrix<double> bt = transpose(b);
  const BlockMatrix<double> joined = block_matrix<double>({{&a, &bt}, {&b, nullptr}});
  EXPECT_EQ(joined.matrix.entries(), whole.entries());
  EXPECT_NEAR(joined.matrix.norm(), whole.norm(), 1e-12 * whole.norm());

  // The ranks need not share it as they do the field.
  Vector<double> areas(RowLayout::even(layout.context(), b.rows()));
  areas.set(1.0 / 64);
  SparseMatrix<double> mass = SparseMatrix<double>::from_diagonal(areas);
  Solver<double> solver(joined.matrix, "-ksp_type minres -pc_type fieldsplit -fieldsplit_0_pc_type cholesky");
  solver.set_fields(joined.fields);
  solver.set_schur_matrix(mass);
  expect_finds(solver, joined.matrix, system.solution(), 50);

  Vector<double> r = whole.output_vector();
  Vector<double> z = whole.input_vector();
  for (const Index unknown : joined.fields[1].unknowns) r.host_modify()[unknown - layout.first_row()] = 1;
  mass.scale(-2);
  solver.precondition(r, z);
  EXPECT_NEAR(dot(r, z), 64 * 32, 1e-9);
  a.scale(2);
  solver.set_up();
  expect_finds(solver, joined.matrix, system.solution(), 50);
}

}  // namespace resolvent::testing
