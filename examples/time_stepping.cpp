// Heat spreads through an insulated plate whose conductivity grows with its temperature: ∂u/∂t = ∇·((1 + u)
// ∇u).
//
// Each implicit step has a new matrix on the same pattern. Multigrid keeps its hierarchy while that works,
// and refreshes it when the iterations rise.

#include <array>
#include <iostream>
#include <resolvent/resolvent.hpp>

namespace rv = resolvent;

namespace {

constexpr rv::Index n = 64;
constexpr double time_step = 20;

/// I + Δt K(u)
void assemble(rv::SparseAssembler<double>& assembler, const std::vector<double>& u) {
  const auto join = [&](rv::Index i, rv::Index j) {
    const double k = time_step * (1 + (u[i] + u[j]) / 2);
    assembler.add(std::array{i, j}, std::array{i, j}, std::array{k, -k, -k, k});
  };
  assembler.set_zero();
  for (rv::Index cell = 0; cell < n * n; ++cell) {
    assembler.add(cell, cell, 1);
    if (cell % n > 0) join(cell, cell - 1);
    if (cell >= n) join(cell, cell - n);
  }
}

}  // namespace

int main() {
  const auto context = rv::Context::best();
  std::vector<double> start(n * n);
  std::fill_n(start.begin(), 8 * n, 10);
  rv::Vector<double> u(context, start);
  rv::Vector<double> u_before(context, n * n);
  const double heat = u.sum();

  rv::SparseAssembler<double> assembler(context, n * n, n * n);
  assemble(assembler, start);
  auto A = assembler.assemble();
  rv::Solver<double> solver(A, "-pc_type gamg -ksp_initial_guess_nonzero");

  for (int step = 1; step <= 10; ++step) {
    u_before.copy_from(u);
    const rv::Report report = solver.solve(u_before, u);
    std::cout << "step " << step << ": " << report.iterations << " iterations, max u = " << u.max().value
              << '\n';
    if (!report.converged()) return 1;

    solver.set_reuse(report.iterations > 15 ? rv::Reuse::refresh : rv::Reuse::keep);
    assemble(assembler, u.to_host());
    assembler.update(A);
  }
  return std::abs(u.sum() / heat - 1) < 1e-6 && u.max().value < 5 ? 0 : 1;
}
