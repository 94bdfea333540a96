resolvent_distributed_test(distributed_sparse
  assembly_test.cpp derived_test.cpp operations_test.cpp product_test.cpp ../../sparse/reference.cpp)
resolvent_distributed_test(distributed_files file_test.cpp)
