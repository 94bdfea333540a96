#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <algorithm>
#include <string>

#include "backend/gpu/runtime.hpp"
#include "resolvent/dense_matrix.hpp"
#include "resolvent/error.hpp"

namespace resolvent::bench {

/// cuBLAS and cuSOLVER as a user would call them at best: in place, with the workspace made beforehand, and
/// with no look at `info`. All matrices are square, unpadded and of one size.
class DenseVendor {
 public:
  using Matrix = DenseMatrix<double>;

  explicit DenseVendor(Matrix& model)
      : n_(model.rows()),
        pivots_(model.context(), n_),
        tau_(model.context(), n_),
        info_(model.context(), 1),
        workspace_(model.context(), 0) {
    const auto stream = static_cast<cudaStream_t>(model.context().stream());
    check(cublasSetStream(blas_.get(), stream));
    check(cusolverDnSetStream(solver_.get(), stream));

    const auto a = model.device_read();
    std::array<std::size_t, 3> device{};
    std::array<std::size_t, 3> host{};
    check(cusolverDnXgetrf_bufferSize(solver_.get(), parameters_.get(), n_, n_, type, a.data(), n_, type,
                                      &device[0], &host[0]));
    check(cusolverDnXpotrf_bufferSize(solver_.get(), parameters_.get(), lower, n_, type, a.data(), n_, type,
                                      &device[1], &host[1]));
    check(cusolverDnXgeqrf_bufferSize(solver_.get(), parameters_.get(), n_, n_, type, a.data(), n_, type,
                                      pointer(tau_), type, &device[2], &host[2]));
    workspace_ = Array<char>(model.context(), static_cast<Index>(std::ranges::max(device)));
    host_workspace_.resize(std::ranges::max(host));
  }

  void multiply(const Matrix& a, const Matrix& b, Matrix& c) {
    const double one = 1;
    const double zero = 0;
    check(cublasDgemm_64(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n_, n_, n_, &one, a.device_read().data(), n_,
                         b.device_read().data(), n_, &zero, pointer(c), n_));
  }

  void lu(Matrix& a) { factorise(cusolverDnXgetrf, n_, n_, type, pointer(a), n_, pointer(pivots_), type); }
  void cholesky(Matrix& a) { factorise(cusolverDnXpotrf, lower, n_, type, pointer(a), n_, type); }
  void qr(Matrix& a) { factorise(cusolverDnXgeqrf, n_, n_, type, pointer(a), n_, type, pointer(tau_), type); }

  /// With the factors and pivots of the last lu().
  void lu_solve(Matrix& factors, Form form, Vector<double>& b) {
    check(cusolverDnXgetrs(solver_.get(), parameters_.get(), form == Form::plain ? CUBLAS_OP_N : CUBLAS_OP_T,
                           n_, 1, type, pointer(factors), n_, pointer(pivots_), type, pointer(b), n_,
                           pointer(info_)));
  }

 private:
  static constexpr cudaDataType type = CUDA_R_64F;
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

  static void check(int status) {
    if (status != 0) throw DeviceError("cuBLAS or cuSOLVER failed with status " + std::to_string(status));
  }

  template <class Handle, class Status>
  static Handle create(Status (*routine)(Handle*)) {
    Handle handle = nullptr;
    check(routine(&handle));
    return handle;
  }

  template <class Container>
  static auto pointer(Container& container) -> decltype(container.device_modify().data()) {
    return container.device_modify().data();
  }

  template <class Routine, class... Arguments>
  void factorise(Routine routine, Arguments... arguments) {
    check(routine(solver_.get(), parameters_.get(), arguments..., pointer(workspace_), workspace_.size(),
                  host_workspace_.data(), host_workspace_.size(), pointer(info_)));
  }

  Index n_;
  Array<Index> pivots_;
  Array<double> tau_;
  Array<int> info_;
  Array<char> workspace_;
  std::vector<char> host_workspace_;
  detail::gpu::Owned<cublasHandle_t, cublasDestroy> blas_{create(cublasCreate)};
  detail::gpu::Owned<cusolverDnHandle_t, cusolverDnDestroy> solver_{create(cusolverDnCreate)};
  detail::gpu::Owned<cusolverDnParams_t, cusolverDnDestroyParams> parameters_{create(cusolverDnCreateParams)};
};

}  // namespace resolvent::bench
