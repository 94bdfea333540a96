# Finds MPI, and leaves RESOLVENT_MPI true or false.

set(MPI_CXX_SKIP_MPICXX ON)
if(RESOLVENT_MPI STREQUAL "AUTO")
  find_package(MPI COMPONENTS CXX)
  set(RESOLVENT_MPI ${MPI_CXX_FOUND})
elseif(RESOLVENT_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

# Finds the header of NCCL or NVSHMEM, and leaves RESOLVENT_<name> true or false. The library is loaded on first
# use, so its folder, <name>_FOLDER, is only a last place to look.
function(resolvent_find_transport name header library)
  set(wanted ${RESOLVENT_${name}})
  set(RESOLVENT_${name} OFF PARENT_SCOPE)
  if(wanted AND RESOLVENT_CUDA AND RESOLVENT_MPI)
    set(roots ${${name}_ROOT} $ENV{${name}_ROOT} ${ARGN})
    find_path(${name}_INCLUDE_DIR ${header} HINTS ${roots} PATH_SUFFIXES include nvshmem_${CUDAToolkit_VERSION_MAJOR})
    if(${name}_INCLUDE_DIR)
      find_library(${name}_LIBRARY ${library} HINTS ${roots} ${${name}_INCLUDE_DIR}/..
        PATH_SUFFIXES lib lib64 nvshmem/${CUDAToolkit_VERSION_MAJOR})
    endif()
    if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
      message(STATUS "Found ${name}: ${${name}_LIBRARY}")
      cmake_path(GET ${name}_LIBRARY PARENT_PATH folder)
      set(${name}_FOLDER ${folder} PARENT_SCOPE)
      set(RESOLVENT_${name} ON PARENT_SCOPE)
      return()
    endif()
    message(STATUS "Could not find ${name}")
  endif()
  if(wanted AND NOT wanted STREQUAL "AUTO")
    message(FATAL_ERROR "RESOLVENT_${name} needs CUDA, MPI, and ${header} and ${library} under ${name}_ROOT")
  endif()
endfunction()

resolvent_find_transport(NCCL nccl.h libnccl.so.2 ${CUDAToolkit_LIBRARY_ROOT})
# tools/install puts NVIDIA's wheel there.
resolvent_find_transport(NVSHMEM nvshmem_host.h libnvshmem_host.so.3 ${PROJECT_SOURCE_DIR}/build/nvshmem/nvidia/nvshmem)

# For tests, whose ranks may outnumber the cores. Open MPI's own leaks are not ours to find.
set(mpi_test_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0)
