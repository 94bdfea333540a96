// PETSc's set-up and solve, in ms, with the matrix on the GPU.
//   time_petsc FILE spd|general BLOCK_SIZE 'OPTIONS'...

#include <petscksp.h>

#include <algorithm>

#include "host_system.hpp"
#include "trial.hpp"

namespace resolvent::bench {
namespace {

/// PETSc has printed the cause.
void check(PetscErrorCode status) {
  if (status != 0) throw Error("PETSc failed");
}

Trial run(const HostSystem<double>& system, bool is_definite, int block_size, const char* options) {
  const HostMatrix<double>& host = system.a;
  const std::string test =
      fmt::format("-ksp_rtol {} -ksp_norm_type unpreconditioned -ksp_max_it 20000", tolerance);
  check(PetscOptionsClear(nullptr));
  check(PetscOptionsInsertString(nullptr, test.c_str()));
  check(PetscOptionsInsertString(nullptr, options));

  Mat a = nullptr;
  check(MatCreate(PETSC_COMM_SELF, &a));
  check(MatSetSizes(a, host.rows, host.cols, host.rows, host.cols));
  check(MatSetBlockSize(a, block_size));
  check(MatSetType(a, MATSEQAIJCUSPARSE));
  check(MatSeqAIJSetPreallocationCSR(a, host.offsets.data(), host.columns.data(), host.values.data()));
  if (is_definite) check(MatSetOption(a, MAT_SPD, PETSC_TRUE));
  Vec b = nullptr;
  Vec x = nullptr;
  PetscScalar* rhs = nullptr;
  check(MatCreateVecs(a, &x, &b));
  check(VecGetArray(b, &rhs));
  std::ranges::copy(system.b, rhs);
  check(VecRestoreArray(b, &rhs));
  // The first product moves A and b to the GPU.
  check(MatMult(a, b, x));

  KSP solver = nullptr;
  Trial trial;
  trial.set_up_ms = milliseconds([&] {
    check(KSPCreate(PETSC_COMM_SELF, &solver));
    check(KSPSetOperators(solver, a, a));
    check(KSPSetFromOptions(solver));
    check(KSPSetUp(solver));
  });
  // PETSc leaves some of the set-up to the first solve, and a second one shows how much.
  const auto solve = [&] { check(KSPSolve(solver, b, x)); };
  const double first = milliseconds(solve);
  trial.solve_ms = std::min(first, milliseconds(solve));
  trial.set_up_ms += first - trial.solve_ms;
  check(KSPGetIterationNumber(solver, &trial.iterations));

  const PetscScalar* solution = nullptr;
  check(VecGetArrayRead(x, &solution));
  trial.residual = system.relative_residual(solution);
  check(VecRestoreArrayRead(x, &solution));
  check(KSPDestroy(&solver));
  check(VecDestroy(&x));
  check(VecDestroy(&b));
  check(MatDestroy(&a));
  return trial;
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent::bench;
  const std::string kind = argc < 5 ? "" : argv[2];
  if (kind != "spd" && kind != "general")
    throw resolvent::InputError("usage: time_petsc FILE spd|general BLOCK_SIZE 'OPTIONS'...");
  const auto system = HostSystem<double>::read(argv[1]);
  check(PetscInitializeNoArguments());
  for (int place = 4; place < argc; ++place) {
    print_best_trial("petsc", system.name, argv[place],
                     [&] { return run(system, kind == "spd", std::stoi(argv[3]), argv[place]); });
  }
  check(PetscFinalize());
} catch (const std::exception& error) {
  fmt::print(stderr, "time_petsc: {}\n", error.what());
  return 1;
}
