resolvent_test(eigenpairs eigenpairs_test.cpp)
