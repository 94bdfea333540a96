resolvent_sources(
  cholesky.cpp
  dense_matrix.cpp
  diagonal.cpp
  distributed_product.cpp
  entrywise.cpp
  factors.cpp
  ldlt.cpp
  lu.cpp
  norms.cpp
  products.cpp
  qr.cpp
  redistribute.cpp
  row_exchange.cpp
  symmetry.cpp
  triangular_solve.cpp
  vendor/openblas.cpp
  vendor/openblas_library.cpp
  GPU entry_kernels.cu factor_kernels.cu norm_kernels.cu substitution.cu symmetry_kernel.cu vendor/gpu_blas.cpp)

# The vendors' libraries are loaded on first use, so the build needs only their headers, and their folders as
# a last place to look. See core/shared_library.hpp.
find_library(OPENBLAS_LIBRARY openblas REQUIRED)
find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
cmake_path(GET OPENBLAS_LIBRARY PARENT_PATH openblas_folder)
target_include_directories(resolvent SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
target_link_libraries(resolvent PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(vendor/openblas_library.cpp TARGET_DIRECTORY resolvent
  PROPERTIES COMPILE_DEFINITIONS RESOLVENT_OPENBLAS_FOLDER="${openblas_folder}")
if(RESOLVENT_HIP)
  target_include_directories(resolvent SYSTEM PRIVATE ${hipblas_INCLUDE_DIRS} ${hipsolver_INCLUDE_DIRS})
  set(toolkit RESOLVENT_TOOLKIT_FOLDER="$<TARGET_FILE_DIR:roc::hipblas>"
    RESOLVENT_HIPBLAS_FILE="$<TARGET_SONAME_FILE_NAME:roc::hipblas>"
    RESOLVENT_HIPSOLVER_FILE="$<TARGET_SONAME_FILE_NAME:roc::hipsolver>")
else()
  set(toolkit RESOLVENT_TOOLKIT_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
endif()
set_source_files_properties(vendor/gpu_blas.cpp TARGET_DIRECTORY resolvent PROPERTIES COMPILE_DEFINITIONS "${toolkit}")
