resolvent_distributed_test(transport chunk_allocator_test.cpp contract_test.cpp gpu_awareness_test.cpp lifetime_test.cpp)
# With the GPUs hidden, since the MPI at hand may not be aware of them.
resolvent_mpi_test(transport_gpu_aware 4
  env RESOLVENT_TEST_TRANSPORT=gpu_aware CUDA_VISIBLE_DEVICES= $<TARGET_FILE:transport_mpitest> --gtest_brief=1)
