resolvent_distributed_test(distributed_vector
  communicator_test.cpp dense_test.cpp exchange_test.cpp failure_test.cpp halo_test.cpp vector_test.cpp)
