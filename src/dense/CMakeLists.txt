resolvent_sources(
  dense_matrix.cpp
  diagonal.cpp
  entrywise.cpp
  factorisation/cholesky.cpp
  factorisation/factors.cpp
  factorisation/ldlt.cpp
  factorisation/lu.cpp
  factorisation/qr.cpp
  factorisation/symmetry.cpp
  factorisation/triangular_solve.cpp
  norms.cpp
  products.cpp
  split/distributed_product.cpp
  split/redistribute.cpp
  split/row_exchange.cpp
  vendor/openblas.cpp
  vendor/openblas_library.cpp
  GPU
  entry_kernels.cu
  factorisation/factor_kernels.cu
  factorisation/substitution.cu
  factorisation/symmetry_kernel.cu
  norm_kernels.cu
  vendor/gpu_blas.cpp)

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
