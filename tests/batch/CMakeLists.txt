resolvent_test(batch dense_test.cpp refusals_test.cpp sparse_test.cpp)
