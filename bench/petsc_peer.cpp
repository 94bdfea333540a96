// CG with Jacobi on the CPU, beside PETSc on the same ranks, with one thread each. The two take turns.
//   mpirun -n RANKS bench_petsc FILE.petsc

#include <fmt/core.h>
#include <petscksp.h>

#include "resolvent/mpi.hpp"
#include "system.hpp"

namespace {

struct Timing {
  double seconds = std::numeric_limits<double>::infinity();
  resolvent::Index iterations = 0;
};

PetscErrorCode load(const char* path, Mat* a, Vec* b, Vec* x) {
  PetscViewer file = nullptr;
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_READ, &file));
  PetscCall(MatCreate(PETSC_COMM_WORLD, a));
  PetscCall(MatLoad(*a, file));
  PetscCall(MatCreateVecs(*a, x, b));
  PetscCall(VecLoad(*b, file));
  return PetscViewerDestroy(&file);
}

/// With our test: the residual's own norm, to 1e-8.
PetscErrorCode solve_with_petsc(Mat a, Vec b, Vec x, Timing& best) {
  KSP solver = nullptr;
  PC preconditioner = nullptr;
  PetscInt iterations = 0;
  const double start = MPI_Wtime();
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, a, a));
  PetscCall(KSPSetType(solver, KSPCG));
  PetscCall(KSPSetNormType(solver, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetTolerances(solver, 1e-8, 0, PETSC_DEFAULT, 10'000));
  PetscCall(KSPSetErrorIfNotConverged(solver, PETSC_TRUE));
  PetscCall(KSPGetPC(solver, &preconditioner));
  PetscCall(PCSetType(preconditioner, PCJACOBI));
  PetscCall(KSPSolve(solver, b, x));
  PetscCall(KSPGetIterationNumber(solver, &iterations));
  best = {std::min(best.seconds, MPI_Wtime() - start), iterations};
  return KSPDestroy(&solver);
}

/// On a copy that has not been packed.
void solve_with_resolvent(resolvent::bench::System& system, Timing& best) {
  const auto matrix = system.matrix.duplicate();
  const double start = MPI_Wtime();
  resolvent::Solver<double> solver(matrix, "-ksp_type cg -pc_type jacobi");
  const resolvent::Report report = system.checked(solver.solve(system.b, system.x));
  best = {std::min(best.seconds, MPI_Wtime() - start), report.iterations};
}

PetscErrorCode compare(const char* path) {
  using namespace resolvent;
  bench::System system(mpi::context(PETSC_COMM_WORLD, {.device = Device::cpu, .threads = 1}), path);
  Mat a = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  PetscCall(load(path, &a, &b, &x));
  Timing ours;
  Timing theirs;
  for (int turn = 0; turn < 3; ++turn) {
    solve_with_resolvent(system, ours);
    PetscCall(solve_with_petsc(a, b, x, theirs));
  }
  if (system.context.rank() == 0) {
    fmt::print("{} on {} ranks: ours {:.3f} s in {} iterations; PETSc {}.{} {:.3f} s in {}; ratio {:.2f}\n",
               system.name, system.context.ranks(), ours.seconds, ours.iterations, PETSC_VERSION_MAJOR,
               PETSC_VERSION_MINOR, theirs.seconds, theirs.iterations, theirs.seconds / ours.seconds);
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  return MatDestroy(&a);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw resolvent::InputError("give it one system, such as problems.py writes");
  PetscCall(PetscInitializeNoArguments());
  PetscCall(compare(argv[1]));
  return PetscFinalize();
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_petsc: {}\n", error.what());
  return 1;
}
