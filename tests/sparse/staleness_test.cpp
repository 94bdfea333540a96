// Whatever solves with a derived matrix follows that matrix's operands.

#include "resolvent/solver.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "resolvent/sparse_operations.hpp"
#include "sparse/reference.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

constexpr const char* tight_gmres = "-ksp_type gmres -pc_type jacobi -ksp_rtol 1e-12";

struct JacobianSystem {
  explicit JacobianSystem(const Context& context)
      : j(dominant_matrix<double>(stencil(4, 3), Symmetry::none).on(context)),
        b(context, random_values<double>(12, 2)),
        x(context, 12) {}

  Reference now(Form form = Form::plain) const { return Reference(host_copy(j)).in_form(form); }
  void expect_solved(const Reference& matrix) const {
    expect_values({12, 1, b.to_host()}, matrix * Reference(12, 1, x.to_host()), 1e-9);
  }
  void expect_solves(Solver<double>& solver, const Reference& matrix) {
    EXPECT_TRUE(solver.solve(b, x).converged());
    expect_solved(matrix);
  }

  SparseMatrix<double> j;
  Vector<double> b;
  Vector<double> x;
};

TEST(Staleness, ASolverFollowsTheOperandOfATemporary) {
  on_every_device([](const Context& context) {
    for (const std::string format : {"", " -mat_format csr"}) {
      JacobianSystem system(context);
      Solver<double> solver(transpose(system.j), tight_gmres + format);
      system.expect_solves(solver, system.now(Form::transposed));
      system.j.shift(3);
      system.expect_solves(solver, system.now(Form::transposed));
    }
  });
}

TEST(Staleness, ASolverFollowsAChainAndRefreshesItOnlyOnce) {
  on_accelerators([](const Context& context) {
    JacobianSystem system(context);
    auto flipped = transpose(system.j);
    flipped.set_format(SparseFormat::sell);
    const auto sum = add(1, flipped, 2, multiply(flipped, system.j));
    Solver<double> solver(sum, tight_gmres);
    system.j.shift(3);
    const Reference expected =
        system.now(Form::transposed) + Exact(2) * system.now(Form::transposed) * system.now();
    system.expect_solves(solver, expected);
    const auto no_writes = sum.values().host_read();
    system.expect_solves(solver, expected);
  });
}

TEST(Staleness, APreconditionerAndAFactorisationFollowToo) {
  on_every_device([](const Context& context) {
    JacobianSystem system(context);
    Solver<double> solver(system.j, "-ksp_type gmres -pc_type lu");
    solver.set_preconditioner_matrix(transpose(system.j));
    SparseFactorisation<double> factors(transpose(system.j), Preconditioner::lu);
    for (int round = 0; round < 2; ++round) {
      solver.precondition(system.b, system.x);
      system.expect_solved(system.now(Form::transposed));
      system.x.set(0);
      factors.solve(system.b, system.x);
      system.expect_solved(system.now(Form::transposed));
      system.j.shift(3);
    }
  });
}

TEST(Staleness, AChangeInPlaceIsNeverUndoneSilently) {
  on_every_device([](const Context& context) {
    JacobianSystem system(context);
    auto doubled = transpose(system.j);
    doubled.scale(2);
    Solver<double> solver(doubled, tight_gmres);
    system.expect_solves(solver, Exact(2) * system.now(Form::transposed));
    system.j.shift(3);
    EXPECT_THAT([&] { return solver.solve(system.b, system.x); },
                says("would undo a change made to it in place"));
    doubled.refresh();
    doubled.scale(2);
    system.expect_solves(solver, Exact(2) * system.now(Form::transposed));
  });
}

TEST(Staleness, ARefreshThatFailsIsMadeAgain) {
  on_every_device([](const Context& context) {
    JacobianSystem system(context);
    Solver<double> solver(galerkin_product(system.j, system.j), "-ksp_type preonly -pc_type lu");
    system.j.shift(3);
    {
      const auto writing = system.j.values().host_modify();
      EXPECT_THROW(static_cast<void>(solver.solve(system.b, system.x)), AccessError);
    }
    system.expect_solves(solver, system.now(Form::transposed) * system.now() * system.now());
  });
}

TEST(Staleness, MovingIntoASparseMatrixKeepsTheValuesAndFreesTheRest) {
  on_every_device([](const Context& context) {
    JacobianSystem system(context);
    const Reference before = system.now(Form::transposed);
    auto derived = transpose(system.j);
    const Index in_use = context.counters().bytes_in_use;
    const SparseMatrix<double> plain = std::move(derived);
    EXPECT_LT(context.counters().bytes_in_use, in_use);
    Solver<double> solver(plain, tight_gmres);
    system.j.shift(3);
    system.expect_solves(solver, before);
  });
}

}  // namespace
}  // namespace resolvent::testing
