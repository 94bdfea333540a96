resolvent_test(sparse construction_test.cpp product_test.cpp)
