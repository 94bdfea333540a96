#pragma once

#include <cublas_v2.h>
#include <cusparse.h>

#include "backend/gpu/runtime.hpp"
#include "resolvent/error.hpp"

namespace resolvent::bench {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw DeviceError(cublasGetStatusString(status));
}

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw DeviceError(cusparseGetErrorString(status));
}

using detail::gpu::Owned;

/// The handle that `make(&handle, arguments...)` gives.
template <auto Destroy, class Handle, class... Parameters>
Owned<Handle, Destroy> create(auto(*make)(Handle*, Parameters...),
                              std::type_identity_t<Parameters>... arguments) {
  Handle handle = nullptr;
  check(make(&handle, arguments...));
  return Owned<Handle, Destroy>(handle);
}

}  // namespace resolvent::bench
