resolvent_test(sparse
  assembly_test.cpp construction_test.cpp symmetric_slices_test.cpp operations_test.cpp product_test.cpp reference.cpp
  staleness_test.cpp)
