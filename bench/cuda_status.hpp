#pragma once

#include <cublas_v2.h>
#include <cusparse.h>

#include "resolvent/error.hpp"

namespace resolvent::bench {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw DeviceError(cublasGetStatusString(status));
}

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw DeviceError(cusparseGetErrorString(status));
}

}  // namespace resolvent::bench
