// Two contexts on two threads. It is a program of its own, so that the threads are the first to load BLAS and
// to fill each table, and so that the `threads` preset builds little else.

#include <barrier>
#include <future>

#include "faults/context_like.hpp"

#include "resolvent/resolvent.hpp"
#include "solver/solving.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {
namespace {

using Bits = std::vector<double>;
using Job = std::function<Bits(const Context&)>;

/// The threads start each job together, and with a new context: ThreadSanitizer sees no race between two
/// accesses that any lock happens to separate.
void expect_the_bits_of_one_thread(const std::vector<Job>& jobs) {
  on_every_device([&](const Context& model) {
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      std::barrier start(2);
      const auto run = [&] {
        start.arrive_and_wait();
        return jobs[k](context_like(model));
      };
      auto first = std::async(std::launch::async, run);
      auto second = std::async(std::launch::async, run);
      const std::array results{first.get(), second.get()};
      EXPECT_THAT(results, ::testing::Each(jobs[k](context_like(model)))) << "job " << k;
    }
  });
}

SparseMatrix<double> shared_system(const Context& context) {
  static const auto matrix = dominant_matrix<double>(stencil(12, 10), Symmetry::hermitian);
  return matrix.on(context);
}

Vector<double> random_rhs(const Context& context) { return {context, random_values<double>(120, 1)}; }

/// Twice, with new values in between.
Job solving_with(const std::string& options) {
  return [=](const Context& context) {
    SparseMatrix<double> a = shared_system(context);
    Solver<double> solver(a, options);
    Vector<double> x = a.input_vector();
    EXPECT_TRUE(solver.solve(random_rhs(context), x).converged()) << options;
    a.shift(1);
    EXPECT_TRUE(solver.solve(random_rhs(context), x).converged()) << solver.view();
    return x.to_host();
  };
}

template <class Factors>
Bits solve_densely(const Context& context) {
  const DenseMatrix<double> a = to_dense(shared_system(context));
  Vector<double> x(context, a.rows());
  Factors(a).inverse().multiply(random_rhs(context), x);
  return x.to_host();
}

TEST(TwoThreads, FactorDenseMatrices) {
  expect_the_bits_of_one_thread({solve_densely<DenseLu<double>>, solve_densely<DenseCholesky<double>>,
                                 solve_densely<DenseLdlt<double>>, solve_densely<DenseQr<double>>});
}

TEST(TwoThreads, IterateWithEveryMethod) {
  std::vector<Job> jobs{solving_with("")};
  for (const std::string method : {"cg", "cg -ksp_cg_single_reduction", "fcg", "minres", "bcgs", "gmres",
                                   "fgmres", "lsqr", "chebyshev", "richardson"})
    jobs.push_back(solving_with("-pc_type jacobi -ksp_type " + method));
  expect_the_bits_of_one_thread(jobs);
}

TEST(TwoThreads, BuildEveryPreconditioner) {
  std::vector<Job> jobs;
  for (const std::string preconditioner :
       {"pbjacobi -mat_block_size 3", "sor", "ilu -pc_factor_levels 1 -pc_factor_mat_ordering_type rcm",
        "ilu -pc_factor_drop_tolerance 0.01", "icc -pc_factor_mat_ordering_type multicolor", "lu",
        "cholesky -pc_factor_mat_ordering_type amd", "ldlt -pc_factor_mat_ordering_type nd",
        "gamg -pc_gamg_coarse_eq_limit 10", "asm -sub_ksp_type cg"})
    jobs.push_back(solving_with("-pc_type " + preconditioner));
  expect_the_bits_of_one_thread(jobs);
}

TEST(TwoThreads, DeriveAndLog) {
  expect_the_bits_of_one_thread({[](const Context& context) {
    context.start_log();
    const SparseMatrix<double> a = shared_system(context);
    Bits values = add(2.0, multiply(a, a), 1.0, transpose(a)).values().to_host();
    EXPECT_THAT(to_string(context.stop_log()), ::testing::HasSubstr("transpose"));
    return values;
  }});
}

TEST(TwoThreads, ReadAndWriteFiles) {
  const ScratchFolder common;
  const std::string options = common.put("options", "-ksp_type cg\n-pc_type icc\n");
  std::vector<Job> jobs{solving_with("-options_file " + options)};
  for (const std::string name : {"a.mtx", "a.mtx.gz", "a.petsc"}) {
    write(common.path(name), shared_system(Context::cpu(1)));
    jobs.emplace_back([&common, name](const Context& context) {
      const ScratchFolder own;
      write(own.path(name), read_sparse<double>(context, common.path(name)));
      return read_sparse<double>(context, own.path(name)).values().to_host();
    });
  }
  expect_the_bits_of_one_thread(jobs);
}

/// On a GPU the first captures graphs, while the second destroys the handles of cuBLAS and cuSOLVER.
TEST(TwoThreads, OneSolvesWhileTheOtherEndsContexts) {
  on_every_device([](const Context& model) {
    const Context context = context_like(model);
    const Job job = solving_with("-ksp_type gmres -pc_type jacobi");
    const Bits expected = job(context);
    const Bits expected_dense = solve_densely<DenseLu<double>>(context);
    auto other = std::async(std::launch::async, [&] {
      for (int k = 0; k < 20; ++k)
        EXPECT_EQ(solve_densely<DenseLu<double>>(context_like(model)), expected_dense);
    });
    do {
      ASSERT_EQ(job(context), expected);
    } while (other.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
    other.get();
  });
}

}  // namespace
}  // namespace resolvent::testing
