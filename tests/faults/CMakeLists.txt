resolvent_test(faults
  allocations_test.cpp batches_test.cpp endurance_test.cpp every_kernel_test.cpp full_disk_test.cpp gpu_memory_test.cpp
  ../dense/reference.cpp ../multigrid/problems.cpp)
resolvent_test(threads threads_test.cpp)

if(RESOLVENT_MPI)
  add_executable(mpi_misuse mpi_misuse_test.cpp)
  target_link_libraries(mpi_misuse PRIVATE test_support resolvent_mpi)
  target_compile_options(mpi_misuse PRIVATE -O0)
  resolvent_mpi_test(mpi_misuse 2 $<TARGET_FILE:mpi_misuse> --gtest_brief=1)
endif()
