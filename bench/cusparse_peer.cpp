#include <limits>

#include "cuda_status.hpp"
#include "sparse_peer.hpp"
#include "timing.hpp"

namespace resolvent::bench {

namespace {

class CusparsePeer final : public SparsePeer {
 public:
  CusparsePeer(const SparseMatrix<double>& a, const Vector<double>& b)
      : context_(a.context()), a_(a), b_(b), n_(static_cast<int>(a.rows())) {
    check(cublasSetStream(blas_.get(), static_cast<cudaStream_t>(context_.stream())));
    check(cusparseSetStream(sparse_.get(), static_cast<cudaStream_t>(context_.stream())));
    const auto offsets = a.row_offsets().host_read();
    std::ranges::copy(offsets, offsets_.host_overwrite().begin());
    p_.copy_from(b);
    inverse_diagonal_.reciprocal();
  }

  double product_seconds() override {
    std::pair best{std::numeric_limits<double>::infinity(), CUSPARSE_SPMV_ALG_DEFAULT};
    for (const cusparseSpMVAlg_t algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
      prepare(algorithm);
      best = std::min(best, {seconds_per_call(context_, multiply_), algorithm});
    }
    prepare(best.second);
    return best.first;
  }

  Vector<double> product() override { return q_.view(0, n_); }

  double cg_seconds(int iterations) override {
    return best_seconds(context_, [&] { cg(iterations); }) / iterations;
  }

 private:
  static double* data(Vector<double>& vector) { return vector.device_modify().data(); }

  /// Makes multiply_ compute q = A p.
  void prepare(cusparseSpMVAlg_t algorithm) {
    static constexpr double one = 1;
    static constexpr double zero = 0;
    matrix_ = create<cusparseDestroySpMat>(cusparseCreateConstCsr, n_, n_, a_.entries(),
                                           offsets_.device_read().data(), a_.columns().device_read().data(),
                                           a_.values().device_read().data(), CUSPARSE_INDEX_32I,
                                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    const auto call = [this, algorithm](auto function, auto last) {
      check(function(sparse_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), input_.get(),
                     &zero, output_.get(), CUDA_R_64F, algorithm, last));
    };
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    workspace_ = Vector<double>(context_, static_cast<Index>(bytes / sizeof(double) + 1));
    call(cusparseSpMV_preprocess, data(workspace_));
    multiply_ = [call, workspace = data(workspace_)] { call(cusparseSpMV, workspace); };
  }

  void cg(int iterations) {
    r_.copy_from(b_);
    double *x = data(x_), *r = data(r_), *z = data(z_), *p = data(p_), *q = data(q_);
    const double* inverse_diagonal = data(inverse_diagonal_);
    const auto dot = [&](const double* u, const double* v) {
      double result = 0;
      check(cublasDdot(blas_.get(), n_, u, 1, v, 1, &result));
      return result;
    };
    const auto axpy = [&](double alpha, const double* u, double* v) {
      check(cublasDaxpy(blas_.get(), n_, &alpha, u, 1, v, 1));
    };
    double rho = 0;
    for (int k = 0; k < iterations && dot(r, r) > 0; ++k) {
      check(cublasDdgmm(blas_.get(), CUBLAS_SIDE_LEFT, n_, 1, r, n_, inverse_diagonal, 1, z, n_));
      const double previous = std::exchange(rho, dot(r, z));
      const double one = 1;
      const double beta = k == 0 ? 0 : rho / previous;
      check(cublasDgeam(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n_, 1, &one, z, n_, &beta, p, n_, p, n_));
      multiply_();
      const double alpha = rho / dot(p, q);
      axpy(alpha, p, x);
      axpy(-alpha, q, r);
    }
  }

  Context context_;
  const SparseMatrix<double>& a_;
  const Vector<double>& b_;
  int n_;
  Array<int> offsets_{context_, n_ + 1};
  Vector<double> x_{context_, n_}, r_{context_, n_}, z_{context_, n_}, p_{context_, n_}, q_{context_, n_};
  Vector<double> inverse_diagonal_ = a_.diagonal();
  Vector<double> workspace_{context_, 0};
  Owned<cublasHandle_t, cublasDestroy> blas_ = create<cublasDestroy>(cublasCreate);
  Owned<cusparseHandle_t, cusparseDestroy> sparse_ = create<cusparseDestroy>(cusparseCreate);
  Owned<cusparseConstSpMatDescr_t, cusparseDestroySpMat> matrix_;
  Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> input_ =
      create<cusparseDestroyDnVec>(cusparseCreateDnVec, n_, data(p_), CUDA_R_64F);
  Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> output_ =
      create<cusparseDestroyDnVec>(cusparseCreateDnVec, n_, data(q_), CUDA_R_64F);
  std::function<void()> multiply_;
};

}  // namespace

std::unique_ptr<SparsePeer> make_cusparse_peer(const SparseMatrix<double>& a, const Vector<double>& b) {
  return std::make_unique<CusparsePeer>(a, b);
}

}  // namespace resolvent::bench
