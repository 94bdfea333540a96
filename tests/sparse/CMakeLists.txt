resolvent_test(sparse
  assembly_test.cpp construction_test.cpp symmetric_slices_test.cpp operations_test.cpp product_test.cpp reference.cpp
  sampled_product_test.cpp staleness_test.cpp)
