// hypre's set-up and solve, in ms, with the matrix on the GPU if hypre was built for one.
//   time_hypre FILE cg|gmres UNKNOWNS_A_NODE PRECONDITIONER...

#include <limits>

#include "hypre_preconditioners.hpp"
#include "trial.hpp"

namespace resolvent::bench {
namespace {

struct HypreMethod {
  HYPRE_Solver solver = nullptr;
  HYPRE_PtrToParSolverFcn set_up;
  HYPRE_PtrToParSolverFcn solve;
  HYPRE_Int (*count_iterations)(HYPRE_Solver, HYPRE_Int*);
  HYPRE_Int (*destroy)(HYPRE_Solver);
};

HypreMethod make_cg(const HyprePreconditioner& m) {
  HYPRE_Solver cg = nullptr;
  HYPRE_ParCSRPCGCreate(hypre_ranks, &cg);
  HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
  HYPRE_ParCSRPCGSetTol(cg, tolerance);
  HYPRE_ParCSRPCGSetMaxIter(cg, 1500);
  HYPRE_ParCSRPCGSetPrecond(cg, m.apply, m.set_up, m.solver);
  return {cg, HYPRE_ParCSRPCGSetup, HYPRE_ParCSRPCGSolve, HYPRE_ParCSRPCGGetNumIterations,
          HYPRE_ParCSRPCGDestroy};
}

HypreMethod make_gmres(const HyprePreconditioner& m) {
  HYPRE_Solver gmres = nullptr;
  HYPRE_ParCSRGMRESCreate(hypre_ranks, &gmres);
  HYPRE_ParCSRGMRESSetKDim(gmres, 50);
  HYPRE_ParCSRGMRESSetTol(gmres, tolerance);
  HYPRE_ParCSRGMRESSetMaxIter(gmres, 600);
  HYPRE_ParCSRGMRESSetPrecond(gmres, m.apply, m.set_up, m.solver);
  return {gmres, HYPRE_ParCSRGMRESSetup, HYPRE_ParCSRGMRESSolve, HYPRE_ParCSRGMRESGetNumIterations,
          HYPRE_ParCSRGMRESDestroy};
}

Trial run(HypreSystem& system, const std::string& method_name, const std::string& preconditioner_name) {
  const HyprePreconditioner preconditioner = make_preconditioner(preconditioner_name, system);
  const HypreMethod method = method_name == "cg" ? make_cg(preconditioner) : make_gmres(preconditioner);
  HYPRE_ParVector b = system.b.object();
  HYPRE_ParVector x = system.x.object();
  HYPRE_ParVectorSetConstantValues(x, 0);
  Trial trial;
  trial.set_up_ms = milliseconds([&] { method.set_up(method.solver, system.a, b, x); });
  trial.solve_ms = milliseconds([&] { method.solve(method.solver, system.a, b, x); });
  method.count_iterations(method.solver, &trial.iterations);
  method.destroy(method.solver);
  preconditioner.destroy(preconditioner.solver);
  // A failure shows in the residual.
  HYPRE_ClearAllErrors();
  trial.residual = system.host.relative_residual(system.x.to_host().data());
  return trial;
}

void start_hypre() {
#ifndef HYPRE_SEQUENTIAL
  MPI_Init(nullptr, nullptr);
#endif
  HYPRE_Initialize();
#ifdef HYPRE_USING_CUDA
  // The pool keeps what is freed, as ours does.
  cudaMemPool_t pool = nullptr;
  std::uint64_t kept_bytes = std::numeric_limits<std::uint64_t>::max();
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
  HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
  HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
  HYPRE_SetSpGemmUseVendor(0);
  HYPRE_SetUseGpuRand(1);
#endif
}

#ifdef HYPRE_USING_CUDA
constexpr const char* peer = "hypre";
#else
constexpr const char* peer = "hypre-on-cpu";
#endif

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent::bench;
  const std::string method = argc < 5 ? "" : argv[2];
  if (method != "cg" && method != "gmres")
    throw resolvent::InputError("usage: time_hypre FILE cg|gmres UNKNOWNS_A_NODE PRECONDITIONER...");
  start_hypre();
  HypreSystem system(argv[1], std::stoi(argv[3]));
  for (int place = 4; place < argc; ++place) {
    print_best_trial(peer, system.host.name, method + " " + argv[place],
                     [&] { return run(system, method, argv[place]); });
  }
#ifndef HYPRE_SEQUENTIAL
  MPI_Finalize();
#endif
} catch (const std::exception& error) {
  fmt::print(stderr, "time_hypre: {}\n", error.what());
  return 1;
}
