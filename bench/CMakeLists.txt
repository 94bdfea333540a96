find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_library(bench_timing STATIC timing.cpp)
target_link_libraries(bench_timing PUBLIC resolvent resolvent_internals CLI11::CLI11)

function(resolvent_benchmark name)
  add_executable(bench_${name} ${ARGN})
  target_link_libraries(bench_${name} PRIVATE bench_timing)
endfunction()

resolvent_benchmark(vector vector.cpp)
resolvent_benchmark(sparse sparse.cpp eigen_peer.cpp)
target_link_libraries(bench_sparse PRIVATE Eigen3::Eigen)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Eigen picks its instructions when it is compiled.
  set_source_files_properties(eigen_peer.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-ffp-contract=fast")
endif()

if(RESOLVENT_CUDA)
  target_sources(bench_sparse PRIVATE cusparse_peer.cpp)
  target_link_libraries(bench_sparse PRIVATE CUDA::cublas CUDA::cusparse)
  target_link_libraries(bench_vector PRIVATE CUDA::cublas)
  resolvent_benchmark(factor factor.cpp)
  target_link_libraries(bench_factor PRIVATE CUDA::cusparse)
  resolvent_benchmark(dense dense.cpp)
  target_link_libraries(bench_dense PRIVATE CUDA::cublas CUDA::cusolver)
endif()
