// Triangular solves beside cuSPARSE's, and whole solves with incomplete factors beside those with Jacobi.

#define DISABLE_CUSPARSE_DEPRECATED  // Its ILU(0) is deprecated, and has no successor.

#include <fmt/core.h>

#include <cmath>

#include "cuda_status.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "system.hpp"
#include "timing.hpp"

namespace resolvent::bench {
namespace {

/// cuSPARSE's ILU(0), and its solves x = U⁻¹L⁻¹b. The matrix's rows must be sorted.
class CusparseIlu {
 public:
  CusparseIlu(System& system, Vector<double>& x) : context_(system.context), a_(system.matrix) {
    check(cusparseSetStream(handle_.get(), static_cast<cudaStream_t>(context_.stream())));
    std::ranges::copy(a_.row_offsets().host_read(), offsets_.host_overwrite().begin());
    values_.copy_from(a_.values());
    factor();
    lower_ = analyse(CUSPARSE_FILL_MODE_LOWER, CUSPARSE_DIAG_TYPE_UNIT, system.b, between_);
    upper_ = analyse(CUSPARSE_FILL_MODE_UPPER, CUSPARSE_DIAG_TYPE_NON_UNIT, between_, x);
  }

  void solve() const {
    call(cusparseSpSV_solve, lower_);
    call(cusparseSpSV_solve, upper_);
  }

 private:
  struct Triangle {
    Owned<cusparseSpMatDescr_t, cusparseDestroySpMat> matrix;
    Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> in, out;
    Owned<cusparseSpSVDescr_t, cusparseSpSV_destroyDescr> analysis;
  };

  template <class Function, class... Last>
  void call(Function function, const Triangle& triangle, Last... last) const {
    const double one = 1;
    check(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, triangle.matrix.get(),
                   triangle.in.get(), triangle.out.get(), CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT,
                   triangle.analysis.get(), last...));
  }

  void* workspace(std::size_t bytes) {
    return workspaces_.emplace_back(context_, static_cast<Index>(bytes)).device_modify().data();
  }

  void factor() {
    const auto description = create<cusparseDestroyMatDescr>(cusparseCreateMatDescr);
    const auto info = create<cusparseDestroyCsrilu02Info>(cusparseCreateCsrilu02Info);
    const auto on_matrix = [&](auto function, auto... last) {
      check(function(handle_.get(), static_cast<int>(a_.rows()), static_cast<int>(a_.entries()),
                     description.get(), values_.device_modify().data(), offsets_.device_read().data(),
                     a_.columns().device_read().data(), info.get(), last...));
    };
    int bytes = 0;
    on_matrix(cusparseDcsrilu02_bufferSize, &bytes);
    void* buffer = workspace(bytes);
    on_matrix(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer);
    on_matrix(cusparseDcsrilu02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer);
    context_.wait();
  }

  Triangle analyse(cusparseFillMode_t side, cusparseDiagType_t diagonal, Vector<double>& in,
                   Vector<double>& out) {
    const auto describe = [](Vector<double>& vector) {
      return create<cusparseDestroyDnVec>(cusparseCreateDnVec, vector.size(), vector.device_modify().data(),
                                          CUDA_R_64F);
    };
    Triangle triangle{
        create<cusparseDestroySpMat>(
            cusparseCreateCsr, a_.rows(), a_.cols(), a_.entries(), offsets_.device_modify().data(),
            const_cast<LocalIndex*>(a_.columns().device_read().data()), values_.device_modify().data(),
            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F),
        describe(in), describe(out), create<cusparseSpSV_destroyDescr>(cusparseSpSV_createDescr)};
    check(cusparseSpMatSetAttribute(triangle.matrix.get(), CUSPARSE_SPMAT_FILL_MODE, &side, sizeof side));
    check(cusparseSpMatSetAttribute(triangle.matrix.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                    sizeof diagonal));
    std::size_t bytes = 0;
    call(cusparseSpSV_bufferSize, triangle, &bytes);
    call(cusparseSpSV_analysis, triangle, workspace(bytes));
    return triangle;
  }

  Context context_;
  const SparseMatrix<double>& a_;
  Owned<cusparseHandle_t, cusparseDestroy> handle_ = create<cusparseDestroy>(cusparseCreate);
  Array<int> offsets_{context_, a_.rows() + 1};
  Vector<double> values_{context_, a_.entries()};
  Vector<double> between_{context_, a_.rows()};
  std::vector<Array<char>> workspaces_;
  Triangle lower_, upper_;
};

/// Returns the speed-up.
double time_natural_order(System& system) {
  SparseFactorisation<double> factors(system.matrix, Preconditioner::ilu, {.ordering = Ordering::natural});
  const double ours = seconds_per_call(system.context, [&] { factors.solve(system.b, system.x); });
  Vector<double> x(system.context, system.x.size());
  const CusparseIlu peer(system, x);
  const double peers = seconds_per_call(system.context, [&] { peer.solve(); });
  x.axpy(-1, system.x);
  if (!(x.norm() <= 1e-10 * system.x.norm()))
    throw Error("the two triangular solves differ on " + system.name);
  fmt::print("{:<15}L and U solves in natural order: {:.0f} µs, cuSPARSE {:.0f} µs, {:.2f}×\n", system.name,
             1e6 * ours, 1e6 * peers, peers / ours);
  return peers / ours;
}

/// Returns the speed-up of set-up + solve.
double time_whole_solves(System& system) {
  const bool definite = system.suits_cg();
  const auto time_with = [&](Preconditioner preconditioner) {
    SolverOptions options{definite ? Method::cg : Method::bcgs, preconditioner};
    const Report checked = system.fastest_solve(options);
    options.norm_type = NormType::unpreconditioned;
    const Report report = system.fastest_solve(options);
    fmt::print(
        "{:<15}{} + {:<7}{:>7.1f} ms = set-up {:.1f} + {} iterations of {:.1f} µs, {}; {:.1f} ms with the "
        "default test\n",
        system.name, to_string(report.method), to_string(preconditioner), 1e3 * System::seconds(report),
        1e3 * report.setup_seconds, report.iterations,
        1e6 * report.solve_seconds / static_cast<double>(report.iterations), to_string(report.reason),
        1e3 * System::seconds(checked));
    return System::seconds(report);
  };
  const double with_factors = time_with(definite ? Preconditioner::icc : Preconditioner::ilu);
  return time_with(Preconditioner::jacobi) / with_factors;
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent;
  if (argc < 2) throw InputError("give it square matrices, such as those that problems.py writes");
  const Context context = Context::gpu();
  fmt::print("{}\n", context.description());
  double over_cusparse = 1;
  double over_jacobi = 1;
  for (int k = 1; k < argc; ++k) {
    bench::System system(context, argv[k]);
    over_cusparse *= std::pow(bench::time_natural_order(system), 1.0 / (argc - 1));
    over_jacobi *= std::pow(bench::time_whole_solves(system), 1.0 / (argc - 1));
    std::fflush(stdout);
  }
  fmt::print("geometric means: triangular solves {:.2f}× cuSPARSE; set-up + solve {:.2f}× Jacobi\n",
             over_cusparse, over_jacobi);
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_factor: {}\n", error.what());
  return 1;
}
