find_package(CLI11 REQUIRED)

add_library(bench_timing STATIC timing.cpp)
target_link_libraries(bench_timing PUBLIC resolvent resolvent_internals CLI11::CLI11)

function(resolvent_benchmark name)
  add_executable(bench_${name} ${ARGN})
  target_link_libraries(bench_${name} PRIVATE bench_timing)
endfunction()

resolvent_benchmark(vector vector.cpp)
if(RESOLVENT_CUDA)
  target_link_libraries(bench_vector PRIVATE CUDA::cublas)
  resolvent_benchmark(dense dense.cpp)
  target_link_libraries(bench_dense PRIVATE CUDA::cublas CUDA::cusolver)
endif()
